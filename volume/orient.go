package volume

import (
	"math"
	"slices"

	"bilat/internal/parallel"
)

// LPS holds the axes of a plain axial image: columns run to the patient's left, rows to the
// back and slices to the head.
func LPS() [3]Point { return [3]Point{{L: 1}, {P: 1}, {S: 1}} }

// RAS holds the axes that NIfTI files and TorchIO prefer: to the right, the front and the head.
func RAS() [3]Point { return [3]Point{{L: -1}, {P: -1}, {S: 1}} }

// turn says, for each new axis, which old axis it is and whether it runs backwards.
type turn struct {
	from    [3]int
	reverse [3]bool
}

// nearestTurn finds the swaps and flips that best align the grid's axes with directions.
func (g Grid) nearestTurn(directions [3]Point) turn {
	var best turn
	bestFit := -1.0
	for _, from := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		t, fit := turn{from: from}, 0.0
		for axis, direction := range directions {
			cosine := g.Axes[from[axis]].Unit().Dot(direction.Unit())
			t.reverse[axis] = cosine < 0
			fit += math.Abs(cosine)
		}
		if fit > bestFit {
			best, bestFit = t, fit
		}
	}
	return best
}

// Oriented returns the grid of the same voxels, with its axes swapped and flipped to lie nearest
// to directions. An oblique grid stays oblique.
func (g Grid) Oriented(directions [3]Point) Grid {
	t, out := g.nearestTurn(directions), g
	for axis, from := range t.from {
		out.Size[axis], out.Axes[axis] = g.Size[from], g.Axes[from]
		if t.reverse[axis] {
			out.Origin = out.Origin.Add(g.Axes[from].Scale(float64(g.Size[from] - 1)))
			out.Axes[axis] = g.Axes[from].Scale(-1)
		}
	}
	return out
}

// Oriented returns the volume on v.Grid.Oriented(directions). It returns v itself if nothing moves.
func (v *Volume) Oriented(directions [3]Point) *Volume {
	t := v.nearestTurn(directions)
	if t == (turn{from: [3]int{0, 1, 2}}) {
		return v
	}
	out := *v
	out.Grid = v.Grid.Oriented(directions)
	var first int
	var strides [3]int
	for axis, from := range t.from {
		strides[axis] = v.Strides()[from]
		if t.reverse[axis] {
			first += (v.Size[from] - 1) * strides[axis]
			strides[axis] *= -1
		}
	}
	out.voxels = v.voxels.gather(out.Size, first, strides)
	return &out
}

// Orient is Oriented for a volume whose voxels nothing else uses. It needs no copy of them for flips.
func (v *Volume) Orient(directions [3]Point) {
	t := v.nearestTurn(directions)
	if t.from != [3]int{0, 1, 2} {
		*v = *v.Oriented(directions)
		return
	}
	v.voxels.flip(v.Size, t.reverse)
	v.Grid = v.Grid.Oriented(directions)
}

func (s scalars[T]) flip(size Voxel, reverse [3]bool) {
	if reverse == [3]bool{} {
		return
	}
	row := func(r int) []T { return s[r*size[0]:][:size[0]] }
	parallel.Ranges(size[1]*size[2], func(lo, hi int) {
		spare := make([]T, size[0])
		for r := lo; r < hi; r++ {
			at := Voxel{0, r % size[1], r / size[1]}
			for axis := 1; axis < 3; axis++ {
				if reverse[axis] {
					at[axis] = size[axis] - 1 - at[axis]
				}
			}
			switch partner := at[2]*size[1] + at[1]; {
			case partner == r && reverse[0]:
				slices.Reverse(row(r))
			case partner > r && reverse[0]:
				own, other := row(r), row(partner)
				for x, last := 0, len(own)-1; x <= last; x++ {
					own[x], other[last-x] = other[last-x], own[x]
				}
			case partner > r:
				copy(spare, row(r))
				copy(row(r), row(partner))
				copy(row(partner), spare)
			}
		}
	})
}
