package volume

import (
	"math"

	"bilat/internal/parallel"
)

// Resample returns the volume on another grid, whose axes must be parallel to the volume's.
// They may run the other way.
func (v *Volume) Resample(onto Grid, kernel Kernel) *Field {
	out := NewField(onto)
	v.resample(onto, [3]Kernel{kernel, kernel, kernel}, out.slice, nil)
	return out
}

// ResampleSlices is Resample for results that need not be kept. It calls use, concurrently, with
// each new slice, which is valid during the call.
func (v *Volume) ResampleSlices(onto Grid, kernel Kernel, use func(z int, slice []float32)) {
	v.resample(onto, [3]Kernel{kernel, kernel, kernel}, nil, use)
}

// Blur returns the field smoothed by a Gaussian of the given deviation.
func (f *Field) Blur(sigmaMM float64) *Field {
	out, spacing := NewField(f.Grid), f.Spacing()
	kernels := [3]Kernel{gaussian(sigmaMM / spacing[0]), gaussian(sigmaMM / spacing[1]), gaussian(sigmaMM / spacing[2])}
	f.Volume().resample(f.Grid, kernels, out.slice, nil)
	return out
}

func (f *Field) slice(z int) []float32 {
	n := f.Size[0] * f.Size[1]
	return f.Data[z*n:][:n]
}

// resample filters across slices, then rows, then columns. New slices go where target says or,
// without one, to use.
func (v *Volume) resample(onto Grid, kernels [3]Kernel, target func(z int) []float32, use func(int, []float32)) {
	var plans [3]axisPlan
	first, far := v.ToIndex(onto.Origin).Array(), v.ToIndex(onto.ToPatient(Index{1, 1, 1})).Array()
	for axis := range plans {
		plans[axis] = planAxis(kernels[axis], first[axis], far[axis]-first[axis], onto.Size[axis], v.Size[axis])
	}
	px, py, pz := plans[0], plans[1], plans[2]
	width, columns := px.hi-px.lo, onto.Size[0]
	parallel.Ranges(onto.Size[2], func(lo, hi int) {
		plane := make(scalars[float32], width*(py.hi-py.lo))
		row := make([]float32, width)
		var out []float32
		if target == nil {
			out = make([]float32, columns*onto.Size[1])
		}
		for z := lo; z < hi; z++ {
			if target != nil {
				out = target(z)
			}
			for y := py.lo; y < py.hi; y++ {
				dst := plane[(y-py.lo)*width:][:width]
				fill(dst, float32(v.Intercept)*pz.total(z))
				for _, t := range pz.at(z) {
					if t.weight != 0 {
						v.voxels.accumulate(dst, v.Offset(Voxel{px.lo, y, pz.lo + int(t.index)}), t.weight*float32(v.Slope))
					}
				}
			}
			for y := range onto.Size[1] {
				clear(row)
				for _, t := range py.at(y) {
					if t.weight != 0 {
						plane.accumulate(row, int(t.index)*width, t.weight)
					}
				}
				px.apply(out[y*columns:][:columns], row)
			}
			if use != nil {
				use(z, out)
			}
		}
	})
}

func fill(dst []float32, value float32) {
	if value == 0 {
		clear(dst)
		return
	}
	for i := range dst {
		dst[i] = value
	}
}

type tap struct {
	index  int32 // counted from the plan's lo
	weight float32
}

// axisPlan holds the same, even number of taps for each new voxel along one axis.
type axisPlan struct {
	taps   []tap
	each   int
	lo, hi int // the old voxels that are used
}

func planAxis(kernel Kernel, first, step float64, count, n int) axisPlan {
	plan := axisPlan{each: 2, lo: n - 1, hi: 1}
	lists := make([][]tap, count)
	for i := range lists {
		kernel(first+float64(i)*step, step, n, func(index int, weight float64) {
			if math.Abs(weight) > roundoff {
				index = min(max(index, 0), n-1)
				plan.lo, plan.hi = min(plan.lo, index), max(plan.hi, index+1)
				lists[i] = append(lists[i], tap{int32(index), float32(weight)})
			}
		})
		plan.each = max(plan.each, (len(lists[i])+1)/2*2)
	}
	plan.hi = max(plan.hi, plan.lo+1)
	plan.taps = make([]tap, count*plan.each)
	for i, list := range lists {
		for k, t := range list {
			plan.at(i)[k] = tap{t.index - int32(plan.lo), t.weight}
		}
	}
	return plan
}

func (p axisPlan) at(i int) []tap { return p.taps[i*p.each:][:p.each] }

func (p axisPlan) total(i int) (sum float32) {
	for _, t := range p.at(i) {
		sum += t.weight
	}
	return sum
}

func (p axisPlan) apply(dst, src []float32) {
	if p.each == 2 {
		for i := range dst {
			t := (*[2]tap)(p.taps[2*i:])
			dst[i] = src[t[0].index]*t[0].weight + src[t[1].index]*t[1].weight
		}
		return
	}
	if p.each == 4 {
		for i := range dst {
			t := (*[4]tap)(p.taps[4*i:])
			dst[i] = (src[t[0].index]*t[0].weight + src[t[1].index]*t[1].weight) + (src[t[2].index]*t[2].weight + src[t[3].index]*t[3].weight)
		}
		return
	}
	taps := p.taps
	for i := range dst {
		var even, odd float32
		for k := 0; k < p.each; k += 2 {
			t := (*[2]tap)(taps[k:])
			even, odd = even+src[t[0].index]*t[0].weight, odd+src[t[1].index]*t[1].weight
		}
		dst[i], taps = even+odd, taps[p.each:]
	}
}
