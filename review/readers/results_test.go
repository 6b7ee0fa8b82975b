package readers_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bilat/formats/table"
	"bilat/internal/fixture"
	"bilat/review/cohort"
	"bilat/review/export"
	"bilat/review/metrics"
	"bilat/review/readers"
	"bilat/review/readers/imrmc"
	"bilat/review/readers/pack"
	"bilat/review/readers/reading"
	"bilat/study"
)

// finished returns a study with 3 cancers among 10 breasts. The first reader is always right. The second
// swaps the sides until the AI appears. The third is talked into one false alarm, marks the wrong end of a
// breast, and cannot assess one of the normal breasts unaided.
func finished(t *testing.T) *readers.Study {
	s := sequential(t)
	scripts := []script{
		truthful,
		func(i int, side study.Side, step reading.Step) reading.Answer {
			if step.Arm == pack.Aided {
				return truthful(i, side, step)
			}
			a := truthful(i, side.Other(), step)
			a.Mark = nil
			return a
		},
		func(i int, side study.Side, step reading.Step) reading.Answer {
			a := truthful(i, side, step)
			switch {
			case i == 3 && side == study.Left && step.Arm == pack.Unaided:
				return reading.Answer{CannotAssess: true}
			case i == 3 && side == study.Right && step.Arm == pack.Aided:
				return answer(study.Malignant, 95)
			case i == 4 && side == study.Right:
				a.Mark = new(*a.Mark)
				a.Mark.P += 60
			}
			return a
		},
	}
	for i, dir := range makePacks(t, s, "") {
		read(t, s, dir, time.Now(), everything, scripts[i])
		merge(t, s, dir)
	}
	return s
}

func results(t *testing.T, s *readers.Study) *readers.Results {
	r, err := s.Results()
	fixture.Check(t, err)
	return r
}

func equal(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\ngot  %v\nwant %s", what, got, want)
	}
}

// The figures were worked out by hand from the scripts.
func TestResultsFollowTheAnswers(t *testing.T) {
	s := finished(t)
	r := results(t, s)
	var rows []string
	for _, p := range r.Performances {
		rows = append(rows, fmt.Sprint(p.Arm, " ", p.N, p.CannotAssess, p.AUC.Value, p.Sensitivity.Value, p.Specificity.Value, p.Marks, p.MedianSeconds))
	}
	equal(t, "performances", strings.Join(rows, "\n"), `unaided 10 0 1.000 1.000 1.000 {5 5 3 3 0} 10
unaided 10 0 0.310 0.000 0.571 {5 0 3 0 0} 10
unaided 9 1 1.000 1.000 1.000 {5 4 3 2 1} 10
aided 10 0 1.000 1.000 1.000 {5 5 3 3 0} 10
aided 10 0 1.000 1.000 1.000 {5 5 3 3 0} 10
aided 9 0 0.833 1.000 0.833 {5 4 3 2 1} 10`)
	equal(t, "turns", r.Turns, "[{Ann Lee 0 0 0 10} {=1+1 6 0 6 4} {<b>Cy 0 1 0 9}]")
	equal(t, "the arms", fmt.Sprint(r.Comparisons[0].First, " ", r.Comparisons[0].Value), "aided 0.175")
	equal(t, "kappas with the truth", r.Agreements[0].Kappa[4][:3], "[1.000 -0.316 1.000]")
	equal(t, "the last two studies' patients", []int{s.Cases[4].Patient, s.Cases[5].Patient}, "[5 5]")
	if c := r.Comparisons[3]; c.First != readers.AI || c.NonInferiority.Shown != (c.Low > -0.05) || !c.Low.Defined() {
		t.Errorf("the AI against the mean reader is %+v", c)
	}

	s.Design.Endpoint = readers.PerStudy
	equal(t, "per study, the AUC with swapped sides", results(t, s).Performances[1].AUC.Value, "1.000")
	s.Design.Endpoint = readers.AgainstBenign
	equal(t, "lesions", len(results(t, s).Units), "5")
}

