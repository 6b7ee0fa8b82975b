package raster

import (
	"slices"
	"unsafe"

	"bilat/volume"
)

// Type is the kind of number that a file stores. The zero Type is none that Bilat reads.
type Type int

// The types.
const (
	Uint8 Type = 1 + iota
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float32
	Float64
)

func (t Type) bytes() int { return [...]int{0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8}[t] }

// volume takes little-endian bytes that are aligned for the type. It keeps them where it can.
func (t Type) volume(grid volume.Grid, raw []byte) *volume.Volume {
	return [...]func(volume.Grid, []byte) *volume.Volume{
		Uint8: asStored[uint8], Uint16: asStored[uint16], Int16: asStored[int16], Float32: asStored[float32],
		Int8: asFloats[int8], Uint32: asFloats[uint32], Int32: asFloats[int32],
		Uint64: asFloats[uint64], Int64: asFloats[int64], Float64: asFloats[float64],
	}[t](grid, raw)
}

func view[T any](raw []byte, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(&raw[0])), n) }

func asStored[T volume.Scalar](grid volume.Grid, raw []byte) *volume.Volume {
	return volume.New(grid, view[T](raw, grid.Len()))
}

func asFloats[T int8 | int32 | uint32 | int64 | uint64 | float64](grid volume.Grid, raw []byte) *volume.Volume {
	values := view[T](raw, grid.Len())
	return volume.NewField(grid).Fill(func(i int) float32 { return float32(values[i]) }).Volume()
}

func swapBytes(raw []byte, width int) {
	for number := range slices.Chunk(raw, width) {
		slices.Reverse(number)
	}
}

// deinterleave turns each voxel's frames into each frame's voxels.
func deinterleave(raw []byte, width, frames int) []byte {
	out, each := volume.Make[uint8](len(raw)), len(raw)/frames
	for i := range len(raw) / width {
		copy(out[i%frames*each+i/frames*width:][:width], raw[i*width:])
	}
	return out
}

func zeroNotFinite(v *volume.Volume) (count int) {
	values, _ := v.Stored().([]float32)
	for i, value := range values {
		if value-value != 0 {
			values[i] = 0
			count++
		}
	}
	return count
}
