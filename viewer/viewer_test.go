package viewer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"

	"bilat/internal/fixture"
	"bilat/preprocess/anatomy"
	"bilat/render"
	"bilat/study"
	"bilat/volume"
)

// open shows the cancer study, and returns a function that waits until every pane is up to date.
func open(t *testing.T) (*Viewer, func()) {
	test.NewTempApp(t)
	queue := make(chan func(), Panes)
	v := New(func(f func()) { queue <- f })
	test.NewTempWindow(t, v.Object).Resize(fyne.NewSize(800, 600))
	s, _ := fixture.Cancer()
	v.Change(func(state *State) { state.Open(render.NewScene(s)) })
	settle := func() {
		for v.Busy() {
			(<-queue)()
		}
	}
	settle()
	return v, settle
}

func press(p *pane, button desktop.MouseButton, modifier fyne.KeyModifier, from fyne.Position, dx, dy float32) {
	event := &desktop.MouseEvent{Position: from, Button: button, Modifier: modifier}
	p.MouseDown(event)
	if event.Position = from.AddXY(dx, dy); button == desktop.MouseButtonSecondary {
		p.MouseMoved(event)
	} else {
		p.Dragged(&fyne.DragEvent{PointEvent: event.PointEvent})
	}
	p.MouseUp(event)
}

func TestTheWindowSurvivesSlicesPhasesAndProjections(t *testing.T) {
	v, settle := open(t)
	first, phase := v.State.View(1).Window, v.State.View(0).Window
	press(v.panes[1], desktop.MouseButtonPrimary, 0, fyne.NewPos(100, 100), dragPoints, 0)
	slice := v.State.Cursor[2]
	v.panes[0].Scrolled(&fyne.ScrollEvent{Scrolled: fyne.Delta{DY: 25}})
	v.Change(func(s *State) { s.StepPhase(1) })
	settle()
	for _, pane := range []int{1, 2, 3} {
		if got := v.panes[pane].shown.view; got.Window.Width != 2*first.Width || got.Phase != 2 {
			t.Errorf("pane %d shows %+v", pane, got)
		}
	}
	if got := v.panes[0].shown.view; got.Window != phase || got.Slice != slice+1 {
		t.Errorf("the phase pane shows %+v", got)
	}
	if v.Change((*State).Reset); v.State.View(1).Window != first {
		t.Error("Reset left the window")
	}
}

func TestAPannedImageFollowsThePointer(t *testing.T) {
	v, settle := open(t)
	p, from := v.panes[0], fyne.NewPos(150, 120)
	press(p, desktop.MouseButtonSecondary, 0, from, 0, -dragPoints)
	if settle(); v.State.Camera.Zoom != 1 {
		t.Fatalf("the zoom is %v", v.State.Camera.Zoom)
	}
	for button, modifier := range map[desktop.MouseButton]fyne.KeyModifier{desktop.MouseButtonTertiary: 0, desktop.MouseButtonPrimary: fyne.KeyModifierShift} {
		before, _ := p.pick(from)
		press(p, button, modifier, from, 30, -20)
		settle()
		if after, _ := v.panes[1].pick(from.AddXY(30, -20)); after != before {
			t.Errorf("button %v: %v was under the pointer, and now %v is", button, before, after)
		}
	}
}

func TestAClickOnAMIPJumpsToWhatItShows(t *testing.T) {
	v, _ := open(t)
	_, truth := fixture.Cancer()
	lesion := v.State.Scene.Study.Grid().ToIndex(truth.Lesions[0].Centre)
	v.State.Cursor[2] = 0
	x, y := v.panes[2].layout().ToPicture(lesion.X, lesion.Y)
	press(v.panes[2], desktop.MouseButtonPrimary, 0, fyne.NewPos(float32(x), float32(y)), 1, 0)
	if at := v.State.Cursor.Index(); math.Abs(at.X-lesion.X) > 1.5 || math.Abs(at.Z-lesion.Z) > 2.5 {
		t.Errorf("the cursor is at %v, want %v", at, lesion)
	}
}

func TestDoubleClickMaximises(t *testing.T) {
	v, settle := open(t)
	quarter := v.panes[3].Size()
	v.panes[3].DoubleTapped(nil)
	if settle(); v.panes[0].Visible() || v.panes[3].Size() != v.Object.Size() {
		t.Errorf("the pane has %v of %v", v.panes[3].Size(), v.Object.Size())
	}
	v.panes[3].DoubleTapped(nil)
	if settle(); !v.panes[0].Visible() || v.panes[3].Size() != quarter || v.panes[0].shown.scene == nil {
		t.Errorf("the panes did not return")
	}
}

