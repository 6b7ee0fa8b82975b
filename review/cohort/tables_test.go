package cohort_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/review/cohort"
	"bilat/review/metrics"
	"bilat/study"
)

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	fixture.Check(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func three() *cohort.Cohort {
	return cohort.New([]study.Entry{
		{ID: "007", Path: "/x/007"},
		{ID: "Case-B", Path: "/x/Case-B"},
		{ID: "1.2.3", Path: "/x/third", Patient: study.Patient{ID: "P3", Accession: "A0003"}},
	})
}

const (
	cleanLabels      = "UID,Lesion_Left,Lesion_Right\n007,0,2\nCase-B,1,0\n1.2.3,2,1\n"
	cleanPredictions = "id,side,normal,benign,malignant\n007,left,0.5,0.25,0.25\n007,right,0.125,0.125,0.75\nCase-B,left,0.25,0.25,0.5\nCase-B,right,0.75,0.125,0.125\n"
)

func labelsOf(c *cohort.Cohort) (text string) {
	for _, one := range c.Cases {
		for _, label := range one.Labels {
			if text += "-"; label != nil {
				text = text[:len(text)-1] + fmt.Sprint(int(label.Class))
			}
		}
		text += " "
	}
	return text
}

func workbook(t *testing.T, rows ...[]any) string {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "Labels.XLSX")
	_, err := book.NewSheet("Data")
	for i, row := range rows {
		err = errors.Join(err, book.SetSheetRow("Data", fmt.Sprintf("B%d", 2*i+1), &row))
	}
	out, errWrite := book.WriteToBuffer()
	fixture.Check(t, errors.Join(err, errWrite, os.WriteFile(path, out.Bytes(), 0o666)))
	return path
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanLabels, ",", "\t"))
	paths := []string{workbook(t, []any{"Our labels"}, []any{"ID", "Left", "Right"}, []any{7, 0, 2.0}, []any{"Case-B", "benign", 0}, []any{"A0003", 2, 1})}
	for _, content := range []string{
		cleanLabels, wide,
		"\ufeffsep=;\r\nLabels, checked twice;;\r\n\r\n uid ;LESION LEFT;lesion-right\r\n7;0,0;2,0\r\n;;\r\ncase-b;1,0;0\r\nthird;2;1",
		"Study ID,Side,Diagnosis,Befund\n007,L,No lesion,\n007,r,MALIGNANT,\"a, b\nc\"\nCase-B,Left,Benign,gr\xf6\xdfer\nCase-B,right,normal,5\" mass\nP3,left,cancer,\nP3,right,benign,\n",
		"UID,Lesion\n007_left,0\n007_right,2\nCase-B_left,1\nCase-B_RIGHT,0\n1.2.3_left,2\n1.2.3_right,1\n",
		"id,left_label,right_label\n'007,0.0,2.0\nid,left_label,right_label\nCase-B,1,0\na0003,2,1\n",
	} {
		paths = append(paths, file(t, "labels.csv", content))
	}
	for i, path := range paths {
		c := three()
		if problems, err := c.Label(path, study.Normal); err != nil || problems != nil || labelsOf(c) != "-02 -10 -21 " || c.Binary {
			t.Errorf("table %d gave %q, %v, %v", i, labelsOf(c), problems, err)
		}
	}
}

