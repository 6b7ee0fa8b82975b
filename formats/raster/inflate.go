package raster

// #cgo pkg-config: libdeflate
// #include <libdeflate.h>
import "C"

import "unsafe"

// inflate unpacks streams that follow each other, and returns how many bytes passed their checksums.
// libdeflate is three times as fast as any Go library, and inflating is most of reading a .nii.gz.
func inflate(dst, packed []byte, packing Packing) (total int) {
	unpacker := C.libdeflate_alloc_decompressor()
	defer C.libdeflate_free_decompressor(unpacker)
	for len(packed) > 0 && total < len(dst) {
		var read, made C.size_t
		var result C.enum_libdeflate_result
		in, out, room := unsafe.Pointer(&packed[0]), unsafe.Pointer(&dst[total]), C.size_t(len(dst)-total)
		if packing == Gzip {
			result = C.libdeflate_gzip_decompress_ex(unpacker, in, C.size_t(len(packed)), out, room, &read, &made)
		} else {
			result = C.libdeflate_zlib_decompress_ex(unpacker, in, C.size_t(len(packed)), out, room, &read, &made)
		}
		if result != C.LIBDEFLATE_SUCCESS {
			break
		}
		packed, total = packed[read:], total+int(made)
	}
	return total
}
