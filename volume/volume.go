package volume

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"

	"bilat/internal/parallel"
)

// Scalar is a type that voxels are stored in.
type Scalar interface {
	uint8 | int16 | uint16 | float32
}

// Volume is an image in its stored type. A voxel's value is stored * Slope + Intercept.
type Volume struct {
	Grid
	Slope, Intercept float64
	voxels           store
}

// store lets Volume hide its element type while the loops over it stay specialised.
type store interface {
	at(offset int) float32
	read(dst []float32, offset, stride int, slope, intercept float32)
	readLess(other store, dst []float32, offset int, slope float32) bool
	accumulate(dst []float32, offset int, weight float32)
	sum(offset, n int) float64
	gather(size Voxel, first int, strides [3]int) store
	flip(size Voxel, reverse [3]bool)
	slice() any
	bytes() []byte
}

// New wraps data, which must hold one element per voxel, without copying it.
func New[T Scalar](grid Grid, data []T) *Volume {
	if len(data) != grid.Len() {
		panic("volume: data does not fill the grid")
	}
	return &Volume{Grid: grid, Slope: 1, voxels: scalars[T](data)}
}

// Bytes returns the memory of data, so that files are read and written without a copy.
// It is little endian on every platform that Bilat builds for.
func Bytes[T any](data []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(element)))
}

// BytesOf returns the memory of a volume's stored voxels.
func BytesOf(v *Volume) []byte { return v.voxels.bytes() }

// Stored returns the voxels as a slice of their Scalar type.
func (v *Volume) Stored() any { return v.voxels.slice() }

// Integral reports whether every value is a whole number by its type and scaling.
func (v *Volume) Integral() bool {
	_, float := v.voxels.(scalars[float32])
	return !float && v.Slope == math.Trunc(v.Slope) && v.Intercept == math.Trunc(v.Intercept)
}

// LowerBound returns a value that no voxel is below, judging by type and scaling alone.
func (v *Volume) LowerBound() float32 {
	switch v.voxels.(type) {
	case scalars[uint8], scalars[uint16]:
		if v.Slope > 0 {
			return float32(v.Intercept)
		}
	}
	return -math.MaxFloat32
}

// At returns the value of a voxel inside the grid.
func (v *Volume) At(voxel Voxel) float32 {
	return v.voxels.at(v.Offset(voxel))*float32(v.Slope) + float32(v.Intercept)
}

// Line fills dst with the values from offset on, stride apart in storage.
func (v *Volume) Line(dst []float32, offset, stride int) {
	v.voxels.read(dst, offset, stride, float32(v.Slope), float32(v.Intercept))
}

// Some returns about so many values from all over the volume, or all of a small one.
func (v *Volume) Some(count int) []float32 {
	stride := v.Len()/count | 1
	values := make([]float32, v.Len()/stride)
	v.Line(values, 0, stride)
	return values
}

// LineLess is Line of the volume less another on the same grid.
func (v *Volume) LineLess(other *Volume, dst []float32, offset, stride int) {
	alike := v.Slope == other.Slope && v.Intercept == other.Intercept
	if alike && stride == 1 && v.voxels.readLess(other.voxels, dst, offset, float32(v.Slope)) {
		return
	}
	less := make([]float32, len(dst))
	v.Line(dst, offset, stride)
	other.Line(less, offset, stride)
	for i, value := range less {
		dst[i] -= value
	}
}

// Sum returns the sum of all values.
func (v *Volume) Sum() float64 {
	sums, area := make([]float64, v.Size[2]), v.Size[0]*v.Size[1]
	parallel.Ranges(len(sums), func(lo, hi int) {
		for z := lo; z < hi; z++ {
			sums[z] = v.voxels.sum(z*area, area)
		}
	})
	return floats.Sum(sums)*v.Slope + v.Intercept*float64(v.Len())
}

// Field returns a copy of the values.
func (v *Volume) Field() *Field {
	f := NewField(v.Grid)
	parallel.Ranges(len(f.Data), func(lo, hi int) { v.Line(f.Data[lo:hi], lo, 1) })
	return f
}

type scalars[T Scalar] []T

func (s scalars[T]) at(offset int) float32 { return float32(s[offset]) }

func (s scalars[T]) slice() any { return []T(s) }

func (s scalars[T]) bytes() []byte { return Bytes(s) }

func (s scalars[T]) read(dst []float32, offset, stride int, slope, intercept float32) {
	if stride == 1 { // without a check of the bounds for each voxel
		for i, value := range s[offset:][:len(dst)] {
			dst[i] = float32(value)*slope + intercept
		}
		return
	}
	for i := range dst {
		dst[i] = float32(s[offset])*slope + intercept
		offset += stride
	}
}

// readLess reports whether the other has the same type, and reads nothing if not.
func (s scalars[T]) readLess(other store, dst []float32, offset int, slope float32) bool {
	less, ok := other.(scalars[T])
	if ok {
		s, less = s[offset:][:len(dst)], less[offset:][:len(dst)]
		for i := range dst {
			dst[i] = (float32(s[i]) - float32(less[i])) * slope
		}
	}
	return ok
}

func (s scalars[T]) accumulate(dst []float32, offset int, weight float32) {
	src := s[offset:][:len(dst)]
	if plain, ok := any(&src).(*scalars[float32]); ok { // gonum has vector instructions for these
		gonum.Implementation{}.Saxpy(len(dst), weight, *plain, 1, dst, 1)
		return
	}
	i := 0
	for ; i+4 <= len(dst); i += 4 { // unrolled: most of resampling is spent here
		d, v := (*[4]float32)(dst[i:]), (*[4]T)(src[i:])
		d[0] += weight * float32(v[0])
		d[1] += weight * float32(v[1])
		d[2] += weight * float32(v[2])
		d[3] += weight * float32(v[3])
	}
	for ; i < len(dst); i++ {
		dst[i] += weight * float32(src[i])
	}
}

func (s scalars[T]) sum(offset, n int) float64 {
	var total float64
	for _, value := range s[offset:][:n] {
		total += float64(value)
	}
	return total
}

func (s scalars[T]) gather(size Voxel, first int, strides [3]int) store {
	out := scalars[T](Make[T](len(s)))
	parallel.Ranges(size[1], func(lo, hi int) {
		for y := lo; y < hi; y++ {
			for z := range size[2] {
				from := first + y*strides[1] + z*strides[2]
				row := out[(z*size[1]+y)*size[0]:][:size[0]]
				for x := range row {
					row[x] = s[from]
					from += strides[0]
				}
			}
		}
	})
	return out
}
