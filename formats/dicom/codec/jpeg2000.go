package codec

/*
#cgo pkg-config: libopenjp2
#cgo windows CFLAGS: -DOPJ_STATIC
#include <string.h>
#include <openjpeg.h>

// This keeps to C17, as Debian's MinGW builds it for Windows.

// OpenJPEG reads only through callbacks.
typedef struct { const char *bytes; size_t size, at; } memory;

static OPJ_SIZE_T read_memory(void *dst, OPJ_SIZE_T n, void *user) {
	memory *m = user;
	if (m->at == m->size) return (OPJ_SIZE_T)-1;
	if (n > m->size - m->at) n = m->size - m->at;
	memcpy(dst, m->bytes + m->at, n);
	m->at += n;
	return n;
}

static OPJ_BOOL seek_memory(OPJ_OFF_T to, void *user) {
	memory *m = user;
	if (to < 0 || (size_t)to > m->size) return OPJ_FALSE;
	m->at = to;
	return OPJ_TRUE;
}

static OPJ_OFF_T skip_memory(OPJ_OFF_T n, void *user) {
	return seek_memory(((memory *)user)->at + n, user) ? n : -1;
}

// decode gives NULL for a damaged stream, and an image without data for one of another size.
static opj_image_t *decode(const void *bytes, size_t size, OPJ_CODEC_FORMAT format, OPJ_UINT32 columns, OPJ_UINT32 rows) {
	memory m = {bytes, size, 0};
	opj_stream_t *stream = opj_stream_create(1 << 16, OPJ_TRUE);
	opj_stream_set_user_data(stream, &m, NULL);
	opj_stream_set_user_data_length(stream, size);
	opj_stream_set_read_function(stream, read_memory);
	opj_stream_set_seek_function(stream, seek_memory);
	opj_stream_set_skip_function(stream, skip_memory);
	opj_dparameters_t parameters;
	opj_set_default_decoder_parameters(&parameters);
	opj_codec_t *codec = opj_create_decompress(format);
	opj_image_t *image = NULL;
	OPJ_BOOL ok = opj_setup_decoder(codec, &parameters) && opj_read_header(stream, codec, &image);
	if (ok && image->numcomps == 1 && image->comps->w == columns && image->comps->h == rows) {
		ok = opj_decode(codec, stream, image) && image->comps->data;
	}
	opj_destroy_codec(codec);
	opj_stream_destroy(stream);
	if (ok) return image;
	opj_image_destroy(image);
	return NULL;
}
*/
import "C"

import (
	"bytes"
	"unsafe"
)

const codestreamStart, jp2Start = "\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "

// decode2000 reads JPEG 2000 and its high-throughput form.
func decode2000(dst Frame, stream []byte) error {
	format := C.OPJ_CODEC_FORMAT(C.OPJ_CODEC_J2K)
	if bytes.HasPrefix(stream, []byte(jp2Start)) { // against the standard, but not rare
		format = C.OPJ_CODEC_JP2
	}
	image := C.decode(unsafe.Pointer(unsafe.SliceData(stream)), C.size_t(len(stream)), format, C.OPJ_UINT32(dst.Columns), C.OPJ_UINT32(dst.Rows))
	if image == nil {
		return errDamaged
	}
	defer C.opj_image_destroy(image)
	if err := dst.fits(int(image.comps.w), int(image.comps.h), int(image.numcomps)); err != nil {
		return err
	}
	for i, value := range unsafe.Slice(image.comps.data, len(dst.Pixels)) {
		dst.Pixels[i] = uint16(value)
	}
	return nil
}
