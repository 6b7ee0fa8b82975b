//go:build !linux

package volume

// Make returns n zeros for use as voxels.
func Make[T Scalar](n int) []T { return make([]T, n) }
