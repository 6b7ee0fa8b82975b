package main

import (
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bilat/formats/images"
	"bilat/formats/odelia"
	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

func TestPhantomInspectAndPredict(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	u.run("phantom", "--out", dir+"/nifti", "--seed", "3")
	u.run("phantom", "--out", dir+"/dicom", "--seed", "3", "--format", "dicom")
	a, b := u.json("inspect", dir+"/nifti"), u.json("inspect", dir+"/dicom")
	for _, key := range []string{"size.2", "spacing_mm.0", "sides.1", "phases.1.name", "phases.2.time_s", "phases.1.sum", "simulated"} {
		if a.get(key) != b.get(key) {
			t.Errorf("%s is %v as NIfTI, and %v as DICOM", key, a.get(key), b.get(key))
		}
	}
	if a.get("id") != "sim3_0000" || a.get("other_series.0.source") != "Sub_1.nii.gz" || len(a.get("warnings").([]any)) != 0 {
		t.Errorf("got %v", a)
	}
	a, b = u.json("predict", dir+"/nifti"), u.json("predict", dir+"/dicom")
	if a.get("model.name") != "swin-mip" || a.get("model.trained_on") != "simulated" || math.Abs(a.number("right.malignant")-b.number("right.malignant")) > 1e-3 {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestPredictWritesWhatTheDocsPromise(t *testing.T) {
	u, dir, out := newUser(t), cancerFolder(t, "=1+1", false), t.TempDir()
	p := u.json("predict", dir, "--csv", out+"/p.csv", "--save", out)
	for key, want := range map[string]any{
		"id": "=1+1", "model.name": "kinetic", "model.trained_on": "none", "model.device": "cpu", "findings.0.side": "right", "findings.0.curve": "plateau",
	} {
		if p.get(key) != want {
			t.Errorf("%s is %v, want %v", key, p.get(key), want)
		}
	}
	for _, key := range []string{
		"left.normal", "left.benign", "right.malignant", "findings.0.diameter_mm", "findings.0.volume_ml", "findings.0.asymmetry",
		"timings_ms.load", "timings_ms.preprocess",
	} {
		if p.number(key) <= 0 {
			t.Errorf("%s is %v", key, p.get(key))
		}
	}
	table, err := os.ReadFile(out + "/p.csv")
	if rows := strings.Split(string(table), "\n"); err != nil || !strings.HasPrefix(rows[0], "id,side,normal,benign,malignant") || !strings.HasPrefix(rows[2], "'=1+1,right,") {
		t.Errorf("the table is %q, %v", table, err)
	}
	read := func(path string) *volume.Volume {
		v, err := images.ReadVolume(t.Context(), path)
		fixture.Check(t, err)
		return v
	}
	pre, mask, heat := read(dir+"/Pre.nii.gz"), read(out+"/=1+1/mask.nii.gz"), read(out+"/=1+1/asymmetry.nii.gz")
	for _, key := range []string{"findings.0.center_lps_mm", "asymmetry_peak_lps_mm"} {
		at := pre.ToIndex(volume.Point{L: p.number(key + ".0"), P: p.number(key + ".1"), S: p.number(key + ".2")}).Nearest()
		if !mask.Same(pre.Grid) || !heat.Same(pre.Grid) || mask.At(at) != float32(study.Right) || heat.At(at) < 0.4 {
			t.Errorf("at %s the mask is %v and the asymmetry %v", key, mask.At(at), heat.At(at))
		}
	}
	if challenge, err := os.ReadFile(filepath.Join(out, "=1+1", odelia.ChallengeFile)); err != nil || !strings.HasPrefix(string(challenge), `{"left":{"normal":0.9`) {
		t.Errorf("the challenge's file is %q, %v", challenge, err)
	}
	if text := u.run("predict", dir); strings.Contains(text, "%") || !strings.Contains(text, "Rule-based") {
		t.Errorf("a person reads %q", text)
	}
}

func TestOneBadStudyDoesNotStopTheRest(t *testing.T) {
	u, good, bad := newUser(t), cancerFolder(t, "good", false), cancerFolder(t, "bad", false)
	fixture.Check(t, os.Truncate(bad+"/Post_1.nii.gz", 9999))
	stdout, stderr, code := u.try("predict", bad, good, "--json")
	if code != 1 || strings.Count(stdout, "\n") != 1 || !strings.Contains(stderr, `"Post_1.nii.gz" cannot be read: it is cut short`) {
		t.Errorf("exit %d with %q and %q", code, stdout, stderr)
	}
}

func TestMistakesGetAMessage(t *testing.T) {
	u, dir := newUser(t), cancerFolder(t, "a", false)
	u.fails("no such file", "predict", dir+"/nowhere")
	u.fails("holds no study", "inspect", t.TempDir())
	u.fails("choose from kinetic, prism, swin-mip", "predict", dir, "--model", "swim")
	u.fails("auto, cpu or gpu", "predict", dir, "--device", "tpu")
	u.fails("no command", "predcit", dir)
	u.fails("not overwritten", "predict", dir, "--csv", dir+"/Pre.nii.gz")
	u.fails("the study has 1 to", "render", dir, "--out", t.TempDir()+"/a.png", "--slice", "999")
	u.fails("no phase 9", "render", dir, "--out", t.TempDir()+"/a.png", "--phase", "9")
	u.fails("cannot be the default", "model", "default", "swin-mip")
	u.fails("built in", "model", "remove", "kinetic")
	u.fails("not an ONNX file", "model", "add", dir+"/Pre.nii.gz")
	u.fails("bilat --help", dir) // the window, with no display
}

func TestRender(t *testing.T) {
	u, out := newUser(t), t.TempDir()+"/view.png"
	u.run("render", cancerFolder(t, "a", true), "--out", out, "--view", "subtraction", "--mask", "off", "--size", "400")
	file, err := os.Open(out)
	fixture.Check(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	fixture.Check(t, err)
	above := picture.Bounds()
	above.Max.Y -= 40 // the legend
	if left, right := warmPixels(picture, above); picture.Bounds().Dx() != 400 || left < 30 || right > 0 {
		t.Errorf("%v with %d warm pixels on the left and %d on the right", picture.Bounds(), left, right)
	}
}

func TestWithoutTheRuntimeOnlyNetworksAreLost(t *testing.T) {
	u, dir := newUser(t), cancerFolder(t, "a", true)
	for _, library := range []string{"/nowhere/lib.so", dir + "/Pre.nii.gz"} {
		u.env = append(u.env, "BILAT_ORT_LIB="+library)
		if p := u.json("predict", dir); p.get("model.name") != "kinetic" || !strings.Contains(p.get("warnings.0").(string), "make setup") {
			t.Errorf("got %v", p)
		}
		u.fails("make setup", "predict", dir, "--model", "swin-mip")
		if d := u.json("doctor"); d.get("runtime") != nil || !strings.Contains(d.get("problems.0").(string), library) {
			t.Errorf("got %v", d)
		}
	}
}

func TestNoLocaleAddsToTheOutput(t *testing.T) {
	for _, locale := range []string{"LANG=C.UTF-8", "LC_ALL=C", "LANG=de_DE.UTF-8"} {
		u := newUser(t)
		u.env = append(u.env, locale)
		if _, stderr, code := u.try("model", "list"); code != 0 || stderr != "" {
			t.Errorf("%s: exit %d with %q", locale, code, stderr)
		}
	}
}
