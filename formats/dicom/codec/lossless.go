package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// The markers of ITU-T T.81 that a lossless image has.
const (
	startOfFrame, huffmanTables = 0xC3, 0xC4
	firstRestart, lastRestart   = 0xD0, 0xD7
	startOfScan, restartLength  = 0xDA, 0xDD
)

// scan is the parameters of a lossless JPEG image (T.81, annex H).
type scan struct {
	precision, predictor, shift int
	interval                    int // pixels between restarts; 0 for none
	tables                      [4][]byte
	table                       *huffman
}

func decodeLossless(dst Frame, stream []byte) error {
	var s scan
	stream, err := s.readHeaders(dst, stream)
	if err != nil {
		return err
	}
	if s.interval == 0 {
		s.interval = len(dst.Pixels)
	} else if s.interval%dst.Columns != 0 {
		return errDamaged
	}
	coded := make([]byte, 0, len(stream)+lookAhead)
	for rest := dst.Pixels; len(rest) > 0; {
		part := rest[:min(s.interval, len(rest))]
		if coded, stream = unstuff(coded[:0], stream); !s.table.differences(part, coded) {
			return errDamaged
		}
		s.predict(part, dst.Columns)
		rest = rest[len(part):]
	}
	for i := 0; s.shift > 0 && i < len(dst.Pixels); i++ {
		dst.Pixels[i] <<= s.shift
	}
	return nil
}

// readHeaders returns what follows the scan's header.
func (s *scan) readHeaders(dst Frame, stream []byte) ([]byte, error) {
	stream, ok := bytes.CutPrefix(stream, []byte{0xFF, 0xD8})
	for ok && len(stream) >= 4 && stream[0] == 0xFF {
		marker, length := stream[1], int(binary.BigEndian.Uint16(stream[2:]))
		if marker == 0xFF { // padding
			stream = stream[1:]
			continue
		} else if length < 2 || 2+length > len(stream) {
			break
		}
		body := stream[4 : 2+length]
		switch stream = stream[2+length:]; {
		case marker == startOfFrame && len(body) >= 6:
			s.precision = int(body[0])
			if err := dst.fits(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])), int(body[5])); err != nil {
				return nil, err
			}
		case marker == huffmanTables:
			ok = s.readTables(body)
		case marker == restartLength && len(body) == 2:
			s.interval = int(binary.BigEndian.Uint16(body))
		case marker == startOfScan && len(body) == 6:
			if s.precision == 0 {
				return nil, errors.New("its pixels are not lossless JPEG, as its header says")
			}
			s.table, s.predictor, s.shift = newHuffman(s.tables[body[2]>>4&3]), int(body[3]), int(body[5]&15)
			if ok = s.table != nil && s.predictor >= 1 && s.predictor <= 7 && s.shift < s.precision && s.precision <= 16; ok {
				return stream, nil
			}
		}
	}
	return nil, errDamaged
}

func (s *scan) readTables(body []byte) bool {
	for len(body) > maxCodeBits {
		length := 1 + maxCodeBits
		for _, count := range body[1:length] {
			length += int(count)
		}
		if length > len(body) {
			return false
		}
		s.tables[body[0]&3], body = body[1:length], body[length:]
	}
	return true
}

// unstuff appends the coded bytes up to the next marker. It returns what follows, if that is a restart.
func unstuff(coded, stream []byte) (_, rest []byte) {
	for {
		i := bytes.IndexByte(stream, 0xFF)
		if i < 0 || i+1 == len(stream) {
			return append(coded, stream...), nil
		}
		switch next := stream[i+1]; {
		case next == 0:
			coded, stream = append(coded, stream[:i+1]...), stream[i+2:]
		case next == 0xFF:
			coded, stream = append(coded, stream[:i]...), stream[i+1:]
		case next >= firstRestart && next <= lastRestart:
			return append(coded, stream[:i]...), stream[i+2:]
		default:
			return append(coded, stream[:i]...), nil
		}
	}
}

// predict turns whole rows of differences into pixels. Sums wrap at 16 bits, as the standard has it.
func (s *scan) predict(pixels []uint16, columns int) {
	pixels[0] += 1 << (s.precision - s.shift - 1)
	for start := 0; start < len(pixels); start += columns {
		row := pixels[start:][:columns]
		if start > 0 {
			row[0] += pixels[start-columns]
		}
		if start == 0 || s.predictor == 1 {
			var left uint16
			for x, difference := range row {
				left += difference
				row[x] = left
			}
			continue
		}
		above := pixels[start-columns:][:columns]
		for x := 1; x < columns; x++ {
			a, b, c := int(row[x-1]), int(above[x]), int(above[x-1])
			row[x] += uint16([...]int{2: b, c, a + b - c, a + (b-c)>>1, b + (a-c)>>1, (a + b) >> 1}[s.predictor])
		}
	}
}
