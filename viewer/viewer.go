package viewer

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"bilat/render"
	"bilat/study"
	"bilat/volume"
)

// Viewer is the linked panes. Use it only on the UI goroutine.
type Viewer struct {
	State  State
	Object fyne.CanvasObject

	OnChanged func()                          // after every change of State
	OnHover   func(pane int, at volume.Voxel) // the pointer is over a voxel
	OnLeave   func()                          // the pointer is over none
	// OnSeriesWanted is called when the user picks another series for a pane. See State.ShowCompanion.
	OnSeriesWanted func(pane int, series study.Series)

	OnStroke func(Stroke) // a tool has been used
	// NameSeries returns what menus call a series.
	NameSeries func(study.Series) string
	// NoHeatmap returns what a pane says in place of a heatmap that the scene lacks.
	NoHeatmap func() string

	Tool Tool
	// Active is the pane that the pointer was last over, which keys and menus act on.
	Active int

	panes    [Panes]*pane
	grid     *fyne.Container
	changing bool
}

// New returns empty panes. They draw in the background, and hand their pictures over through do,
// which must run its argument on the UI goroutine.
func New(do func(func())) *Viewer {
	v := &Viewer{State: NewState(), OnChanged: func() {}, OnHover: func(int, volume.Voxel) {}, OnLeave: func() {}}
	v.OnStroke, v.NameSeries = func(Stroke) {}, func(s study.Series) string { return s.Source }
	v.NoHeatmap = func() string { return "No heatmap" }
	var objects []fyne.CanvasObject
	for i := range v.panes {
		v.panes[i] = newPane(v, i, do)
		objects = append(objects, v.panes[i])
	}
	v.grid = container.New(tiles{}, objects...)
	v.Object = v.grid
	return v
}

// Change applies a change to the state, and redraws the panes that it affects. Changes that are made
// within another are drawn with it, once.
func (v *Viewer) Change(change func(*State)) {
	within := v.changing
	v.changing = true
	change(&v.State)
	if v.changing = within; within {
		return
	}
	var moved bool
	for i, p := range v.panes {
		moved = moved || p.Hidden == v.State.Shown(i)
		if p.Hidden = !v.State.Shown(i); p.Hidden && v.Active == i {
			v.Active = max(v.State.Maximised, 0)
		}
	}
	if moved {
		v.grid.Refresh()
	}
	for _, p := range v.panes {
		p.update()
	}
	v.OnChanged()
}

// Busy reports whether a picture is still being drawn.
func (v *Viewer) Busy() bool {
	return slices.ContainsFunc(v.panes[:], func(p *pane) bool { return p.drawing })
}

// Step moves a pane by some slices, or turns it if it is a rotating MIP.
func (v *Viewer) Step(pane, steps int) {
	const degrees = 5
	v.Change(func(s *State) {
		if s.Slot(pane).Depth == render.Rotating {
			s.Rotate(degrees * float64(steps))
		} else {
			s.StepSlice(pane, steps)
		}
	})
}

// Picture returns a function that draws the active pane with its captions, on any goroutine. It is nil for an empty pane.
func (v *Viewer) Picture() func() *image.RGBA {
	r := v.panes[v.Active].wanted()
	if r.scene == nil {
		return nil
	}
	const least = 900 // pixels across, so that a small pane still gives a legible picture
	scale := max(1, least/float64(max(r.width, 1)))
	return func() *image.RGBA {
		return r.scene.Picture(r.view, int(scale*float64(r.width)), int(scale*float64(r.height)))
	}
}

// tiles lays out the panes that are shown: one alone, two above each other, or four two by two.
type tiles struct{}

func (tiles) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(520, 400) }

func (tiles) Layout(panes []fyne.CanvasObject, size fyne.Size) {
	const gap = 2
	shown := slices.DeleteFunc(slices.Clone(panes), func(p fyne.CanvasObject) bool { return !p.Visible() })
	columns, rows := (len(shown)+1)/2, min(len(shown), 2)
	for i, p := range shown {
		each := fyne.NewSize(float32((int(size.Width)-gap*(columns-1))/columns), float32((int(size.Height)-gap*(rows-1))/rows))
		p.Move(fyne.NewPos(float32(i%columns)*(each.Width+gap), float32(i/columns)*(each.Height+gap)))
		p.Resize(each)
	}
}
