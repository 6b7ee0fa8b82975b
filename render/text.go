package render

import (
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// writer puts text into a picture, with a shadow.
type writer struct {
	picture *image.RGBA
	face    font.Face
	size    int
	ink     color.Color
}

func newWriter(picture *image.RGBA, size int) writer {
	// Neither can fail for the font that is built in.
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	return writer{picture, face, size, color.Gray{0xe6}}
}

func (w writer) in(ink color.Color) writer {
	w.ink = ink
	return w
}

// label is text at its place.
type label struct {
	text   string
	ink    color.Color
	bounds image.Rectangle // its bottom is the baseline
}

func (l label) moved(down int) label {
	l.bounds = l.bounds.Add(image.Pt(0, down))
	return l
}

// covers reports whether any label lies on a rectangle.
func covers(labels []label, r image.Rectangle) bool {
	return slices.ContainsFunc(labels, func(l label) bool { return l.bounds.Overlaps(r) })
}

// place puts text's baseline at y, and x at its left (align 0), middle (1) or right (2).
func (w writer) place(text string, x, y, align int) label {
	width := font.MeasureString(w.face, text).Round()
	x -= align * width / 2
	return label{text, w.ink, image.Rect(x, y-w.size*4/5, x+width, y)}
}

func (w writer) write(labels ...label) {
	for _, l := range labels {
		for i, ink := range []color.Color{color.Black, l.ink} {
			if l.text != "" {
				(&font.Drawer{Dst: w.picture, Src: image.NewUniform(ink), Face: w.face, Dot: fixed.P(l.bounds.Min.X-i, l.bounds.Max.Y-i)}).DrawString(l.text)
			}
		}
	}
}
