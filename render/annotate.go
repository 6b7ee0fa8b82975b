package render

import (
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"
)

// MarkSides writes R and L into the top corners of a small axial picture.
func MarkSides(picture *image.RGBA) {
	size := picture.Rect.Dx() / 20
	w := newWriter(picture, size)
	w.write(w.place("R", size/3, size, 0), w.place("L", picture.Rect.Dx()-size/3, size, 2))
}

// Picture is Draw with what the window shows around it: caption, markers and legends. It names no patient.
func (sc *Scene) Picture(v View, width, height int) *image.RGBA {
	picture := sc.Draw(v, width, height)
	w, labels, bar := sc.annotations(picture, v)
	legend := Legend(v.HeatThreshold)
	draw.NearestNeighbor.Scale(picture, bar, legend, legend.Rect, draw.Src, nil)
	w.write(labels...)
	return picture
}

// annotations lays out a picture's text, and the heatmap's scale if it has one.
func (sc *Scene) annotations(picture *image.RGBA, v View) (w writer, labels []label, bar image.Rectangle) {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	size := max(11, max(width, height)/52)
	w, margin, line := newWriter(picture, size), size/2+2, size*4/3
	right, bottom := width-margin, height-margin
	name, place := sc.Caption(v)
	markers := sc.Markers(v)
	rule, key := sc.KineticsLegend(v)
	labels = []label{
		w.place(name, margin, margin+size, 0),
		w.in(color.RGBA{0xe0, 0xb8, 0x62, 0xff}).place(sc.Warning(v), margin, margin+size+line, 0),
		w.place(place, margin, bottom, 0),
		w.place(rule, margin, bottom-line, 0),
		w.place(markers[0], margin, (height+size)/2, 0),
		w.place(markers[1], right, (height+size)/2, 2),
	}
	x := margin
	for _, entry := range key {
		word := w.in(entry.Colour).place(entry.Text, x, bottom-2*line, 0)
		labels, x = append(labels, word), word.bounds.Max.X+size
	}
	// In a narrow picture, the rest move out of the captions' way, a line at a time.
	aside := func(l label, step int) (moved int) {
		for covers(labels, l.bounds.Add(image.Pt(0, moved))) {
			moved += step
		}
		return moved
	}
	top := w.place(markers[2], width/2, margin+size, 1)
	labels = append(labels, top.moved(aside(top, line)))
	var corner []label
	if sc.Study.Simulated {
		corner = append(corner, w.place("simulated study", right, bottom-3*line, 2))
	}
	if sc.ShowsHeat(v) {
		bar = image.Rect(right-10*size, bottom-size*2/3, right-size, bottom)
		scale := []label{{bounds: bar}, w.place("0", bar.Min.X-size/3, bottom, 2), w.place("1", right, bottom, 2)}
		up := aside(label{bounds: bar.Union(scale[1].bounds)}, -line)
		for _, l := range scale {
			labels = append(labels, l.moved(up))
		}
		bar = bar.Add(image.Pt(0, up))
		for i, text := range sc.Legend() {
			corner = slices.Insert(corner, i, w.place(text, right, bottom+up-(i+1)*line, 2))
		}
	}
	for _, l := range corner {
		labels = append(labels, l.moved(aside(l, -line)))
	}
	return w, labels, bar
}

// captioned returns where Picture has text, with room for the window's, which lies much the same.
func (sc *Scene) captioned(picture *image.RGBA, v View) []label {
	_, labels, _ := sc.annotations(picture, v)
	for i, l := range labels {
		if !l.bounds.Empty() {
			room := image.Pt(l.bounds.Dx()/8+l.bounds.Dy()/4, l.bounds.Dy()/3)
			labels[i].bounds = image.Rectangle{l.bounds.Min.Sub(room), l.bounds.Max.Add(room)}
		}
	}
	return labels
}
