package ui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	native "github.com/sqweek/dialog"

	"bilat/formats/nifti"
	"bilat/formats/odelia"
	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/internal/fixture"
	"bilat/review/store"
	"bilat/study"
	"bilat/volume"
)

// driver runs the window without a display, with the test as its UI goroutine.
type driver struct {
	*window
	queue chan func()
}

func drive(t testing.TB, path string) driver { return driveAt(t, store.Home(t.TempDir()), path) }

func driveAt(t testing.TB, home store.Home, path string) driver {
	fixture.Runtime(t)
	queue := make(chan func(), 1000)
	a := test.NewTempApp(t)
	a.Settings().SetTheme(readingRoom{})
	config := Config{Home: home, Library: &inference.Library{Dir: home.ModelDir(), Device: onnx.CPU}, Path: path, Now: time.Now}
	d := driver{newWindow(a, config, func(f func()) { queue <- f }), queue}
	d.browse = func(func() (string, error)) (string, error) { return "", native.ErrCancelled }
	t.Cleanup(func() {
		d.settle()
		d.saver.wait()
	})
	return d
}

func (d driver) until(done func() bool) {
	for !done() {
		(<-d.queue)()
	}
}

func (d driver) settled() bool {
	return len(d.jobs()) == 0 && !d.choosing && (d.exam == nil || !d.exam.locking) && !d.workspace.viewer.Busy()
}

func (d driver) settle() { d.until(d.settled) }

// pick does something that opens a native dialog, and chooses a path in it.
func (d driver) pick(path string, open func()) {
	d.browse = func(func() (string, error)) (string, error) { return path, nil }
	open()
	d.settle()
}

// visible returns every object on the screen, with the parts of each widget.
func (d driver) visible() (all []fyne.CanvasObject) {
	var walk func(...fyne.CanvasObject)
	walk = func(objects ...fyne.CanvasObject) {
		for _, o := range objects {
			if o == nil || !o.Visible() {
				continue
			}
			switch all = append(all, o); o := o.(type) {
			case *fyne.Container:
				walk(o.Objects...)
			case fyne.Widget:
				walk(test.WidgetRenderer(o).Objects()...)
			}
		}
	}
	walk(append(d.Canvas().Overlays().List(), d.Content())...)
	return all
}

// words returns all that can be read in the window, its title and its menus.
func (d driver) words() string {
	words := []string{d.Title()}
	for _, o := range d.visible() {
		switch o := o.(type) {
		case *canvas.Text:
			words = append(words, o.Text)
		case *widget.Label:
			words = append(words, o.Text)
		}
	}
	var list func([]*fyne.MenuItem)
	list = func(items []*fyne.MenuItem) {
		for _, item := range items {
			if words = append(words, item.Label); item.ChildMenu != nil {
				list(item.ChildMenu.Items)
			}
		}
	}
	for _, menu := range d.MainMenu().Items {
		words = append(words, menu.Label)
		list(menu.Items)
	}
	return strings.Join(words, "\n")
}

// tap presses the button on the screen whose text begins so.
func (d driver) tap(t *testing.T, label string) {
	t.Helper()
	for _, o := range d.visible() {
		if button, ok := o.(*widget.Button); ok && strings.HasPrefix(button.Text, label) && !button.Disabled() {
			test.Tap(button)
			return
		}
	}
	t.Fatalf("the screen has no button %q:\n%s", label, d.words())
}

// answer taps a button of the dialog that is about to open.
func (d driver) answer(t *testing.T, label string) {
	t.Helper()
	if d.settle(); d.Canvas().Overlays().Top() == nil {
		t.Fatalf("no dialog offers %q", label)
	}
	d.tap(t, label)
}

// threeStudies writes patients' studies: a with a cancer on the right, b with one on the left and one
// post-contrast phase, and c, which is damaged.
func threeStudies(t *testing.T) string {
	dir := t.TempDir()
	a, _ := fixture.Cancer()
	a.Simulated = false
	b := fixture.Move(a, fixture.Mirror)
	b.Phases = b.Phases[:2]
	for name, s := range map[string]*study.Study{"a": a, "b": b, "c": b} {
		fixture.Check(t, odelia.Write(t.Context(), filepath.Join(dir, name), s))
	}
	fixture.Check(t, os.Truncate(filepath.Join(dir, "c", "Pre.nii.gz"), 5000))
	return dir
}

