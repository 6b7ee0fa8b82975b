package render

import (
	"image"
	"image/color"

	"bilat/study"
	"bilat/volume"
)

const dashPixels = 6

// drawBoxes outlines with dashes what a network saw: on every MIP, and on the slices that it saw.
// The dashes stop short of the captions.
func (sc *Scene) drawBoxes(picture *image.RGBA, v View, layout Layout, captions []label) {
	grid := sc.Study.Grid()
	_, _, through := v.Plane.Axes()
	seen := sc.seen(v)
	for _, side := range study.Sides() {
		box := sc.Boxes.On(side)
		a := grid.ToIndex(box.ToPatient(volume.Index{X: -0.5, Y: -0.5, Z: -0.5})).Array()
		b := grid.ToIndex(box.ToPatient(volume.Index{X: float64(box.Size[0]) - 0.5, Y: float64(box.Size[1]) - 0.5, Z: float64(box.Size[2]) - 0.5})).Array()
		if float64(seen.Max[through]-1) < min(a[through], b[through]) || float64(seen.Min[through]) > max(a[through], b[through]) {
			continue
		}
		outline(picture, layout.around(*box), captions)
	}
}

func outline(picture *image.RGBA, r image.Rectangle, captions []label) {
	dot := func(x, y int) {
		if (x+y)/dashPixels%2 == 0 && !covers(captions, image.Rect(x, y, x+1, y+1)) {
			picture.SetRGBA(x, y, color.RGBA{0xcc, 0x79, 0xcf, 0xff})
		}
	}
	for x := max(r.Min.X, 0); x <= min(r.Max.X, picture.Rect.Max.X); x++ {
		dot(x, r.Min.Y)
		dot(x, r.Max.Y)
	}
	for y := max(r.Min.Y, 0); y <= min(r.Max.Y, picture.Rect.Max.Y); y++ {
		dot(r.Min.X, y)
		dot(r.Max.X, y)
	}
}