func TestDoubtfulLabelsArePutToTheUser(t *testing.T) {
	for row, c := range map[string]struct {
		problem, labels string
		grave           bool
	}{
		"007,0,2":  {"line 5: 007 has an earlier row with the same label", "-02 -10 -21 ", false},
		"7,1,2":    {"line 5: the left breast of 007 is benign here", "--2 -10 -21 ", true},
		"008,0,0":  {`line 5: no study is called "008"`, "-02 -10 -21 ", false},
		"008,3,":   {`Lesion_Left is "3"`, "-02 -10 -21 ", true},
		"008,-1,0": {`Lesion_Left is "-1"`, "-02 -10 -21 ", true},
		",0,0":     {"its UID is empty", "-02 -10 -21 ", true},
	} {
		labelled := three()
		problems, err := labelled.Label(file(t, "l.csv", cleanLabels+row), study.Normal)
		if err != nil || problems == nil || !strings.Contains(problems[0].Text, c.problem) || problems[0].Grave != c.grave || labelsOf(labelled) != c.labels {
			t.Errorf("%s gave %q, %v, %v", row, labelsOf(labelled), problems, err)
		}
	}
	for content, want := range map[string]string{
		"UID,Lesion_Left,Lesion_Right\n007,0,1\n":           "only 0 and 1",
		"id,cancer\n007,yes\nCase-B,no\n":                   "only 0 and 1",
		"UID,Lesion_Left,Lesion_Right\n007,0,0,2,0\n":       "5 cells under 3 columns",
		"UID,Lesion,Note\n007,2,\"open\nCase-B,1,\n":        "never closed",
		"UID,Lesion,lesion\n007,2,1\n":                      "two columns named",
		"name,age\nx,3\n":                                   "no row that names",
		"UID,Lesion_Left,Lesion_Right\nnot one of ours,0,2": "labels none of the studies",
	} {
		if _, err := three().Label(file(t, "l.csv", content), study.Normal); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
	for answer, want := range map[study.Class]string{study.Benign: "-01 --- --- ", study.Malignant: "-02 --- --- "} {
		c := three()
		if _, err := c.Label(file(t, "l.csv", "id,left,right\n007,0,1"), answer); err != nil || labelsOf(c) != want || c.Binary != (answer == study.Malignant) {
			t.Errorf("taking 1 as %v gave %q, %v", answer, labelsOf(c), err)
		}
	}
	twice := cohort.New([]study.Entry{{ID: "a", Patient: study.Patient{ID: "P"}}, {ID: "b", Patient: study.Patient{ID: "P"}}})
	if problems, _ := twice.Label(file(t, "l.csv", "PatientID,label\nP,2\na,0"), study.Normal); len(problems) != 1 || !strings.Contains(problems[0].Text, "could be a or b") {
		t.Errorf("a patient with two studies gave %v", problems)
	}
}

func evaluate(t *testing.T, labels string, q cohort.Question, predictions ...string) (*cohort.Evaluation, []cohort.Problem, error) {
	c := three()
	_, err := c.Label(file(t, "l.csv", labels), study.Normal)
	fixture.Check(t, err)
	for i, content := range predictions {
		predictions[i] = file(t, "mine.csv", content)
	}
	runs, problems, err := c.ReadRuns(t.Context(), predictions...)
	if err != nil {
		return nil, nil, err
	}
	q.Run = runs[0]
	e, err := c.Evaluate(t.Context(), q)
	return e, problems, err
}

func TestPredictionsAsPeopleSaveThem(t *testing.T) {
	want, _, err := evaluate(t, cleanLabels, cohort.Question{}, cleanPredictions)
	fixture.Check(t, err)
	lines := strings.SplitAfter(cleanPredictions, "\n")
	const ln2, ln6 = "0.693147180559945", "1.791759469228055"
	for name, tables := range map[string][]string{
		"decimal commas": {"Results\n" + strings.NewReplacer(",", ";", ".", ",", "007", "7").Replace(cleanPredictions)},
		"shards":         {lines[0] + lines[3] + lines[4], lines[0], lines[0] + lines[1] + lines[2]},
		"percentages":    {"UID,Breast,p_normal,p_benign,p_malignant\n007,L,50,25,25\n007,R,12.5,12.5,75\nCase-B,L,25,25,50\nCase-B,R,75,12.5,12.5"},
		"logits":         {"id,logit_0,logit_1,logit_2\n007_left," + ln2 + ",0,0\n007_right,0,0," + ln6 + "\nCase-B_left,0,0," + ln2 + "\nCase-B_right," + ln6 + ",0,0"},
		"a row for each study": {"id,left_normal,left_benign,left_malignant,right_normal,right_benign,right_malignant\n" +
			"007,0.5,0.25,0.25,0.125,0.125,0.75\nCase-B,25%,25%,50%,0.75,0.125,0.125"},
		"folds": {"fold," + lines[0] + "0,007,left,1,0,0\n1,007,left,0,0.5,0.5\n0," + lines[2] + "1," + lines[3] + "1," + lines[4]},
	} {
		got, problems, err := evaluate(t, cleanLabels, cohort.Question{}, tables...)
		if err != nil || problems != nil || !slices.EqualFunc(got.Set.Breasts, want.Set.Breasts, alike) {
			t.Fatalf("%s gave %+v, %v, %v", name, got, problems, err)
		}
		if name == "folds" && (len(got.Parts) != 2 || got.Parts[1].Name != "fold 1" || got.Parts[1].N != 3) {
			t.Errorf("the folds are %v", got.Parts)
		}
	}
	if !slices.Contains(want.Warnings, "2 labelled breasts have no prediction, and are left out.") {
		t.Errorf("the warnings are %q", want.Warnings)
	}
	for row, problem := range map[string]string{"x,left,1,0,0": "has no study", "007,left,1,0,0": "other scores", "P3,up,1,0,0": "must be left or right", "P3,left,NaN,0,0": "must be a number"} {
		if _, problems, err := evaluate(t, cleanLabels, cohort.Question{}, cleanPredictions+row); err != nil || len(problems) != 1 || !problems[0].Grave || !strings.Contains(problems[0].Text, problem) {
			t.Errorf("%s gave %v, %v", row, problems, err)
		}
	}
	for _, row := range []string{"P3,left,0.9,0.9,0.9", "P3,left,7,1,1", "P3,left,1.5,-0.5,0"} {
		if _, _, err := evaluate(t, cleanLabels, cohort.Question{}, cleanPredictions+row); err == nil {
			t.Errorf("%s passed for probabilities", row)
		}
	}
}

func TestOneScoreAndOneLabelForAStudy(t *testing.T) {
	e, _, err := evaluate(t, "id,label\n007,2\nCase-B,0\nP3,1", cohort.Question{}, "id,side,score\n007,left,-3\n007,right,5\nCase-B,left,2\nCase-B,right,0\nP3,left,-1")
	fixture.Check(t, err)
	if e.Unit() != "studies" || e.Estimates[metrics.MalignantAUC].Value != 1 || e.Estimates[metrics.MicroAUC].Value.Defined() ||
		e.Confusion != (metrics.Confusion{{1, 0, 1}, {}, {0, 0, 1}}) || !e.Run.Unscaled {
		t.Errorf("got %v with %v", e.Estimates, e.Confusion)
	}
}

func TestSubgroupsFiltersAndCorrectedResults(t *testing.T) {
	labels := "UID,Lesion_Left,Lesion_Right,BPE\n007,0,2,mild\nCase-B,1,0,marked\n"
	e, _, _ := evaluate(t, labels, cohort.Question{By: "BPE"}, cleanPredictions)
	if len(e.Groups) != 2 || e.Groups[1].Name != "mild" || e.Groups[1].Estimates[metrics.MalignantAUC].Value != 1 || e.Groups[0].Estimates[metrics.MalignantAUC].Value.Defined() {
		t.Errorf("the groups are %v", e.Groups)
	}
	if e, _, _ = evaluate(t, labels, cohort.Question{Where: map[string]string{"BPE": "marked"}}, cleanPredictions); e.N != 2 || e.Mistakes(cohort.Item.Wrong)[0].Side != study.Left {
		t.Errorf("the filter kept %v", e.Items)
	}
	marked := "id,side,malignant,corrected,in_training\n007,left,0.2,true,false\nCase-B,left,0.2,false,true"
	for include, n := range map[bool]int{false: 1, true: 2} {
		if e, _, _ = evaluate(t, labels, cohort.Question{Corrected: include}, marked); e.N != n || !strings.Contains(e.Warnings[0], "was trained on 1 of these") {
			t.Errorf("got %d breasts, with the warnings %q", e.N, e.Warnings)
		}
	}
}

// alike tells whether two breasts differ by no more than round-off.
func alike(a, b metrics.Breast) bool {
	near := slices.EqualFunc(a.Probabilities[:], b.Probabilities[:], func(p, q float64) bool { return math.Abs(p-q) < 1e-9 })
	return near && a.Patient == b.Patient && a.Truth == b.Truth
}

func TestACentresOwnLabelsCanNameNoSide(t *testing.T) {
	centre := t.TempDir()
	fixture.Check(t, atomicfile.WriteBytes(filepath.Join(centre, "metadata/annotation.csv"), []byte("UID,Lesion\n007,2\n")))
	c := cohort.New([]study.Entry{{ID: "007", Path: filepath.Join(centre, "data/007")}})
	if _, err := c.Label("", study.Normal); err != nil || !c.ByStudy || labelsOf(c) != "2-- " {
		t.Errorf("the labels are %q, by study is %v, and the error %v", labelsOf(c), c.ByStudy, err)
	}
}

func TestARunsFolderAsAShellAndAnEditorLeaveIt(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"out/predictions.csv": "id,side,score,run\n007,left,0.1,a\n007,left,0.2,b", "out/a/007.npy": "", "out/run.json": "\ufeff" + `{"trained_on": "patients"}`,
	} {
		fixture.Check(t, atomicfile.WriteBytes(path, []byte(content)))
	}
	runs, problems, err := three().ReadRuns(t.Context(), "./out/")
	fixture.Check(t, err)
	if _, maps := runs[0].Model().Lookup("007"); problems != nil || maps[0] != filepath.Join("out", "a", "007.npy") || runs[0].Card.TrainedOn != "patients" {
		t.Errorf("%+v has the maps %v, with the problems %v", runs[0].Card, maps, problems)
	}
}

func TestMapsThatBilatSavedKeepTheirScale(t *testing.T) {
	for want, names := range map[float32]string{0: "heatmap.nii.gz", 1: "heatmap.nii.gz mask.nii.gz model.json"} {
		dir := filepath.Dir(file(t, "1.csv", cleanPredictions))
		for name := range strings.FieldsSeq(names) {
			fixture.Check(t, atomicfile.WriteBytes(filepath.Join(dir, "007", name), nil))
		}
		runs, _, err := three().ReadRuns(t.Context(), dir)
		fixture.Check(t, err)
		if got := runs[0].Card.Heatmap.FullScale; got != want {
			t.Errorf("with %s, the full scale is %g, want %g", names, got, want)
		}
	}
}

func TestACancelledEvaluationGivesNoFigures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if e, err := three().Evaluate(ctx, cohort.Question{Run: &cohort.Run{}}); e != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %v", e, err)
	}
}
