package render

import (
	"math"

	"bilat/internal/parallel"
	"bilat/volume"
)

// hidden is below every window.
const hidden = -math.MaxFloat32 / 4

// A heatmap is smooth, so it is drawn from voxels of this size.
const heatMM = 2

// sheet is one plane's values, voxel for voxel, in the order of the study's axes.
type sheet[T any] struct {
	width, height int
	data          []T
}

func newSheet[T any](grid volume.Grid, plane Plane) *sheet[T] {
	across, down, _ := plane.Axes()
	return &sheet[T]{grid.Size[across], grid.Size[down], make([]T, grid.Size[across]*grid.Size[down])}
}

func (s *sheet[T]) row(y int) []T { return s.data[y*s.width:][:s.width] }

// layer is a volume to show: image - baseline where mask is set. The last two may be nil.
type layer struct {
	image, baseline *volume.Volume
	mask            *volume.Labels
}

// read fills dst with a line of the layer, and with hidden outside its mask.
func (l layer) read(dst []float32, offset, stride int) {
	if l.baseline == nil {
		l.image.Line(dst, offset, stride)
	} else {
		l.image.LineLess(l.baseline, dst, offset, stride)
	}
	if l.mask != nil {
		for i := range dst {
			if l.mask.Data[offset+i*stride] == 0 {
				dst[i] = hidden
			}
		}
	}
}

// span narrows a row of the box to the part that can show anything.
func (l layer) span(box volume.Box, y, z int) (offset, from, to int) {
	offset, from, to = l.image.Offset(volume.Voxel{0, y, z}), box.Min[0], box.Max[0]
	if l.mask != nil {
		lo, hi := volume.Span(l.mask.Data[offset+from : offset+to])
		from, to = from+lo, from+hi
	}
	return offset, from, to
}

// project returns the maximum through the plane, over the voxels of a box.
func (l layer) project(plane Plane, box volume.Box) *sheet[float32] {
	across, down, through := plane.Axes()
	grid := l.image.Grid
	out := newSheet[float32](grid, plane)
	parallel.Ranges(out.height, func(lo, hi int) {
		line := make([]float32, grid.Size[0])
		at := box.Min
		for at[down] = lo; at[down] < hi; at[down]++ {
			row := out.row(at[down])
			if box.Max[through] == box.Min[through]+1 && box.Max[across]-box.Min[across] == len(row) {
				l.read(row, grid.Offset(at), grid.Strides()[across])
				continue
			}
			for x := range row {
				row[x] = hidden
			}
			inner := 3 - down // with x, along which it always reads for speed, these two axes span the volume
			for at[inner] = box.Min[inner]; at[inner] < box.Max[inner]; at[inner]++ {
				offset, from, to := l.span(box, at[1], at[2])
				if l.read(line[from:to], offset+from, 1); through == 0 {
					row[at[inner]] = highest(line[from:to])
				} else {
					raise(row[from:to], line[from:to])
				}
			}
		}
	})
	return out
}

// raise and highest compare by hand, as max pays for NaN, which no study holds.
func raise(dst, src []float32) {
	for i, value := range src[:len(dst)] {
		if value > dst[i] {
			dst[i] = value
		}
	}
}

func highest(values []float32) float32 {
	top := float32(hidden)
	for _, value := range values {
		if value > top {
			top = value
		}
	}
	return top
}

func (sc *Scene) layerOf(v View) layer {
	l := layer{image: sc.Study.Phases[v.Phase].Volume}
	if v.Subtract {
		l.baseline = sc.Study.Phases[0].Volume
	}
	if v.Masked {
		l.mask = sc.Anatomy.Mask
	}
	return l
}

func (c *caches) of(depth Depth) *recent[sheetKey, *sheet[float32]] {
	if depth == MIP {
		return &c.projections
	}
	return &c.slices
}

func (sc *Scene) imageSheet(v View) *sheet[float32] {
	switch {
	case v.Companion != nil:
		return v.Companion.slice(sc.Study.Grid(), v.Plane, v.Slice)
	case v.Depth == Rotating:
		return sc.turn(v)
	}
	key := sheetKey{layer: sc.layerOf(v), plane: v.Plane, seen: sc.seen(v)}
	return sc.caches.of(v.Depth).get(key, func() *sheet[float32] {
		if v.Depth != Thin || !v.Subtract || v.Masked {
			return key.project(key.plane, key.seen)
		}
		// Another pane is likely to show the phase too, and a sagittal slice is slow to gather.
		v.Subtract = false
		out := layer{image: key.baseline}.project(key.plane, key.seen)
		for i, value := range sc.imageSheet(v).data {
			out.data[i] = value - out.data[i]
		}
		return out
	})
}

// heatSheet returns the heatmap over the study's field of view, on voxels of its own.
func (sc *Scene) heatSheet(v View) *sheet[float32] {
	key := sheetKey{heat: sc.Heat.Map, plane: v.Plane, seen: sc.seen(v)}
	return sc.caches.of(v.Depth).get(key, func() *sheet[float32] {
		_, _, through := v.Plane.Axes()
		box := sc.Study.Grid().Bounds()
		box.Min[through], box.Max[through] = key.seen.Min[through], key.seen.Max[through]
		part := sc.Study.Grid().Crop(box)
		coarse := part.Divided(part.Isotropic(heatMM).Size)
		return layer{image: key.heat.Volume().Resample(coarse, volume.Average).Volume()}.project(v.Plane, coarse.Bounds())
	})
}

// labelSheet returns the highest label along each line of sight, for labels in the breasts.
func (sc *Scene) labelSheet(labels *volume.Labels, v View) *sheet[uint8] {
	key := sheetKey{mask: labels, plane: v.Plane, seen: sc.seen(v)}
	return sc.caches.labels.get(key, func() *sheet[uint8] {
		out := newSheet[uint8](labels.Grid, v.Plane)
		if sc.Anatomy != nil {
			key.seen = key.seen.Intersect(sc.Anatomy.Box(0))
		}
		stamp(out, labels, volume.Voxel{}, v.Plane, key.seen)
		return out
	})
}

// stamp projects onto a sheet the labels that lie in a box of the study. Their first voxel is the study's at corner.
func stamp(out *sheet[uint8], labels *volume.Labels, corner volume.Voxel, plane Plane, seen volume.Box) {
	across, down, _ := plane.Axes()
	box := seen.Intersect(volume.Box{Min: corner, Max: corner.Add(labels.Size)})
	if box.Empty() {
		return
	}
	var step [3]int // in the sheet, along each of the study's axes
	step[across], step[down] = 1, out.width
	for z := box.Min[2]; z < box.Max[2]; z++ {
		offset := labels.Offset(volume.Voxel{box.Min[0], box.Min[1], z}.Sub(corner))
		for y := box.Min[1]; y < box.Max[1]; y, offset = y+1, offset+labels.Size[0] {
			row := labels.Data[offset:][:box.Max[0]-box.Min[0]]
			from, to := 0, len(row)
			if len(row) > 1 {
				from, to = volume.Span(row)
			}
			at := (box.Min[0]+from)*step[0] + y*step[1] + z*step[2]
			for _, label := range row[from:to] {
				out.data[at] = max(out.data[at], label)
				at += step[0]
			}
		}
	}
}