func TestFromAFolderToScores(t *testing.T) {
	dir := threeStudies(t)
	d := drive(t, dir)
	ws := d.workspace
	if d.until(func() bool { return ws.current != nil }); ws.scores.result != nil || ws.viewer.State.Scene == nil {
		t.Error("the images waited for the analysis")
	}
	d.settle()
	_, truth := fixture.Cancer()
	cursor := ws.current.Study.Grid().ToPatient(ws.viewer.State.Cursor.Index())
	if d.Title() != "a - kinetic - Bilat" || cursor.Sub(truth.Lesions[0].Centre).Norm() > 4 || !slices.Equal(d.recent(), []string{dir}) {
		t.Errorf("title %q, cursor %v, recent %q", d.Title(), cursor, d.recent())
	}
	if column := ws.scores.columns.Objects[0]; !strings.Contains(test.RenderObjectToMarkup(column), "Right") || strings.Contains(test.RenderObjectToMarkup(column), "no finding") {
		t.Error("the right breast's bars do not stand on the left")
	}
	ws.scores.models.SetSelected("swin-mip")
	if ws.scores.result != nil {
		t.Error("kinetic's bars stand under swin-mip's name")
	}
	if d.settle(); ws.scores.result.Card.Name != "swin-mip" || !strings.Contains(ws.scores.basis.Text, "simulated") {
		t.Errorf("one click gave %q", ws.scores.basis.Text)
	}
}

func TestNothingOfOneStudyStaysForTheNext(t *testing.T) {
	d := drive(t, threeStudies(t))
	ws := d.workspace
	d.until(func() bool { return ws.current != nil })
	d.press("]", 0) // while the first is still being analysed
	d.settle()
	if r := ws.scores.result; r.Study.ID != "b" || ws.findings.findings[0].Side != study.Left || ws.viewer.State.Scene.Anatomy != r.Anatomy {
		t.Fatalf("the window shows %s with %+v", r.Study.ID, ws.findings.findings)
	}
	ws.scores.models.SetSelected("swin-mip")
	if d.settle(); len(ws.scores.columns.Objects) != 0 || !strings.Contains(ws.scores.basis.Text, "no post 2") || len(ws.findings.findings) == 0 {
		t.Errorf("a model that does not fit gave %q", ws.scores.basis.Text)
	}
	d.press("]", 0)
	if d.settle(); ws.current.Study.ID != "b" || ws.studies.index != 1 || d.Canvas().Overlays().Top() == nil {
		t.Error("a damaged study did not leave the open one, with a message")
	}
}

func TestThePanesMenusFollowTheStudyAndTheLayout(t *testing.T) {
	dir := threeStudies(t)
	s, _ := fixture.Cancer()
	fixture.Check(t, nifti.Write(filepath.Join(dir, "a", "T2.nii.gz"), nifti.Image{Frames: []*volume.Volume{s.Phases[0].Volume}}))
	d := drive(t, dir)
	topLeft := func() (ticked []string) {
		for _, menu := range d.MainMenu().Items {
			if i := slices.IndexFunc(menu.Items, func(item *fyne.MenuItem) bool { return item.Label == "Top left pane" }); i >= 0 {
				for _, item := range menu.Items[i].ChildMenu.Items {
					if item.Checked {
						ticked = append(ticked, item.Label)
					}
				}
			}
		}
		return ticked
	}
	if d.settle(); !strings.Contains(d.words(), "T2") || !slices.Equal(topLeft(), []string{"Phase", "With kinetic colours"}) {
		t.Errorf("at first the window has:\n%s", d.words())
	}
	d.press("]", 0)
	if d.settle(); strings.Contains(d.words(), "T2") {
		t.Error("a menu offers a series of the patient before")
	}
	if d.press("5", 0); !slices.Equal(topLeft(), []string{"Subtraction"}) {
		t.Errorf("in three planes the menu ticks %q", topLeft())
	}
}

func TestCancelling(t *testing.T) {
	d := drive(t, threeStudies(t))
	d.until(func() bool { return d.workspace.current != nil && d.loading.cancel == nil })
	d.press(fyne.KeyEscape, 0)
	if d.settle(); d.workspace.scores.result != nil || d.activity.object.Visible() {
		t.Error("the analysis went on")
	}
	d.workspace.scores.models.SetSelected("kinetic")
	if d.settle(); d.workspace.scores.result == nil {
		t.Error("it could not be started again")
	}
}

func TestEveryActionWorksWithAndWithoutAStudy(t *testing.T) {
	d := drive(t, "")
	keys := map[[2]any]bool{}
	for _, a := range d.actions {
		if a.key != "" && keys[[2]any{a.key, a.flags & control}] {
			t.Errorf("%s has two actions", a.key)
		}
		keys[[2]any{a.key, a.flags & control}] = true
	}
	for _, path := range []string{"", threeStudies(t)} {
		if path != "" {
			d.open(path)
		}
		for _, a := range d.actions {
			if d.settle(); a.flags&exams == 0 && a.label != "Try a simulated study" {
				d.perform(a)
			}
			if d.goBack(); d.liked.ReadFirst {
				d.toggleReadFirst()
			}
		}
	}
	d.workspace.toolbar.stop()
	if d.settle(); d.workspace.scores.result == nil {
		t.Error("the study lost its scores")
	}
}
