package codec

import "encoding/binary"

const (
	maxCodeBits = 16
	quickBits   = 11 // nearly every difference in an MR image takes no more, with its code
	lookAhead   = 16 // bytes of room that coded data needs after its end
)

// huffman decodes the differences of lossless JPEG. Each is a code for its size in bits, then those bits.
type huffman struct {
	quick [1 << quickBits]struct {
		bits       uint16 // 0 if it takes more than quickBits
		difference uint16
	}
	limit [maxCodeBits + 1]uint32 // by length: the lowest 16 bits that begin with a longer code
	first [maxCodeBits + 1]int    // by length: what to add to a code for its place in sizes
	sizes []byte
}

// newHuffman takes the count of codes of each length, then their sizes. It gives nil for a faulty table.
func newHuffman(table []byte) *huffman {
	if table == nil {
		return nil
	}
	h := &huffman{sizes: table[maxCodeBits:]}
	var code, place int
	for length := 1; length <= maxCodeBits; length++ {
		count := int(table[length-1])
		h.first[length], code, place = place-code, code+count, place+count
		if code > 1<<length {
			return nil
		}
		h.limit[length], code = uint32(code)<<(maxCodeBits-length), 2*code
	}
	for i := range h.quick {
		if difference, bits := h.next(uint64(i) << (64 - quickBits)); bits <= quickBits {
			h.quick[i].bits, h.quick[i].difference = uint16(bits), difference
		}
	}
	return h
}

// next decodes the difference in the highest bits of window. It takes 0 bits if there is none.
func (h *huffman) next(window uint64) (difference uint16, bits uint) {
	for length := uint(1); length <= maxCodeBits; length++ {
		if uint32(window>>(64-maxCodeBits)) >= h.limit[length] {
			continue
		}
		size := uint(h.sizes[h.first[length]+int(window>>(64-length))])
		switch value := uint16(window << length >> (64 - size)); {
		case size > 16:
			return 0, 0
		case size == 16: // the one value of this size needs no bits
			return 1 << 15, length
		case size > 0 && value < 1<<(size-1):
			return value + 1 - 1<<size, length + size
		default:
			return value, length + size
		}
	}
	return 0, 0
}

// differences fills dst, and reports whether coded held that many. Coded must have lookAhead to spare.
func (h *huffman) differences(dst []uint16, coded []byte) bool {
	end := uint(8 * len(coded))
	coded = coded[:len(coded)+lookAhead]
	var window uint64
	var position, loaded uint // in bits; the window holds those between them
	for i := range dst {
		if loaded-position < 2*maxCodeBits {
			if position > end {
				return false
			}
			window, loaded = binary.BigEndian.Uint64(coded[position/8:])<<(position%8), position&^7+64
		}
		entry := h.quick[window>>(64-quickBits)]
		difference, bits := entry.difference, uint(entry.bits)
		if bits == 0 {
			if difference, bits = h.next(window); bits == 0 {
				return false
			}
		}
		dst[i], window, position = difference, window<<(bits&63), position+bits
	}
	return position <= end
}
