// Package codec decodes the compressed frames of DICOM files that have one sample for each pixel.
package codec

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"strings"
)

// Frame is where a decoder puts its pixels. It gives their low 16 bits, and leaves their sign alone.
type Frame struct {
	Columns, Rows int
	Pixels        []uint16
}

// Codec is one way to compress a frame.
type Codec struct {
	Decode func(dst Frame, stream []byte) error
	Lossy  bool     // whether it always is
	starts []string // what a frame can begin with; nothing if each fragment is a frame
}

// Starts reports whether a fragment begins a frame.
func (c *Codec) Starts(fragment []byte) bool {
	for _, start := range c.starts {
		if bytes.HasPrefix(fragment, []byte(start)) {
			return true
		}
	}
	return c.starts == nil
}

var errDamaged = errors.New("its compressed pixels are cut short or damaged")

// For returns the codec of a transfer syntax.
func For(syntax string) (*Codec, error) {
	jpegStart := []string{"\xff\xd8\xff"}
	switch strings.TrimPrefix(syntax, "1.2.840.10008.1.2.") {
	case "5":
		return &Codec{Decode: decodeRLE}, nil
	case "4.50":
		return &Codec{decodeBaseline, true, jpegStart}, nil
	case "4.51":
		return nil, errors.New("is in lossy 12-bit JPEG, which Bilat does not read; export it without loss")
	case "4.57", "4.70":
		return &Codec{decodeLossless, false, jpegStart}, nil
	case "4.80", "4.81":
		return &Codec{decodeLS, false, jpegStart}, nil
	case "4.90", "4.91", "4.201", "4.202", "4.203":
		return &Codec{decode2000, false, []string{codestreamStart, jp2Start}}, nil
	}
	return nil, fmt.Errorf("has the transfer syntax %.40q, which Bilat does not read; export it uncompressed", syntax)
}

// fits checks the size in a stream against the size in the DICOM header.
func (f Frame) fits(columns, rows, samples int) error {
	if columns != f.Columns || rows != f.Rows || samples != 1 {
		return fmt.Errorf("its compressed image is %d x %d x %d, and its header says %d x %d x 1", columns, rows, samples, f.Columns, f.Rows)
	}
	return nil
}

// Widen sets the pixels from bytes.
func (f Frame) Widen(pixels []byte) {
	for i := range f.Pixels {
		f.Pixels[i] = uint16(pixels[i])
	}
}

func decodeBaseline(dst Frame, stream []byte) error {
	config, err := jpeg.DecodeConfig(bytes.NewReader(stream))
	if err != nil {
		return errDamaged
	}
	if err := dst.fits(config.Width, config.Height, 1); err != nil {
		return err
	}
	decoded, _ := jpeg.Decode(bytes.NewReader(stream)) // an error leaves no image
	grey, ok := decoded.(*image.Gray)
	if !ok {
		return errDamaged
	}
	for y := range dst.Rows {
		Frame{Pixels: dst.Pixels[y*dst.Columns:][:dst.Columns]}.Widen(grey.Pix[y*grey.Stride:])
	}
	return nil
}
