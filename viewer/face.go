package viewer

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bilat/render"
	"bilat/volume"
)

const (
	margin      = 8
	legendWidth = 110
)

// face is a pane's renderer. The text and the crosshair are objects of their own, so that moving
// them redraws no image. Text is set together with the picture that it describes.
type face struct {
	pane                 *pane
	backdrop             *canvas.Rectangle
	picture              *canvas.Image
	crosshair            [4]*canvas.Line
	match                *canvas.Circle // in place of the crosshair, where that is only an estimate
	name, warning, place *canvas.Text
	markers              [3]*canvas.Text // left, right and top
	legend               *canvas.Image
	legendTexts          [4]*canvas.Text // source, low end, high end and a further line
	noHeat               *canvas.Text    // in the legend's place
	rule                 *canvas.Text    // of the kinetic colours
	key                  [3]*canvas.Text
	chooser              *widget.Button
	objects              []fyne.CanvasObject
}

func newFace(p *pane) *face {
	f := &face{pane: p, backdrop: canvas.NewRectangle(color.Black), picture: &canvas.Image{}, legend: &canvas.Image{}}
	f.picture.ScaleMode, f.legend.ScaleMode = canvas.ImageScaleFastest, canvas.ImageScaleFastest
	f.picture.FillMode = canvas.ImageFillContain // true aspect, even while a resize is being drawn
	f.objects = []fyne.CanvasObject{f.backdrop, f.picture, f.legend}
	text := func(size float32, bold bool) *canvas.Text {
		t := &canvas.Text{Color: color.Gray{0xdc}, TextSize: size, TextStyle: fyne.TextStyle{Bold: bold}}
		f.objects = append(f.objects, t)
		return t
	}
	pointing := color.NRGBA{0xf0, 0xe4, 0x42, 0xc0}
	for i := range f.crosshair {
		f.crosshair[i] = canvas.NewLine(pointing)
		f.objects = append(f.objects, f.crosshair[i])
	}
	f.match = &canvas.Circle{StrokeColor: pointing, StrokeWidth: 1}
	f.objects = append(f.objects, f.match)
	f.name, f.warning, f.place = text(13, true), text(12, true), text(12, false)
	f.noHeat = text(11, true)
	f.warning.Color, f.noHeat.Color = theme.Color(theme.ColorNameWarning), theme.Color(theme.ColorNameWarning)
	f.markers = [3]*canvas.Text{text(16, true), text(16, true), text(12, false)}
	f.legendTexts = [4]*canvas.Text{text(11, false), text(11, false), text(11, false), text(11, false)}
	f.rule, f.key = text(11, false), [3]*canvas.Text{text(11, true), text(11, true), text(11, true)}
	f.chooser = widget.NewButtonWithIcon("", theme.MenuDropDownIcon(), func() {
		menu := fyne.NewMenu("", p.viewer.ContentItems(p.index)...)
		widget.ShowPopUpMenuAtRelativePosition(menu, fyne.CurrentApp().Driver().CanvasForObject(p), fyne.NewPos(0, f.chooser.Size().Height), f.chooser)
	})
	f.chooser.Importance, f.chooser.IconPlacement = widget.LowImportance, widget.ButtonIconTrailingText
	f.objects = append(f.objects, f.chooser)
	return f
}

func setText(t *canvas.Text, text string) {
	if t.Text != text {
		t.Text = text
		t.Refresh()
	}
}

// showPicture shows the picture of pane.shown.
func (f *face) showPicture(picture image.Image) {
	f.picture.Image = picture
	f.picture.Refresh()
	var name, warning, place, rule string
	var key []render.Key
	var markers [4]string
	var legend [4]string
	shown := f.pane.shown
	if shown.scene != nil {
		name, place = shown.scene.Caption(shown.view)
		markers, warning = shown.scene.Markers(shown.view), shown.scene.Warning(shown.view)
		rule, key = shown.scene.KineticsLegend(shown.view)
	}
	if f.legend.Hidden = shown.scene == nil || !shown.scene.ShowsHeat(shown.view); !f.legend.Hidden {
		lines := shown.scene.Legend()
		legend = [4]string{lines[0], "0", "1", lines[1]}
		f.legend.Image = render.Legend(shown.view.HeatThreshold)
		f.legend.Refresh()
	}
	setText(f.warning, warning)
	setText(f.rule, rule)
	for i, entry := range append(key, make([]render.Key, len(f.key)-len(key))...) {
		f.key[i].Color = entry.Colour
		setText(f.key[i], entry.Text)
	}
	setText(f.name, name)
	setText(f.place, place)
	for i, marker := range f.markers {
		setText(marker, markers[i])
	}
	for i, text := range f.legendTexts {
		setText(text, legend[i])
	}
	f.placeTexts(f.pane.Size())
}

