package codec

import "encoding/binary"

// decodeRLE follows DICOM PS3.5, annex G: a table of offsets, then each byte of the pixels, the highest
// first, as a segment of PackBits.
func decodeRLE(dst Frame, stream []byte) error {
	const tableBytes = 64
	if len(stream) < tableBytes {
		return errDamaged
	}
	entry := func(i int) int { return int(binary.LittleEndian.Uint32(stream[4*i:])) }
	segments := entry(0)
	if segments != 1 && segments != 2 {
		return errDamaged
	}
	clear(dst.Pixels)
	for i := 1; i <= segments; i++ {
		start, end := entry(i), len(stream)
		if i < segments {
			end = entry(i + 1)
		}
		if start < tableBytes || start > end || end > len(stream) || !shiftIn(dst.Pixels, stream[start:end]) {
			return errDamaged
		}
	}
	return nil
}

// shiftIn gives each pixel the segment's next byte as its lowest, and reports whether there were enough.
func shiftIn(pixels []uint16, segment []byte) bool {
	for len(pixels) > 0 && len(segment) > 1 {
		var run []uint16
		switch code := int(int8(segment[0])); {
		case code >= 0:
			run = pixels[:min(code+1, len(pixels), len(segment)-1)]
			for i, value := range segment[1:][:len(run)] {
				run[i] = run[i]<<8 | uint16(value)
			}
			segment = segment[1+len(run):]
		case code > -128:
			run = pixels[:min(1-code, len(pixels))]
			for i := range run {
				run[i] = run[i]<<8 | uint16(segment[1])
			}
			segment = segment[2:]
		default:
			segment = segment[1:]
		}
		pixels = pixels[len(run):]
	}
	return len(pixels) == 0
}
