package volume

import (
	"math"

	"bilat/internal/parallel"
)

// corners returns, in g's voxels, the corners of a box around other's voxel centres that is wider by
// a margin of other's voxels. Bit i of a corner's number is set at the far end of other's axis i.
func (g Grid) corners(other Grid, margin float64) (corners [8][3]float64) {
	for i := range corners {
		var at [3]float64
		for axis, n := range other.Size {
			at[axis] = Lerp(-margin, float64(n-1)+margin, float64(i>>axis&1))
		}
		corners[i] = g.ToIndex(other.ToPatient(Index{at[0], at[1], at[2]})).Array()
	}
	return corners
}

// spanning returns the box of g's voxels, inside the grid or past it, that the other grid reaches over.
func (g Grid) spanning(other Grid) (box Box) {
	for _, c := range g.corners(other, 0) {
		box = box.Include(Index{c[0], c[1], c[2]}.Nearest())
	}
	return box
}

// CoveredBy returns a box of g's voxels that all lie in the other's field of view.
func (g Grid) CoveredBy(other Grid) Box {
	box := g.Bounds()
	for i, corner := range g.corners(other.Oriented(g.Axes), 0.5-sameGridVoxels/10) {
		for axis, at := range corner {
			if i>>axis&1 == 0 {
				box.Min[axis] = max(box.Min[axis], int(math.Ceil(at)))
			} else {
				box.Max[axis] = min(box.Max[axis], int(math.Floor(at))+1)
			}
		}
	}
	return box
}

// Joined returns the grid, extended to take in the other.
func (g Grid) Joined(other Grid) Grid { return g.Crop(g.Bounds().Union(g.spanning(other))) }

// Join returns two parts of one image on a.Joined(b.Grid), with 0 where neither lies. The first keeps
// its voxels, and so does the second if it continues the first's grid.
func Join(a, b *Volume) *Volume {
	b = b.Oriented(a.Axes)
	if snapped := a.Crop(a.spanning(b.Grid)); snapped.Same(b.Grid) {
		b = &Volume{snapped, b.Slope, b.Intercept, b.voxels}
	}
	out := b.Reslice(a.Joined(b.Grid))
	first := out.ToIndex(a.Origin).Nearest()
	parallel.Ranges(a.Size[2], func(lo, hi int) {
		for z := lo; z < hi; z++ {
			for y := range a.Size[1] {
				a.Line(out.Row(first[1]+y, first[2]+z)[first[0]:][:a.Size[0]], a.Offset(Voxel{0, y, z}), 1)
			}
		}
	})
	return out.Volume()
}
