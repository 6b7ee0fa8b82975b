package codec

import (
	"encoding/binary"
	"slices"
	"testing"
)

// lossless returns a stream of 3 x 2 pixels in 8 bits, worked out by hand from T.81. The codes for
// sizes 0, 1 and 2 are 00, 01 and 10, and each row is a restart interval.
func lossless() []byte {
	return slices.Concat(
		[]byte("\xff\xd8"),
		[]byte("\xff\xc3\x00\x0b\x08\x00\x02\x00\x03\x01\x01\x11\x00"),
		[]byte("\xff\xc4\x00\x16\x00\x00\x03"), make([]byte, 14), []byte{0, 1, 2},
		[]byte("\xff\xdd\x00\x04\x00\x03"),
		[]byte("\xff\xda\x00\x08\x01\x01\x00\x02\x00\x00"),
		[]byte{0b01_1_10_11_0, 0b0_1111111}, // +1, +3, 0
		[]byte("\xff\xd0"),
		[]byte{0b10_00_01_0_0, 0b0_1111111}, // -3, -1, 0
		[]byte("\xff\xd9"),
	)
}

func runs() []byte {
	table := make([]byte, 64)
	for i, value := range []uint32{2, 64, 66} {
		binary.LittleEndian.PutUint32(table[4*i:], value)
	}
	return append(table, 0xFB, 1, 0x80, 2, 7, 8, 9, 0xFE, 5)
}

func TestStreamsWorkedOutByHand(t *testing.T) {
	for name, c := range map[string]struct {
		decode func(Frame, []byte) error
		stream []byte
		spare  int // bytes at the end that hold no pixels
		want   []uint16
	}{
		"restarts": {decodeLossless, lossless(), 2, []uint16{129, 132, 132, 125, 124, 124}},
		"RLE":      {decodeRLE, runs(), 0, []uint16{263, 264, 265, 261, 261, 261}},
	} {
		frame := Frame{3, 2, make([]uint16, 6)}
		if err := c.decode(frame, c.stream); err != nil || !slices.Equal(frame.Pixels, c.want) {
			t.Errorf("%s: got %v, %v", name, frame.Pixels, err)
		}
		for length := range len(c.stream) - c.spare {
			if c.decode(frame, c.stream[:length]) == nil {
				t.Errorf("%s: its first %d bytes passed for a frame", name, length)
			}
		}
	}
}

// fuzz checks that a stream which decodes sets every pixel.
func fuzz(f *testing.F, decode func(Frame, []byte) error, seed []byte) {
	f.Add(seed, uint8(2), uint8(1))
	f.Fuzz(func(t *testing.T, stream []byte, columns, rows uint8) {
		a := Frame{Columns: 1 + int(columns), Rows: 1 + int(rows%16)}
		b := a
		a.Pixels, b.Pixels = make([]uint16, a.Columns*a.Rows), slices.Repeat([]uint16{0xABCD}, a.Columns*a.Rows)
		if decode(a, stream) == nil && (decode(b, stream) != nil || !slices.Equal(a.Pixels, b.Pixels)) {
			t.Error("what was in the frame before shows through")
		}
	})
}

func FuzzLossless(f *testing.F) { fuzz(f, decodeLossless, lossless()) }
func FuzzRLE(f *testing.F)      { fuzz(f, decodeRLE, runs()) }