func TestAnotherStudyClearsThePanesAtOnce(t *testing.T) {
	v, settle := open(t)
	other, _ := fixture.Cancer()
	v.Change(func(s *State) { s.StepSlice(0, 1) }) // a picture of the first study is now on its way
	v.Change(func(s *State) { s.Open(render.NewScene(other)) })
	if v.panes[0].shown.scene != nil || v.panes[0].face.name.Text != "" {
		t.Error("the first study is still shown")
	}
	if settle(); v.panes[0].shown.scene.Study != other {
		t.Error("the second study is not shown")
	}
}

// useLayout shows a layout, with the anatomy and with the cursor on the cancer in the right breast.
func useLayout(t *testing.T, name string) (*Viewer, func()) {
	v, settle := open(t)
	_, truth := fixture.Cancer()
	a, err := anatomy.Find(v.State.Scene.Study)
	fixture.Check(t, err)
	v.Change(func(s *State) {
		s.Scene = s.Scene.With(func(sc *render.Scene) { sc.Anatomy = a })
		s.Use(Layouts()[slices.IndexFunc(Layouts(), func(l Layout) bool { return l.Name == name })])
		s.JumpTo(truth.Lesions[0].Centre)
	})
	settle()
	return v, settle
}

func (p *pane) cursor() fyne.Position {
	at, _ := p.viewer.State.CursorOf(p.index)
	x, y := p.layout().Locate(p.shown.scene.Study.Grid().ToPatient(at.Index()))
	return fyne.NewPos(float32(x), float32(y))
}

func TestThreePlanesShareTheCrosshair(t *testing.T) {
	v, settle := useLayout(t, "Three planes")
	before := v.State.Point()
	press(v.panes[1], desktop.MouseButtonPrimary, 0, v.panes[1].cursor().AddXY(20, -20), 0, 0) // in the sagittal pane, back and up
	settle()
	if moved := v.State.Point().Sub(before); moved.L != 0 || moved.P < 5 || moved.S < 5 {
		t.Errorf("the cursor moved by %v", moved)
	}
	if v.panes[0].shown.view.Slice != v.State.Cursor[2] || v.panes[2].shown.view.Slice != v.State.Cursor[1] {
		t.Error("the other planes did not follow")
	}
}

func TestTheMirrorShowsTheMatchedPlaceWhereTheCursorIs(t *testing.T) {
	v, settle := useLayout(t, "Mirror")
	at, matched := v.State.CursorOf(1)
	if side := study.Side(v.State.Scene.Anatomy.Mask.AtPoint(v.State.Scene.Study.Grid().ToPatient(at.Index()))); !matched || side != study.Left {
		t.Errorf("the match lies on the %v side", side)
	}
	for range 2 { // and still after a pan
		for _, pair := range [][2]int{{0, 1}, {2, 3}} {
			own, other := v.panes[pair[0]], v.panes[pair[1]]
			if off := own.cursor().Subtract(other.cursor()); math.Hypot(float64(off.X), float64(off.Y))*own.layout().MMPerPixel > 10 {
				t.Errorf("panes %v have the place %v apart", pair, off)
			}
		}
		press(v.panes[1], desktop.MouseButtonTertiary, 0, fyne.NewPos(100, 100), 40, 10)
		settle()
	}
	if f := v.panes[1].face; f.markers[0].Text != "L" || f.warning.Text != "FLIPPED" || !strings.Contains(f.place.Text, "left breast") {
		t.Errorf("the flipped pane says %q, %q and %q", f.markers[0].Text, f.warning.Text, f.place.Text)
	}
}

func TestTheRulerMeasuresMillimetresInEveryPlane(t *testing.T) {
	v, _ := useLayout(t, "Three planes")
	var strokes []Stroke
	v.Tool, v.OnStroke = Ruler, func(s Stroke) { strokes = append(strokes, s) }
	want := []volume.Point{{L: 30, P: 40}, {P: 30, S: -40}, {L: 30, S: -40}} // of a drag to the right and down
	for pane, step := range want {
		p, window := v.panes[pane], v.State.View(pane).Window
		perMM := float32(1 / p.layout().MMPerPixel)
		press(p, desktop.MouseButtonPrimary, 0, p.cursor(), 30*perMM, 40*perMM)
		if s := strokes[pane]; s.From.Sub(v.State.Point()).Norm() > 0.1 || s.To.Sub(s.From).Sub(step).Norm() > 0.1 || v.State.View(pane).Window != window {
			t.Errorf("pane %d drew %+v", pane, s)
		}
	}
}
