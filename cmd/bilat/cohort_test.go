package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bilat/formats/odelia"
	"bilat/internal/fixture"
	"bilat/review/cohort"
	"bilat/review/store"
	"bilat/study"
)

func TestAKilledBatchKeepsWhatItPrintedAndGoesOn(t *testing.T) {
	u, dir := newUser(t), fixture.Cohort(t, 4)
	cmd := u.command("predict", dir, "--json")
	out, err := cmd.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, cmd.Start())
	lines := bufio.NewScanner(out)
	lines.Scan()
	lines.Scan()
	_, _ = cmd.Process.Kill(), cmd.Wait()

	again := strings.Split(u.run("predict", dir, "--json"), "\n")
	scores := func(line string) string { return strings.Split(line, `"stored"`)[0] }
	if scores(again[1]) != scores(lines.Text()) || !strings.Contains(again[1], `"stored":true`) || !strings.Contains(again[3], `"stored":false`) {
		t.Errorf("it printed %s, and then %q", lines.Text(), again)
	}
	if got := u.json("evaluate", "--studies", dir, "--model", "kinetic"); got.number("n") != 8 {
		t.Errorf("the stored results give %v", got)
	}
}

func TestAStoredResultLapsesWithWhatItDependsOn(t *testing.T) {
	u, dir := newUser(t), cancerFolder(t, "a", false)
	stored := func(want bool, why string, flags ...string) object {
		t.Helper()
		got := u.json(append([]string{"predict", dir}, flags...)...)
		if got.get("stored") != want {
			t.Errorf("%s: stored is %v", why, got.get("stored"))
		}
		return got
	}
	stored(false, "at first", "--scores-only")
	stored(false, "with findings")
	stored(true, "again", "--scores-only")
	stored(false, "another model", "--model", "swin-mip")
	saved, manifest := t.TempDir(), filepath.Join(t.TempDir(), "m.json")
	stored(false, "to save", "--save", saved)
	fixture.Check(t, os.WriteFile(manifest, []byte(`{"phases": [{"series": "Pre.nii.gz"}, {"series": "Post_2.nii.gz"}]}`), 0o666))
	for flag, path := range map[string]string{"--manifest": manifest, "--mask-file": saved + "/a/mask.nii.gz"} {
		if stored(false, flag, flag, path).get("corrected") != true {
			t.Errorf("%s does not count as a correction", flag)
		}
	}
	dir = cancerFolder(t, "b", false)
	if got := stored(true, "the same voxels elsewhere"); got.get("id") != "b" || got.get("corrected") != false {
		t.Errorf("got %v", got)
	}
	s, _ := fixture.Cancer()
	s.Simulated = false
	fixture.Check(t, odelia.Write(t.Context(), dir, fixture.Move(s, fixture.Mirror)))
	if got := stored(false, "other voxels"); got.get("findings.0.side") != "left" {
		t.Errorf("got %v", got)
	}
}

func TestShardsTogetherGiveTheWhole(t *testing.T) {
	u, dir, out := newUser(t), fixture.Cohort(t, 3), t.TempDir()
	args := []string{"evaluate", "--labels", dir + "/metadata/annotation.csv", "--predictions"}
	for i := 1; i <= 4; i++ {
		args = append(args, fmt.Sprintf("%s/%d.csv", out, i))
		u.run("predict", dir, "--shard", fmt.Sprintf("%d/4", i), "--csv", args[len(args)-1], "--scores-only")
	}
	if a, b := u.json(args...), u.json("evaluate", "--studies", dir, "--model", "kinetic"); a.number("n") != 6 || fmt.Sprint(a.get("confusion"), a.get("micro_auc")) != fmt.Sprint(b.get("confusion"), b.get("micro_auc")) {
		t.Errorf("the shards give %v, and the whole %v", a, b)
	}
	if same := u.json(append(args[:5:5], "--against", args[4])...); same.get("name") != "kinetic" || same.get("comparison.name") != "kinetic (table)" {
		t.Errorf("two tables of one name are compared as %v", same)
	}
	u.fails("from 1 to n", "predict", dir, "--shard", "0/4")
}

func TestExportsKeepTextAsTextAndNamesOut(t *testing.T) {
	u, dir, out := newUser(t), t.TempDir(), t.TempDir()
	u.env = append(u.env, "BILAT_HOME="+u.home)
	u.run("phantom", "--out", dir, "--seed", "3", "--format", "dicom") // whose patient is called Simulated^sim3_0000
	labels, predictions := filepath.Join(out, "l.csv"), filepath.Join(out, "<i>.csv")
	fixture.Check(t, os.WriteFile(labels, []byte("id,left,right,Patient Name,@site\nsim3_0000,2,0,Roe,=2+2\nJane Roe,0,0,,"), 0o666))
	fixture.Check(t, os.WriteFile(predictions, []byte("id,side,score\nsim3_0000,left,0.1\nsim3_0000,right,0.2"), 0o666))
	db, err := store.OpenDB(store.Home(u.home).DBPath())
	fixture.Check(t, err)
	fixture.Check(t, db.Put(store.Tags, cohort.TagKey(fixture.Open(t, dir).Survey, study.Left, "<i>"), cohort.Tag{Cause: "<script>", Note: "=1+1"}))
	fixture.Check(t, db.Close())

	export := func(flags ...string) (files map[string]string) {
		to := t.TempDir()
		u.run(append([]string{"evaluate", "--studies", dir, "--labels", labels, "--predictions", predictions, "--export", to}, flags...)...)
		paths, _ := filepath.Glob(to + "/*")
		files = map[string]string{}
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			files[filepath.Base(path)] = string(content)
		}
		return files
	}
	files := export("--by", "patient name")
	for name, content := range files {
		if !strings.HasSuffix(name, ".png") && (strings.Contains(content, "Simulated sim") || strings.Contains(content, " Roe") || strings.Contains(content, "<script>") != (name == "mistakes.csv")) {
			t.Errorf("%s has a name, or markup", name)
		}
	}
	if len(files) != 13 || !strings.Contains(files["mistakes.csv"], ",'=1+1,") || !strings.Contains(files["report.html"], "=1&#43;1") || !strings.Contains(files["report.html"], "data:image/jpeg") {
		t.Errorf("there are %d files, with the mistakes %q", len(files), files["mistakes.csv"])
	}
	if !strings.Contains(files["report.html"], "1 rows or files were not taken") {
		t.Error("the report does not count the row that matches no study")
	}
	if files = export("--names", "--by", "@site"); !strings.Contains(files["mistakes.csv"], "Simulated sim3_0000") || !strings.Contains(files["metrics.csv"], ",'@site: =2+2,") {
		t.Errorf("with names, it wrote %q and %q", files["mistakes.csv"], files["metrics.csv"])
	}
}
