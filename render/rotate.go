package render

import (
	"math"
	"slices"

	"bilat/internal/parallel"
	"bilat/volume"
)

// Finer voxels than this are merged before they are turned, which keeps a frame's cost that of the breasts' size.
const turnMM = 0.7

// columns holds the breasts as runs of voxels from foot to head. A turn about that axis moves each run whole.
type columns struct {
	grid volume.Grid
	runs []run
}

type run struct {
	x, y, first int
	values      []float32
}

// pooled returns the grid of the breasts that are turned, and how many of the study's voxels each of its own spans.
func (sc *Scene) pooled(v View) (grid volume.Grid, box volume.Box, pool volume.Voxel) {
	box = sc.Anatomy.Box(v.Only)
	grid = sc.Study.Grid().Crop(box)
	size := grid.Size
	for axis, spacing := range grid.Spacing() {
		pool[axis] = max(int(math.Round(turnMM/spacing)), 1)
		size[axis] = (size[axis] + pool[axis] - 1) / pool[axis]
		grid.Size[axis] = size[axis] * pool[axis]
	}
	return grid.Divided(size), box, pool
}

// turned returns the grid whose coronal MIP a Rotating view is. Its columns are half a voxel wide, against moiré.
func (sc *Scene) turned(v View) volume.Grid {
	grid, _, _ := sc.pooled(v)
	sin, cos := math.Sincos(v.Degrees * math.Pi / 180)
	x, y, mm := grid.Axes[0].Unit(), grid.Axes[1].Unit(), min(grid.Spacing()[0], grid.Spacing()[1])/2
	n := int(math.Hypot(grid.Extent()[0], grid.Extent()[1])/mm) + 2
	out := volume.Grid{
		Size: [3]int{n, n, grid.Size[2]},
		Axes: [3]volume.Point{x.Scale(cos * mm).Add(y.Scale(sin * mm)), y.Scale(cos * mm).Sub(x.Scale(sin * mm)), grid.Axes[2]},
	}
	out.Origin = grid.Centre().Sub(out.Centre())
	return out
}

func (sc *Scene) columnsOf(l layer, v View) *columns {
	grid, box, pool := sc.pooled(v)
	depth, rows := grid.Size[2], make([][]run, grid.Size[1])
	parallel.Ranges(len(rows), func(lo, hi int) {
		plane, line := make([]float32, grid.Size[0]*depth), make([]float32, box.Max[0])
		for row := lo; row < hi; row++ {
			for i := range plane {
				plane[i] = hidden
			}
			for y := box.Min[1] + row*pool[1]; y < min(box.Min[1]+(row+1)*pool[1], box.Max[1]); y++ {
				for z := box.Min[2]; z < box.Max[2]; z++ {
					offset, from, to := l.span(box, y, z)
					l.read(line[from:to], offset+from, 1)
					for x := from; x < to; x++ {
						at := &plane[(x-box.Min[0])/pool[0]*depth+(z-box.Min[2])/pool[2]]
						*at = max(*at, line[x])
					}
				}
			}
			for x := range grid.Size[0] {
				values := plane[x*depth:][:depth]
				for len(values) > 0 && values[len(values)-1] == hidden {
					values = values[:len(values)-1]
				}
				if first := slices.IndexFunc(values, func(value float32) bool { return value != hidden }); first >= 0 {
					rows[row] = append(rows[row], run{x, row, first, slices.Clone(values[first:])})
				}
			}
		}
	})
	return &columns{grid, slices.Concat(rows...)}
}

// turn returns the sheet of a Rotating view.
func (sc *Scene) turn(v View) *sheet[float32] {
	key := sheetKey{layer: sc.layerOf(v), seen: sc.Anatomy.Box(v.Only)}
	c := sc.caches.columns.get(key, func() *columns { return sc.columnsOf(key.layer, v) })
	grid := sc.turned(v)
	first := grid.ToIndex(c.grid.Origin).X
	stepX, stepY := grid.ToIndex(c.grid.Origin.Add(c.grid.Axes[0])).X-first, grid.ToIndex(c.grid.Origin.Add(c.grid.Axes[1])).X-first
	width, depth := grid.Size[0], grid.Size[2]
	bins := slices.Repeat([]float32{hidden}, width*depth)
	parallel.Ranges(width, func(lo, hi int) {
		for _, r := range c.runs {
			if bin := int(first + float64(r.x)*stepX + float64(r.y)*stepY + 0.5); bin >= lo && bin < hi {
				raise(bins[bin*depth+r.first:][:len(r.values)], r.values)
			}
		}
	})
	// A voxel covers more than the one bin that its centre fell into.
	out, reach := newSheet[float32](grid, Coronal), max(int(max(math.Abs(stepX), math.Abs(stepY))/2), 1)
	parallel.Ranges(width, func(lo, hi int) {
		column := make([]float32, depth)
		for bin := lo; bin < hi; bin++ {
			copy(column, bins[bin*depth:])
			for other := max(bin-reach, 0); other <= min(bin+reach, width-1); other++ {
				raise(column, bins[other*depth:])
			}
			for z, value := range column {
				out.data[z*width+bin] = value
			}
		}
	})
	return out
}