// missingHeat says why a pane that is named for its heatmap has none, as it would pass for a quiet one.
func (f *face) missingHeat() string {
	p := f.pane
	switch slot := p.viewer.State.Slot(p.index); {
	case !isHeatmap(slot.Content) || p.shown.scene == nil || p.shown.scene.ShowsHeat(p.shown.view):
		return ""
	case slot.Prior:
		return "No heatmap for a prior study"
	case p.shown.scene.Heat.Map == nil:
		return p.viewer.NoHeatmap()
	case !p.viewer.State.Heatmap:
		return "The heatmap is turned off"
	}
	return "" // it is being drawn
}

// showControls follows what needs no new picture.
func (f *face) showControls() {
	state := &f.pane.viewer.State
	if label, noHeat := contentName(state.Slot(f.pane.index).Content), f.missingHeat(); f.chooser.Text != label || f.noHeat.Text != noHeat {
		f.chooser.SetText(label)
		setText(f.noHeat, noHeat)
		f.placeTexts(f.pane.Size())
	}
	// The crosshair is open in the middle, so that it hides nothing of a small lesion.
	const inner, outer = 14, 26
	var centre fyne.Position
	var matched bool
	size, visible := f.pane.Size(), state.Crosshair && f.pane.shown.scene != nil
	if visible {
		var at volume.Voxel
		at, matched = state.CursorOf(f.pane.index)
		x, y := f.pane.layout().Locate(f.pane.shown.scene.Study.Grid().ToPatient(at.Index()))
		centre = fyne.NewPos(float32(x), float32(y))
	}
	beyond := func(a, b fyne.Position) bool {
		return !visible || min(a.X, a.Y, b.X, b.Y) < 0 || max(a.X, b.X) > size.Width || max(a.Y, b.Y) > size.Height
	}
	for i, arm := range [4]fyne.Delta{{DX: 1}, {DX: -1}, {DY: 1}, {DY: -1}} {
		from, to := centre.AddXY(inner*arm.DX, inner*arm.DY), centre.AddXY(outer*arm.DX, outer*arm.DY)
		if line, hidden := f.crosshair[i], matched || beyond(from, to); line.Position1 != from || line.Hidden != hidden {
			line.Position1, line.Position2, line.Hidden = from, to, hidden
			line.Refresh()
		}
	}
	from, to := centre.SubtractXY(inner, inner), centre.AddXY(inner, inner)
	if hidden := !matched || beyond(from, to); f.match.Hidden != hidden || !hidden && f.match.Position1 != from {
		f.match.Position1, f.match.Position2, f.match.Hidden = from, to, hidden
		f.match.Refresh()
	}
}

func (f *face) placeTexts(size fyne.Size) {
	// put aligns an object with x and y: at its left or top for 0, and its right or bottom for 1.
	put := func(o fyne.CanvasObject, x, y, alignX, alignY float32) {
		own := o.MinSize()
		o.Resize(own)
		o.Move(fyne.NewPos(float32(int(x-alignX*own.Width)), float32(int(y-alignY*own.Height))))
	}
	right, bottom := size.Width-margin, size.Height-margin
	put(f.name, margin, margin-2, 0, 0)
	put(f.warning, margin, margin+16, 0, 0)
	put(f.place, margin, bottom, 0, 1)
	put(f.noHeat, right, bottom-18, 1, 1)
	put(f.rule, margin, bottom-16, 0, 1)
	x := float32(margin)
	for _, word := range f.key {
		put(word, x, bottom-31, 0, 1)
		x += word.Size().Width + margin
	}
	put(f.chooser, size.Width, 0, 1, 0)
	put(f.markers[0], margin, size.Height/2, 0, 0.5)
	put(f.markers[1], right, size.Height/2, 1, 0.5)
	// In a narrow pane, the top marker and the legend each move a line out of the captions' way.
	const line = 18
	top := float32(margin - 2)
	if max(f.name.Size().Width+margin, f.chooser.Size().Width) > size.Width/2-margin {
		top += line
	}
	if f.place.Size().Width+legendWidth+5*margin > size.Width {
		bottom -= line
	}
	put(f.markers[2], size.Width/2, top, 0.5, 0)
	put(f.legendTexts[0], right, bottom-16, 1, 1)
	put(f.legendTexts[3], right, bottom-31, 1, 1)
	put(f.legendTexts[1], right-legendWidth-15, bottom, 1, 1)
	put(f.legendTexts[2], right, bottom, 1, 1)
	f.legend.Move(fyne.NewPos(right-legendWidth-11, bottom-11))
	f.legend.Resize(fyne.NewSize(legendWidth, 8))
}

func (f *face) Layout(size fyne.Size) {
	f.backdrop.Resize(size)
	f.picture.Resize(size)
	f.placeTexts(size)
	f.pane.update()
}

func (f *face) MinSize() fyne.Size           { return fyne.Size{} }
func (f *face) Objects() []fyne.CanvasObject { return f.objects }
func (f *face) Refresh()                     { f.Layout(f.pane.Size()) }
func (f *face) Destroy()                     {}
