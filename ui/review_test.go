package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"bilat/internal/fixture"
	"bilat/review/batch"
	"bilat/review/cohort"
	"bilat/review/readers"
	"bilat/study"
)

func TestFromACohortToATaggedMistakeAndBack(t *testing.T) {
	dir := fixture.Cohort(t, 4)
	fixture.Check(t, os.Truncate(filepath.Join(dir, "data/03/Pre.nii.gz"), 5000))
	d := drive(t, dir)
	d.settle()
	r, ws := d.review, d.workspace
	test.Tap(r.score)
	run := r.runs["kinetic"]
	d.until(func() bool { return len(run.Predictions) == 1 })
	if d.cancel(); r.score.Disabled() {
		t.Fatal("a cancelled batch cannot go on")
	}
	test.Tap(r.score)
	d.answer(t, "Close")
	if states := r.worklist.shown; len(run.Predictions) != 3 || states[0].State != cohort.Wrong || !strings.Contains(states[3].Cells[cohort.ColumnState], "cut short") {
		t.Fatalf("the worklist shows %v and %v", states[0].Cells, states[3].Cells)
	}

	r.tabs.SelectIndex(1)
	test.Tap(r.dashboard.cells[[2]study.Class{study.Normal, study.Malignant}])
	d.settle()
	r.gallery.grid.Select(0)
	d.settle()
	_, truth := fixture.Cancer()
	if at := ws.current.Study.Grid().ToPatient(ws.viewer.State.Cursor.Index()); !ws.object.Visible() || at.Sub(truth.Lesions[0].Centre).Norm() > 4 {
		t.Errorf("the cursor is at %v, and the lesion at %v", at, truth.Lesions[0].Centre)
	}
	<-r.gallery.next.done
	d.press("]", 0)
	if d.settle(); ws.current.Study.ID != "01" || ws.scores.result.Study != ws.current.Study || ws.tagging.mistake.Side != study.Right {
		t.Fatalf("the next mistake is %s", ws.current.Study.ID)
	}
	ws.tagging.cause.SetText("suspected label error")
	test.Type(ws.tagging.note, "=1+1")
	d.until(func() bool { return ws.tagging.saved.Text == "Saved" })

	// The first window is never closed, as if it had been killed.
	again := driveAt(t, d.Home, dir)
	again.settle()
	r = again.review
	r.tabs.SelectIndex(galleryTab)
	again.settle()
	tagged := slices.DeleteFunc(slices.Clone(r.gallery.mistakes), func(m *cohort.Mistake) bool { return m.Tag == cohort.Tag{} })
	if len(r.gallery.mistakes) != 6 || len(tagged) != 1 || tagged[0].ID != "01" || tagged[0].Side != study.Right || tagged[0].Tag.Note != "=1+1" || tagged[0].Picture == nil {
		t.Fatalf("of %d mistakes, these are tagged: %+v", len(r.gallery.mistakes), tagged)
	}
	out := t.TempDir()
	r.export(out, false)
	again.answer(t, "Close")
	if files, _ := filepath.Glob(out + "/*/*"); len(files) != 13 || !strings.Contains(r.gallery.causes.Text, "1  suspected label error") {
		t.Errorf("it exported %q, and counts %q", files, r.gallery.causes.Text)
	}

	again.openEntry(r.entries, 0)
	again.settle()
	again.press("S", 0)
	again.phases.apply()
	if again.settle(); len(r.runs["kinetic"].Predictions) != 2 {
		t.Error("a result stayed when its phases were chosen anew")
	}
}

func TestDoubtfulTablesWaitForTheUser(t *testing.T) {
	dir, tables := fixture.Cohort(t, 2), t.TempDir()
	write := func(name, content string) string {
		fixture.Check(t, os.WriteFile(filepath.Join(tables, name), []byte(content), 0o666))
		return filepath.Join(tables, name)
	}
	d := drive(t, dir)
	d.settle()
	r := d.review
	d.open(write("labels.csv", "id;left;right\n0;0;1\n1;0;0\n9;1;1"))
	d.answer(t, "Labels")
	d.answer(t, "1 is cancer")
	if d.settle(); r.cohort.Binary {
		t.Error("the labels were taken before the user saw the row that matches nothing")
	}
	d.answer(t, "Go on")
	d.open(write("p.csv", "id,side,score,run\n00,right,0.2,kinetic\n01,right,0.9,kinetic\n00,right,0.8,vit\n01,right,0.1,vit"))
	d.answer(t, "Predictions")
	d.settle()
	r.models.SetSelected("kinetic (table)")
	r.rivals.SetSelected("vit")
	d.settle()

	again := driveAt(t, d.Home, dir)
	again.settle()
	r = again.review
	if e := r.gallery.evaluation; e == nil || e.Comparison.OnlySecond != 2 || again.Canvas().Overlays().Top() != nil {
		t.Fatalf("after a restart it shows %+v", e)
	}
	test.Tap(r.dashboard.discordant.Objects[1].(*widget.Button))
	r.gallery.grid.Select(0)
	if again.settle(); again.Title() != "01 - kinetic (table) - Bilat" || again.workspace.scores.result.Bars(study.Right)[0].Length != 0.9 {
		t.Errorf("the workspace shows %q", again.Title())
	}
	if again.showDesign(); slices.Contains(again.designer.model.Options, "vit") || !slices.Contains(again.designer.model.Options, "kinetic") {
		t.Errorf("a reader study is offered the models %q", again.designer.model.Options)
	}
	if again.setCohort(dir, slices.Clone(r.entries)); again.workspace.tagging.shown != nil {
		t.Error("the keys still step through the mistakes of a cohort that is closed")
	}
}

func TestTheDisagreementsOfOneCaseOpenItsImages(t *testing.T) {
	d, design := drive(t, ""), readers.NewDesign()
	design.Cases, design.Readers, design.Arms = fixture.Cohort(t, 1), []string{"Ann"}, readers.Unaided
	s, err := readers.Create(t.Context(), design, t.TempDir(), batch.Reader{Home: d.Home, Library: d.Library}, func(float64) {})
	fixture.Check(t, err)
	c := newCoordinator(d.window, s)
	c.results = &readers.Results{Study: s}
	c.openDisagreements()
	if d.settle(); d.workspace.current == nil || d.workspace.current.Study.ID != "00" {
		t.Errorf("the window shows %q", d.Title())
	}
}

// BenchmarkWorklist times what the UI goroutine does for one key or one turn of the wheel.
func BenchmarkWorklist(b *testing.B) {
	d, entries := drive(b, ""), make([]study.Entry, 10_000)
	for i := range entries {
		entries[i] = study.Entry{ID: fmt.Sprint("case-", i*7919%10007), Patient: study.Patient{Name: fmt.Sprint("Name^", i*31%977)}}
	}
	d.setCohort("", entries)
	d.showScreen(d.review.object)
	d.review.showUnlabelled()
	l := d.review.worklist
	for name, step := range map[string]func(i int){
		"scroll": func(i int) { test.Scroll(d.Canvas(), fyne.NewPos(300, 400), 0, -float32(500+i)) },
		"search": func(i int) { l.search.SetText([]string{"case", "case-1", "name 3"}[i%3]) },
		"sort":   func(i int) { test.Tap(l.titles[i%2]) },
	} {
		l.search.SetText("")
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				step(i)
			}
		})
	}
}
