package codec

/*
#cgo pkg-config: charls
#cgo windows CFLAGS: -DCHARLS_STATIC
#cgo windows LDFLAGS: -static -lcharls -lstdc++
#include <charls/charls.h>
*/
import "C"

import (
	"runtime"
	"unsafe"

	"bilat/volume"
)

func decodeLS(dst Frame, stream []byte) error {
	if len(stream) == 0 {
		return errDamaged
	}
	decoder := C.charls_jpegls_decoder_create()
	defer C.charls_jpegls_decoder_destroy(decoder)
	var pinned runtime.Pinner // the decoder holds on to the stream between calls
	defer pinned.Unpin()
	pinned.Pin(&stream[0])
	var info C.charls_frame_info
	if C.charls_jpegls_decoder_set_source_buffer(decoder, unsafe.Pointer(&stream[0]), C.size_t(len(stream))) != 0 ||
		C.charls_jpegls_decoder_read_header(decoder) != 0 || C.charls_jpegls_decoder_get_frame_info(decoder, &info) != 0 {
		return errDamaged
	}
	if err := dst.fits(int(info.width), int(info.height), int(info.component_count)); err != nil {
		return err
	}
	out := volume.Bytes(dst.Pixels)
	if info.bits_per_sample <= 8 {
		out = make([]byte, len(dst.Pixels))
		defer dst.Widen(out)
	}
	if C.charls_jpegls_decoder_decode_to_buffer(decoder, unsafe.Pointer(&out[0]), C.size_t(len(out)), 0) != 0 {
		return errDamaged
	}
	return nil
}