func TestAReaderWhoCanAssessNothingGetsNoFigures(t *testing.T) {
	s := sequential(t)
	dir := makePacks(t, s, "Ann Lee")[0]
	read(t, s, dir, time.Now(), everything, func(int, study.Side, reading.Step) reading.Answer { return reading.Answer{CannotAssess: true} })
	merge(t, s, dir)
	r := export.ReaderStudy{Results: results(t, s)}
	_, err := json.Marshal(r.JSON())
	fixture.Check(t, errors.Join(err, r.Write(t.TempDir())))
	equal(t, "the AUC and the comparison", fmt.Sprint(r.Means[0].AUC, r.Comparisons[3].Estimate, r.Comparisons[3].NonInferiority), "undefined undefined <nil>")
	equal(t, "the reason", strings.Contains(r.Comparisons[0].Refusal, "Ann Lee has no scores"), "true")
}

func TestTheGalleryGetsTheDisagreements(t *testing.T) {
	r := results(t, finished(t))
	c, runs, err := r.Cohort(t.Context())
	fixture.Check(t, err)
	ai, errAI := c.Evaluate(t.Context(), cohort.Question{Run: runs[0]})
	swapper, err := c.Evaluate(t.Context(), cohort.Question{Run: runs[2]})
	fixture.Check(t, errors.Join(errAI, err))
	equal(t, "the AI's AUC in a review", ai.Estimates[metrics.MalignantAUC].Value, r.AI.AUC.Value.String())
	equal(t, "the AI's sensitivity in a review", ai.Estimates[metrics.CalledSensitivity].Value, r.AI.Sensitivity.Value.String())
	equal(t, swapper.Name, swapper.Confusion, "[[2 1 2] [1 0 1] [2 1 0]]")
	var summaries []string
	for _, m := range ai.Mistakes(func(i cohort.Item) bool { _, is := r.Disagreement(i); return is }) {
		d, _ := r.Disagreement(m.Item)
		summaries = append(summaries, fmt.Sprint(filepath.Base(m.Path), " ", m.Side, " ", d.Summary()))
	}
	if all := strings.Join(summaries, "\n"); len(summaries) != len(r.Disagreements) || len(summaries) < 7 || !strings.Contains(all, folderOf(3)+" right malignant: <b>Cy (aided)") {
		t.Errorf("the gallery has\n%s", all)
	}
}

func TestExportsHoldTheResultsAndKeepTextAsText(t *testing.T) {
	r, dir := export.ReaderStudy{Results: results(t, finished(t))}, t.TempDir()
	fixture.Check(t, r.Write(dir))
	_, err := json.Marshal(r.JSON())
	fixture.Check(t, err)

	ratings, err := imrmc.Read(filepath.Join(dir, "readings.imrmc"))
	fixture.Check(t, err)
	again := ratings.Analyze(metrics.AreaUnderCurve)
	equal(t, "F and p from the iMRMC file", fmt.Sprintf("%.9f %.9f", again.F, again.P), fmt.Sprintf("%.9f %.9f", r.Comparisons[0].F, r.Comparisons[0].P))

	readings, err := table.ReadColumns(filepath.Join(dir, "readings.csv"), "reader")
	fixture.Check(t, err)
	equal(t, "rows", len(readings.Rows), "72")
	for _, row := range readings.Rows {
		if row.Get("reader") == "Ann Lee" && row.Get("class") != row.Get("truth") || row.Get("side") == "right" && row.Get("mark_hit") != "" && row.Get("mark_l")[0] != '-' {
			t.Errorf("%s is wrong", row.Place())
		}
	}
	for path, content := range filesIn(t, dir) {
		text := "\n" + string(content)
		switch filepath.Ext(path) {
		case ".csv", ".imrmc":
			if strings.Contains(text, "\n=") || strings.Contains(text, ",=") || strings.Contains(text, `"=`) {
				t.Errorf("%s has a formula", path)
			}
		case ".html":
			if strings.Contains(text, "<b>Cy") || !strings.Contains(text, r.Model.SHA256) || !strings.Contains(text, r.Comparisons[0].String()) || strings.Count(text, "<img") != 3 {
				t.Errorf("%s has a reader's markup, or lacks the model's hash, the comparison or a figure", path)
			}
		}
	}
	if found := secretsIn(t, dir, []string{"Lindqvist", "MRN88213", "19870614", shared.dir}); found != nil {
		t.Errorf("the export holds %q", found)
	}
}
