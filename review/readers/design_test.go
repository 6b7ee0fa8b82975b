package readers_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/review/batch"
	"bilat/review/cohort"
	"bilat/review/readers"
)

const cleanDesign = "{\n\"cases\": \"data\",\n\"readers\": [\"Ann\"],\n\"model\": \"kinetic\"\n}\n"

func readDesign(t *testing.T, dir, text string) (readers.Design, error) {
	path := filepath.Join(dir, "design.json")
	fixture.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return readers.ReadDesign(path)
}

func adding(keys string) string { return strings.Replace(cleanDesign, "\n}", ",\n"+keys+"}", 1) }

func TestADesignHasSafeDefaultsHoweverItWasSaved(t *testing.T) {
	dir, want := t.TempDir(), readers.NewDesign()
	want.Cases, want.Readers, want.Model = filepath.Join(dir, "data"), []string{"Ann"}, "kinetic"
	for _, text := range []string{cleanDesign, "\ufeff" + strings.ReplaceAll(cleanDesign, "\n", "\r\n\r\n")} {
		if d, err := readDesign(t, dir, text); err != nil || !reflect.DeepEqual(d, want) || d.Endpoint != readers.PerBreast || d.Washout() != 28*24*time.Hour {
			t.Errorf("%q gives %+v and %v", text, d, err)
		}
	}
	if d, err := readDesign(t, dir, adding(`"tools": {"mip": false}`)); err != nil || d.Tools.MIP || !d.Tools.Curves {
		t.Errorf("leaving one tool out gives %+v and %v", d.Tools, err)
	}
}

func TestABadDesignSaysWhatIsWrong(t *testing.T) {
	for keys, want := range map[string]string{
		`"washout": 28`:            `there is no key "washout"`,
		`"tools": {"mips": false}`: `there is no key "mips"`,
		`"seed": "7"`:              `line 5: "seed" cannot take this string`,
		`"labels": "C:\data"`:      "line 5 is not JSON",
		`"arms": "crossover"`:      "must be unaided, sequential or concurrent",
		`"endpoint": "auc"`:        "must be malignant-per-breast",
		`"margin": 5`:              "between 0 and 0.5",
		`"washout_days": 28`:       "is for concurrent arms",
		`"model": ""`:              "need an AI",
		`"readers": ["Al", "al."]`: `the reader "al." needs another name`,
		`"format": 2, "other": 1`:  "from a newer Bilat",
	} {
		_, err := readDesign(t, t.TempDir(), adding(keys))
		wantError(t, err, want)
		wantError(t, err, "design.json")
	}
}

func TestAStudyThatCannotBeMadeLeavesNothing(t *testing.T) {
	table := func(text string) string {
		path := filepath.Join(t.TempDir(), "table.csv")
		fixture.Check(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "ID", folderOf(3))), 0o600))
		return path
	}
	for want, change := range map[string]func(*readers.Design){
		`there is no model "mine"`:  func(d *readers.Design) { d.Model = "mine" },
		`"practice" lists "nobody"`: func(d *readers.Design) { d.Practice = []string{"nobody"} },
		"no labelled case is left":  func(d *readers.Design) { d.PracticeCount = 5 },
		`set "one_means"`:           func(d *readers.Design) { d.Labels = table("id,side,label\nID,left,1\nID,right,0\n") },
		"the labels name no side":   func(d *readers.Design) { d.Labels = table("id,label\nID,malignant\n") },
		"and benign in an earlier":  func(d *readers.Design) { d.Labels = table("id,side,label\nID,left,benign\nID,left,2\nID,right,0\n") },
		"no prediction for the left": func(d *readers.Design) {
			d.Labels, d.Practice = table("id,side,label\nID,left,2\n"), nil
			d.Model, d.Predictions = "", table("id,side,score\nID,right,0.5\n")
		},
	} {
		d, dir := design(t), t.TempDir()
		change(&d)
		_, err := tryCreate(t.Context(), d, filepath.Join(dir, "study"))
		wantError(t, err, want)
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%q left %v behind", want, left)
		}
	}
}

// Taken as a model, a run of single scores would call every breast malignant.
func TestAReviewsRunIsNoModelForAStudy(t *testing.T) {
	d := design(t)
	d.Model = "mine"
	library := &inference.Library{External: []*inference.External{cohort.NewRun(inference.Card{Name: "mine", Task: inference.Classification}).Model()}}
	_, err := readers.Create(t.Context(), d, t.TempDir(), batch.Reader{Library: library}, noProgress)
	wantError(t, err, `there is no model "mine"`)
}
