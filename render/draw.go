package render

import (
	"encoding/binary"
	"image"
	"math"
	"sync"

	"bilat/internal/parallel"
)

const black = 0xff000000 // as a pixel's four bytes

// Draw returns the picture of a view, without its captions.
func (sc *Scene) Draw(v View, width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	sc.DrawInto(picture, v)
	return picture
}

// DrawInto is Draw into a picture from image.NewRGBA, all of which it replaces.
func (sc *Scene) DrawInto(picture *image.RGBA, v View) {
	v = sc.resolve(v)
	layout := sc.Layout(v, float64(picture.Rect.Dx()), float64(picture.Rect.Dy()))
	// Gathering a slice mostly waits for memory, so the overlays' slices are gathered meanwhile.
	var overlays []overlay
	var gathering sync.WaitGroup
	gathering.Go(func() { overlays = sc.overlays(v, layout, picture.Rect.Size()) })
	values := sc.imageSheet(v)
	at := layout.taps(picture.Rect.Size(), values.width, values.height)
	gathering.Wait()
	parallel.Ranges(picture.Rect.Dy(), func(lo, hi int) {
		grey := greyRows{values: values, window: v.Window, numbers: [2]int32{-1, -1}, blended: make([]int32, values.width+1)}
		for y := lo; y < hi; y++ {
			pixels := picture.Pix[y*picture.Stride:][:picture.Stride]
			if grey.paint(pixels, at, y); at.rows[y].inside {
				for _, paint := range overlays {
					paint(pixels, y)
				}
			}
		}
	})
	if v.Depth == Rotating || !v.Box && len(sc.Marks.Lesions)+len(sc.Marks.Measures) == 0 {
		return
	}
	captions := sc.captioned(picture, v)
	if v.Box {
		sc.drawBoxes(picture, v, layout, captions)
	}
	sc.drawMarks(picture, v, layout, captions)
}

// tap says which two voxels a pixel lies between.
type tap struct {
	before, after, nearest int32
	share                  uint16 // of after, in 256ths
	inside                 bool
}

// taps has one tap more each way than there are pixels, so that every pixel has a next one.
type taps struct {
	columns, rows []tap
	from, to      int // the columns that lie on the image
}

// taps maps a picture onto a sheet that divides the grid's field of view into so many voxels.
func (l Layout) taps(size image.Point, width, height int) taps {
	across, down, _ := l.Plane.Axes()
	along := func(i, pixels, voxels, axis int) []tap {
		taps, scale := make([]tap, pixels+1), float64(voxels)/float64(l.Grid.Size[axis])
		for pixel := range taps {
			position := (l.first[i]+(float64(pixel)+0.5)*l.step[i]+0.5)*scale - 0.5
			clamped := min(max(position, 0), float64(voxels-1))
			before := math.Floor(clamped)
			taps[pixel] = tap{
				int32(before), int32(math.Ceil(clamped)), int32(math.Round(clamped)),
				uint16(256*(clamped-before) + 0.5), math.Abs(position-clamped) <= 0.5,
			}
		}
		return taps
	}
	t := taps{columns: along(0, size.X, width, across), rows: along(1, size.Y, height, down), to: size.X}
	for t.to > 0 && !t.columns[t.to-1].inside {
		t.to--
	}
	for t.from < t.to && !t.columns[t.from].inside {
		t.from++
	}
	return t
}

// greyRows turns values into grey levels, and keeps the last even and the last odd row of them.
type greyRows struct {
	values  *sheet[float32]
	window  Window
	numbers [2]int32
	levels  [2][]uint8
	blended []int32
}

func (g *greyRows) row(y int32) []uint8 {
	levels := &g.levels[y%2]
	if g.numbers[y%2] == y {
		return *levels
	}
	if g.numbers[y%2] = y; *levels == nil {
		*levels = make([]uint8, g.values.width)
	}
	out, lo, scale := *levels, float32(g.window.Level-g.window.Width/2), float32(255/g.window.Width)
	for x, value := range g.values.row(int(y))[:len(out)] {
		level := (value-lo)*scale + 0.5
		if level > 255 { // which is rare, unlike levels below 0, so only this may be a branch
			level = 255
		}
		out[x] = uint8(int32(math.Float32frombits(uint32(max(int32(math.Float32bits(level)), 0)))))
	}
	return out
}

func (g *greyRows) paint(pixels []uint8, at taps, y int) {
	row, from, to := at.rows[y], at.from, at.to
	if !row.inside {
		from, to = 0, 0
	}
	for _, margin := range [][]uint8{pixels[:4*from], pixels[4*to:]} {
		for ; len(margin) >= 4; margin = margin[4:] {
			binary.LittleEndian.PutUint32(margin, black)
		}
	}
	if from == to {
		return
	}
	line := g.blended[:g.values.width]
	blendRows(line, g.row(row.before), g.row(row.after), int32(row.share))
	stretch(pixels[4*from:4*to], g.blended, at.columns[from:to])
}

// The two inner loops of drawing stand alone, so that all they need stays in registers.

//go:noinline
func blendRows(line []int32, before, after []uint8, share int32) {
	before, after = before[:len(line)], after[:len(line)]
	for x := range line {
		line[x] = int32(before[x])<<8 + (int32(after[x])-int32(before[x]))*share
	}
}

// stretch reads one level past the last, which a tap there gives no share.
//
//go:noinline
func stretch(pixels []uint8, line []int32, columns []tap) {
	const white = 0x010101
	for x := range columns {
		t := &columns[x]
		pair := (*[2]int32)(line[t.before:])
		level := uint32(pair[0]<<8+(pair[1]-pair[0])*int32(t.share)+1<<15) >> 16
		binary.LittleEndian.PutUint32(pixels[4*x:4*x+4:4*x+4], black|level*white)
	}
}
