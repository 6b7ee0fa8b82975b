package motion

import (
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"bilat/internal/parallel"
	"bilat/volume"
)

// lobes is the reach of the Lanczos kernel, in voxels.
const lobes = 3

// shifted returns a volume of the same grid, type and scaling, in which each column shows what lay a
// step away. It interpolates with a windowed sinc, which keeps the peaks of small things that linear
// interpolation flattens. Past the edge it repeats the edge.
func shifted(v *volume.Volume, steps []volume.Point) (out *volume.Volume) {
	stored := *v
	stored.Slope, stored.Intercept = 1, 0
	switch along := filtersFor(v.Grid, steps); v.Stored().(type) {
	case []uint8:
		out = filtered(&stored, along, rounded[uint8](0, math.MaxUint8))
	case []int16:
		out = filtered(&stored, along, rounded[int16](math.MinInt16, math.MaxInt16))
	case []uint16:
		out = filtered(&stored, along, rounded[uint16](0, math.MaxUint16))
	default:
		out = filtered(&stored, along, func(dst, src []float32) { copy(dst, src) })
	}
	out.Slope, out.Intercept = v.Slope, v.Intercept
	return out
}

// filter shifts a row along one axis.
type filter struct {
	runs   []run
	lo, hi int // the least and the greatest offset that it reads
}

// run is columns that take one step, as weights of the voxels from an offset on.
type run struct {
	from, to, offset int
	weights          [2 * lobes]float32
}

func filtersFor(grid volume.Grid, steps []volume.Point) (along [3]filter) {
	for x, step := range steps {
		for axis, voxels := range grid.ToIndex(grid.Origin.Add(step)).Array() {
			f := &along[axis]
			if x == 0 || step != steps[x-1] {
				offset, weights := lanczos(voxels)
				f.runs = append(f.runs, run{from: x, offset: offset, weights: weights})
				f.lo, f.hi = min(f.lo, offset), max(f.hi, offset+len(weights)-1)
			}
			f.runs[len(f.runs)-1].to = x + 1
		}
	}
	return along
}

// lanczos returns weights that sum to 1, for the voxels around a position from first on.
func lanczos(position float64) (first int, weights [2 * lobes]float32) {
	const roundoff = 1e-6
	if whole := math.Round(position); math.Abs(position-whole) < roundoff {
		return int(whole) - lobes, [2 * lobes]float32{lobes: 1}
	}
	first = int(math.Floor(position)) - lobes + 1
	var total float32
	for i := range weights {
		d := math.Pi * (float64(first+i) - position)
		weights[i] = float32(math.Sin(d) * math.Sin(d/lobes) / (d * d))
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return first, weights
}

// apply fills a row. Each source holds, from start on, the row at one offset, from lo to hi.
func (f *filter) apply(row []float32, sources [][]float32, start int) {
	clear(row)
	for i := range f.runs {
		r := &f.runs[i]
		from, w, at := (*[2 * lobes][]float32)(sources[r.offset-f.lo:]), &r.weights, start+r.from
		if r.to == r.from+1 {
			row[r.from] = (w[0]*from[0][at] + w[1]*from[1][at]) + (w[2]*from[2][at] + w[3]*from[3][at]) + (w[4]*from[4][at] + w[5]*from[5][at])
			continue
		}
		for tap, weight := range w { // half a chest, for which vector instructions pay
			gonum.Implementation{}.Saxpy(r.to-r.from, weight, from[tap][at:], 1, row[r.from:], 1)
		}
	}
}

// filtered shifts across columns, then rows, then slices.
func filtered[T volume.Scalar](v *volume.Volume, along [3]filter, keep func(dst []T, src []float32)) *volume.Volume {
	out, columns, rows, depth := volume.Make[T](v.Len()), v.Size[0], v.Size[1], v.Size[2]
	// Parts are few, as each must also shift the slices beyond its ends.
	parts, through := min(runtime.GOMAXPROCS(0), depth/16+1), along[2]
	parallel.Ranges(parts, func(first, last int) {
		lo, hi := first*depth/parts, last*depth/parts
		shiftSlice, row := sliceShifter(v, along[0], along[1]), make([]float32, columns)
		window := slices.Collect(slices.Chunk(make([]float32, (through.hi-through.lo+1)*rows*columns), rows*columns))
		for next := lo + through.lo; next < hi+through.hi; next++ {
			oldest := window[0]
			shiftSlice(oldest, min(max(next, 0), depth-1))
			window[copy(window, window[1:])] = oldest
			if z := next - through.hi; z >= lo {
				for y := range rows {
					through.apply(row, window, y*columns)
					keep(out[(z*rows+y)*columns:][:columns], row)
				}
			}
		}
	})
	return volume.New(v.Grid, out)
}

// sliceShifter returns a function that shifts slice z within its plane, into dst.
func sliceShifter(v *volume.Volume, across, down filter) func(dst []float32, z int) {
	columns, rows := v.Size[0], v.Size[1]
	padded, plane := make([]float32, columns+across.hi-across.lo), make([]float32, rows*columns)
	var beside, below [][]float32
	for offset := range across.hi - across.lo + 1 {
		beside = append(beside, padded[offset:])
	}
	for y := down.lo; y < rows+down.hi; y++ {
		below = append(below, plane[min(max(y, 0), rows-1)*columns:])
	}
	return func(dst []float32, z int) {
		row, next := padded[-across.lo:][:columns], 0
		for y := range rows {
			for ; next <= min(y+down.hi, rows-1); next++ { // just in time, so that it is still in the cache
				v.Line(row, (z*rows+next)*columns, 1)
				for i := range -across.lo {
					padded[i] = row[0]
				}
				for i := range across.hi {
					padded[len(padded)-1-i] = row[columns-1]
				}
				across.apply(plane[next*columns:][:columns], beside, 0)
			}
			down.apply(dst[y*columns:][:columns], below[y:], 0)
		}
	}
}

// rounded returns a copy into whole numbers, which stops at the ends of their range.
func rounded[T uint8 | int16 | uint16](lowest, highest int32) func(dst []T, src []float32) {
	return func(dst []T, src []float32) { round(dst, src, lowest, highest) }
}

// round stands alone, so that all it needs stays in registers.
//
//go:noinline
func round[T uint8 | int16 | uint16](dst []T, src []float32, lowest, highest int32) {
	up := 0.5 - float32(lowest)
	for i, value := range src[:len(dst)] {
		dst[i] = T(min(max(int32(value+up), 0)+lowest, highest))
	}
}
