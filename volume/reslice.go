package volume

import "bilat/internal/parallel"

// Directions this close to each other drift apart by under 0.1 mm across a whole image.
const parallelSine = 1e-4

// Reslice is Resample with the Linear kernel, for a grid that lies at any angle to the volume's.
func (v *Volume) Reslice(onto Grid) *Field {
	turned := v.Grid.Oriented(onto.Axes)
	var skew float64
	for axis, direction := range onto.Axes {
		skew = max(skew, direction.Unit().Cross(turned.Axes[axis].Unit()).Norm())
	}
	if skew < parallelSine {
		return v.Oriented(onto.Axes).Resample(onto, Linear)
	}
	source, out := v.Field(), NewField(onto)
	v.rowsOf(onto, func(offset int, line line) {
		for x := range onto.Size[0] {
			if at := line.at(x); v.Contains(at.Nearest()) {
				out.Data[offset+x] = source.Sample(at)
			}
		}
	})
	return out
}

// line is where a row of one grid lies in another.
type line struct{ first, step Index }

func (l line) at(column int) Index {
	x := float64(column)
	return Index{l.first.X + x*l.step.X, l.first.Y + x*l.step.Y, l.first.Z + x*l.step.Z}
}

// rowsOf calls visit, concurrently, with the offset of each of another grid's rows, and where that lies in g.
func (g Grid) rowsOf(other Grid, visit func(offset int, in line)) {
	step := g.ToIndex(g.Origin.Add(other.Axes[0]))
	parallel.Ranges(other.Size[1]*other.Size[2], func(lo, hi int) {
		for offset := lo * other.Size[0]; offset < hi*other.Size[0]; offset += other.Size[0] {
			visit(offset, line{g.ToIndex(other.ToPatient(other.VoxelAt(offset).Index())), step})
		}
	})
}
