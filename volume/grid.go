package volume

import (
	"errors"
	"fmt"
	"math"
)

// Grid places voxels in the patient. Columns vary fastest in storage, then rows, then slices.
type Grid struct {
	Size   [3]int   // columns, rows, slices
	Origin Point    // the centre of the first voxel
	Axes   [3]Point // the step to the next column, row and slice
}

// Limits on a grid. They lie well above what scanners make.
const (
	MaxVoxels   = 1 << 29
	maxAxis     = 4096
	maxExtentMM = 3000
)

// Headers round positions and directions, so equal grids can differ by this fraction of a voxel.
const sameGridVoxels = 0.1

// Validate reports why the grid cannot hold an image of a patient, if it cannot.
func (g Grid) Validate() error {
	for axis, n := range g.Size {
		if n < 1 || n > maxAxis {
			return fmt.Errorf("it is %d voxels long, and the limit is 1 to %d", n, maxAxis)
		}
		if extent := g.Extent()[axis]; !(extent > 0 && extent <= maxExtentMM) {
			return fmt.Errorf("it is %g mm long, and the limit is %d mm", extent, maxExtentMM)
		}
	}
	if g.Len() > MaxVoxels {
		return fmt.Errorf("it has %d voxels, and the limit is %d", g.Len(), MaxVoxels)
	}
	squareness := g.Axes[0].Unit().Cross(g.Axes[1].Unit()).Dot(g.Axes[2].Unit())
	if !(math.Abs(squareness) > 0.9) || !(g.Origin.Norm() < math.MaxFloat32) {
		return errors.New("its position or directions are not valid")
	}
	return nil
}

// Len returns the number of voxels.
func (g Grid) Len() int { return g.Size[0] * g.Size[1] * g.Size[2] }

// Strides returns the distance in storage to the next column, row and slice.
func (g Grid) Strides() [3]int { return [3]int{1, g.Size[0], g.Size[0] * g.Size[1]} }

// Offset returns where v lies in storage.
func (g *Grid) Offset(v Voxel) int { return (v[2]*g.Size[1]+v[1])*g.Size[0] + v[0] }

// VoxelAt is the inverse of Offset.
func (g *Grid) VoxelAt(offset int) Voxel {
	row := offset / g.Size[0]
	return Voxel{offset % g.Size[0], row % g.Size[1], row / g.Size[1]}
}

// Contains reports whether v is one of the grid's voxels.
func (g *Grid) Contains(v Voxel) bool { return Box{Max: g.Size}.Contains(v) }

// Clamp returns the grid's voxel nearest to v.
func (g Grid) Clamp(v Voxel) Voxel {
	for axis, n := range g.Size {
		v[axis] = min(max(v[axis], 0), n-1)
	}
	return v
}

// Bounds returns the box of all voxels.
func (g Grid) Bounds() Box { return Box{Max: g.Size} }

// Around returns the grid's voxels that lie within radiusMM of p along every axis.
func (g Grid) Around(p Point, radiusMM float64) Box {
	var box Box
	centre, spacing := g.ToIndex(p).Array(), g.Spacing()
	for axis, n := range g.Size {
		reach := radiusMM / spacing[axis]
		box.Min[axis] = max(int(math.Ceil(centre[axis]-reach)), 0)
		box.Max[axis] = min(int(math.Floor(centre[axis]+reach))+1, n)
	}
	return box
}

// Spacing returns the distance between voxels along each axis, in millimetres.
func (g Grid) Spacing() [3]float64 {
	return [3]float64{g.Axes[0].Norm(), g.Axes[1].Norm(), g.Axes[2].Norm()}
}

// Extent returns the field of view along each axis, in millimetres.
func (g Grid) Extent() [3]float64 {
	extent := g.Spacing()
	for axis, n := range g.Size {
		extent[axis] *= float64(n)
	}
	return extent
}

// Centre returns the middle of the field of view.
func (g Grid) Centre() Point {
	return g.ToPatient(Index{float64(g.Size[0]-1) / 2, float64(g.Size[1]-1) / 2, float64(g.Size[2]-1) / 2})
}

// VoxelML returns the volume of one voxel, in millilitres.
func (g Grid) VoxelML() float64 {
	return math.Abs(g.Axes[0].Cross(g.Axes[1]).Dot(g.Axes[2])) / 1000
}

// ToPatient maps a position in the volume to the patient.
func (g Grid) ToPatient(i Index) Point {
	return g.Origin.Add(g.Axes[0].Scale(i.X)).Add(g.Axes[1].Scale(i.Y)).Add(g.Axes[2].Scale(i.Z))
}

// ToIndex maps a position in the patient to the volume.
func (g Grid) ToIndex(p Point) Index {
	x, y, z, d := g.Axes[0], g.Axes[1], g.Axes[2], p.Sub(g.Origin)
	det := x.Cross(y).Dot(z)
	return Index{y.Cross(z).Dot(d) / det, z.Cross(x).Dot(d) / det, x.Cross(y).Dot(d) / det}
}

// Same reports whether both grids put every voxel in the same place.
func (g Grid) Same(other Grid) bool {
	if g.Size != other.Size {
		return false
	}
	for _, corner := range []Voxel{{}, {g.Size[0], 0, 0}, {0, g.Size[1], 0}, {0, 0, g.Size[2]}} {
		there := other.ToIndex(g.ToPatient(corner.Index())).Array()
		for axis := range 3 {
			if math.Abs(there[axis]-float64(corner[axis])) > sameGridVoxels {
				return false
			}
		}
	}
	return true
}

// Crop returns the grid of the box's voxels. The box may reach past the grid.
func (g Grid) Crop(box Box) Grid {
	g.Origin = g.ToPatient(box.Min.Index())
	for axis := range 3 {
		g.Size[axis] = box.Max[axis] - box.Min[axis]
	}
	return g
}

// Isotropic returns a grid of cubes of the given size, centred on the same field of view.
func (g Grid) Isotropic(mm float64) Grid {
	var out Grid
	for axis, extent := range g.Extent() {
		out.Size[axis] = max(1, int(math.Round(extent/mm)))
		out.Axes[axis] = g.Axes[axis].Unit().Scale(mm)
	}
	out.Origin = g.Centre().Sub(out.Centre())
	return out
}

// Divided returns a grid of the given size over the same field of view.
func (g Grid) Divided(size [3]int) Grid {
	out := Grid{Size: size}
	for axis, n := range size {
		out.Axes[axis] = g.Axes[axis].Scale(float64(g.Size[axis]) / float64(n))
	}
	out.Origin = g.Centre().Sub(out.Centre())
	return out
}

// Holds reports whether a point lies in the field of view.
func (g Grid) Holds(p Point) bool { return g.Contains(g.ToIndex(p).Nearest()) }
