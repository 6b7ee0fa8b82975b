package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bilat/formats/nifti"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/volume"
)

func TestAManifestHasTheLastWord(t *testing.T) {
	u, dir, manifest := newUser(t), cancerFolder(t, "a", false), filepath.Join(t.TempDir(), "a.json")
	write := func(text string) { fixture.Check(t, os.WriteFile(manifest, []byte(text), 0o666)) }
	write(u.run("manifest", dir))
	if got := u.json("inspect", dir, "--manifest", manifest); got.number("phases.3.time_s") != 330 || got.get("phases.0.reason") != "chosen by the user" {
		t.Errorf("the printed manifest gave %v", got)
	}
	write("\ufeff" + `{"phases": [{"series": "Pre.nii.gz"}, {"series": "Post_2.nii.gz", "time_s": 60}, null, {"series": "Post_3.nii.gz", "time_s": 300}]}`)
	got := u.json("inspect", dir, "--manifest", filepath.Join(filepath.Dir(manifest), "{id}.json"))
	if got.get("phases.1.source") != "Post_2.nii.gz" || got.get("phases.2.name") != "post 3" || got.number("phases.2.time_s") != 240 || got.get("phases.0.time_s") != nil {
		t.Errorf("got %v", got)
	}
	for want, text := range map[string]string{
		"unknown field":     `{"phase": []}`,
		"has no series":     `{"phases": [{"series": "x"}]}`,
		"is for the study":  `{"id": "b"}`,
		"newer Bilat":       `{"format": 2}`,
		"no phase enhances": `{"phases": [{"series": "Post_1.nii.gz"}, {"series": "Pre.nii.gz"}]}`,
	} {
		write(text)
		u.fails(want, "predict", dir, "--manifest", manifest)
	}
	u.fails("no such file", "predict", dir, "--manifest", "/nowhere/{id}.json")
	u.fails("no such file", "predict", dir, "--manifest", "/nowhere/a.json")
	others := filepath.Join(t.TempDir(), "[1]")
	fixture.Check(t, atomicfile.WriteBytes(filepath.Join(others, "b.json"), []byte("{}")))
	if got := u.json("inspect", dir, "--manifest", filepath.Join(others, "{id}.json")); got.get("phases.0.reason") == "chosen by the user" {
		t.Errorf("a study without a manifest of its own gave %v", got)
	}
}

func TestAFileWithoutOrientationIsScoredOnlyOnceTheUserGivesIt(t *testing.T) {
	u, path, manifest := newUser(t), filepath.Join(t.TempDir(), "x.nii"), filepath.Join(t.TempDir(), "m.json")
	s, _ := fixture.Cancer()
	fixture.Check(t, nifti.Write(path, nifti.Image{Frames: []*volume.Volume{s.Phases[0].Volume.Oriented(volume.RAS()), s.Phases[1].Volume.Oriented(volume.RAS())}}))
	file, err := os.ReadFile(path)
	fixture.Check(t, err)
	const sformCode = 254
	binary.LittleEndian.PutUint16(file[sformCode:], 0)
	fixture.Check(t, os.WriteFile(path, file, 0o666))
	u.fails("left cannot be told from right", "predict", path)
	for axes, side := range map[string]string{"RAS": "right", "las": "left"} {
		fixture.Check(t, os.WriteFile(manifest, []byte(strings.Replace(`{"axes": "?"}`, "?", axes, 1)), 0o666))
		if got := u.json("predict", path, "--manifest", manifest); got.get("findings.0.side") != side {
			t.Errorf("%s gave %v", axes, got)
		}
	}
}
