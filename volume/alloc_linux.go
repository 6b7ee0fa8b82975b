package volume

import "syscall"

// Make returns n zeros for use as voxels. It asks for huge pages: faulting a volume in 4 KB at
// a time takes longer than reading it from the file cache.
func Make[T Scalar](n int) []T {
	const hugePage = 2 << 20
	data := make([]T, n)
	if memory := Bytes(data); len(memory) >= 2*hugePage { // allocations this large start on a page
		_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only advice; small pages work too
	}
	return data
}
