package volume

import (
	"iter"
	"math"

	"bilat/internal/parallel"
)

// Dilate returns the maximum over a box that reaches radiusMM, in whole voxels, to each side.
func (f *Field) Dilate(radiusMM float64) *Field { return f.extreme(radiusMM, highest) }

// Erode returns the minimum over the same box as Dilate.
func (f *Field) Erode(radiusMM float64) *Field { return f.extreme(radiusMM, lowest) }

// Open removes bright structures that are thinner than the box, and keeps the outline of the rest.
func (f *Field) Open(radiusMM float64) *Field { return f.Erode(radiusMM).Dilate(radiusMM) }

// Close fills dark structures that are thinner than the box.
func (f *Field) Close(radiusMM float64) *Field { return f.Dilate(radiusMM).Erode(radiusMM) }

func highest(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := range dst {
		dst[i] = -min(-a[i], -b[i], -c[i]) // which is what max does, for each pair
	}
}

func lowest(dst, a, b, c []float32) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	for i := range dst {
		dst[i] = min(a[i], b[i], c[i])
	}
}

// chooser sets each value of dst to the highest or the lowest of three.
type chooser func(dst, a, b, c []float32)

func (f *Field) extreme(radiusMM float64, choose chooser) *Field {
	var reach [3]int
	for axis, spacing := range f.Spacing() {
		reach[axis] = min(int(math.Round(radiusMM/spacing)), f.Size[axis]-1)
	}
	out, columns, rows, last := NewField(f.Grid), f.Size[0], f.Size[1], f.Size[2]-1
	parallel.Ranges(f.Size[2], func(lo, hi int) {
		before, padded := make([]float32, columns*rows), make([]float32, columns+2*reach[0])
		for z := lo; z < hi; z++ {
			slice := out.slice(z)
			copy(slice, f.slice(z))
			for d := 1; d <= reach[2]; d++ {
				choose(slice, slice, f.slice(max(z-d, 0)), f.slice(min(z+d, last)))
			}
			for d := range triplings(reach[1]) {
				copy(before, slice)
				for y := range rows {
					choose(out.Row(y, z), before[max(y-d, 0)*columns:], before[y*columns:], before[min(y+d, rows-1)*columns:])
				}
			}
			for y := range rows {
				choose.along(out.Row(y, z), padded, reach[0])
			}
		}
	})
	return out
}

// along widens a row in place. Padded must have room for it, and for reach more at both ends.
func (choose chooser) along(row, padded []float32, reach int) {
	for d := range triplings(reach) {
		fill(padded[:d], row[0])
		fill(padded[d+copy(padded[d:], row):][:d], row[len(row)-1])
		choose(row, padded, padded[d:], padded[2*d:])
	}
}

// triplings yields steps that add up to a reach. Each joins three boxes that touch or overlap into one.
func triplings(reach int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for done := 0; done < reach && yield(min(2*done+1, reach-done)); {
			done = 3*done + 1
		}
	}
}
