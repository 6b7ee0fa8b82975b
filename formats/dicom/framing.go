package dicom

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/suyashkumar/dicom/pkg/tag"
	"github.com/suyashkumar/dicom/pkg/uid"

	"bilat/formats/source"
)

var errNotDICOM = errors.New("it is not a DICOM file")

const (
	preambleBytes   = 128
	undefinedLength = 0xFFFFFFFF
	itemGroup       = 0xFFFE
	itemElement     = 0xE000
	maxNesting      = 32
	maxValueBytes   = 1 << 10 // no value that Bilat reads is longer
	maxHeaderBytes  = 1 << 30 // an enhanced file has some 4 KB for each frame
)

// framing walks a file's elements. Unlike the library's parser, it trusts no length or nesting, and
// allocates nothing for what it passes over.
type framing struct {
	*source.Reader
	syntax   string
	order    binary.ByteOrder
	implicit bool
}

// element is the head of a data element. Its value starts at the framing's position.
type element struct {
	tag    tag.Tag
	vr     string
	length uint32
}

func (e element) isItem() bool      { return e.tag.Group == itemGroup && e.tag.Element == itemElement }
func (e element) isDelimiter() bool { return e.tag.Group == itemGroup && e.tag.Element != itemElement }

// openFraming reads the file's meta information, and stops at the first element of the data set.
func openFraming(r *source.Reader) (*framing, error) {
	f := &framing{Reader: r, order: binary.LittleEndian}
	start, _ := r.Peek(preambleBytes + 4) // a shorter file gives what it has
	switch {
	case len(start) > preambleBytes && string(start[preambleBytes:]) == "DICM":
		_ = r.Skip(preambleBytes + 4) // they are in the buffer
	case string(start[:min(len(start), 4)]) == "DICM":
		_ = r.Skip(4)
	case len(start) < 8 || !f.startsBare(start):
		return nil, errNotDICOM
	}
	for {
		head, err := r.Peek(2)
		if err != nil {
			return nil, err
		} else if binary.LittleEndian.Uint16(head) != tag.MetadataGroup {
			return f, f.enterDataSet()
		}
		e, err := f.next(false)
		if err != nil {
			return nil, err
		}
		if e.tag == tag.TransferSyntaxUID {
			f.syntax = strings.Trim(string(f.value(e)), "\x00 ")
		}
		if err := f.skip(e, false, 0); err != nil {
			return nil, err
		}
	}
}

// startsBare reports whether a file without a preamble starts with an early tag of the first groups.
func (f *framing) startsBare(start []byte) bool {
	if start[0] == 0 && start[1] == 8 && start[2] == 0 && isCapital(start[4]) && isCapital(start[5]) {
		f.syntax = uid.ExplicitVRBigEndian
		return true
	}
	return (start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0
}

func (f *framing) enterDataSet() error {
	switch f.syntax {
	case uid.ExplicitVRBigEndian:
		f.order = binary.BigEndian
	case uid.DeflatedExplicitVRLittleEndian:
		if err := f.Unpack(func(packed io.Reader) (io.Reader, error) { return flate.NewReader(packed), nil }); err != nil {
			return err
		}
	}
	head, err := f.Peek(6)
	// Files misstate this more often than an implicit length spells two capitals.
	f.implicit = err == nil && (!isCapital(head[4]) || !isCapital(head[5]))
	return err
}

func isCapital(b byte) bool { return b >= 'A' && b <= 'Z' }

func (f *framing) next(implicit bool) (element, error) {
	head, err := f.Peek(8)
	if err != nil {
		return element{}, err
	}
	e := element{tag: tag.Tag{Group: f.order.Uint16(head), Element: f.order.Uint16(head[2:])}}
	if implicit || e.tag.Group == itemGroup {
		e.length = f.order.Uint32(head[4:])
		return e, f.Skip(8)
	}
	switch e.vr = string(head[4:6]); e.vr {
	case "OB", "OD", "OF", "OL", "OV", "OW", "SQ", "SV", "UC", "UN", "UR", "UT", "UV":
		if head, err = f.Peek(12); err != nil {
			return element{}, err
		}
		e.length = f.order.Uint32(head[8:])
		return e, f.Skip(12)
	}
	e.length = uint32(f.order.Uint16(head[6:]))
	return e, f.Skip(8)
}

// value returns a short value, which is valid until the next call, or nil for one that is too long.
func (f *framing) value(e element) []byte {
	if e.length > maxValueBytes {
		return nil
	}
	value, _ := f.Peek(int(e.length)) // skip reports what is wrong
	return value
}

// isSequence tells a sequence by its first item, where its element does not say what it is.
func (f *framing) isSequence(e element) bool {
	if e.vr != "" && e.vr != "UN" || e.length < 8 {
		return e.vr == "SQ"
	}
	head, _ := f.Peek(4) // walking on reports what is wrong
	return string(head) == "\xfe\xff\x00\xe0"
}

// visitor deals with an element, and moves past its value.
type visitor func(e element, implicit bool, depth int) error

// walk visits the items of a sequence, or the elements of an item.
func (f *framing) walk(parent element, implicit bool, depth int, visit visitor) error {
	end := f.Position() + int64(parent.length)
	implicit = implicit || parent.vr == "UN"
	for parent.length == undefinedLength || f.Position() < end {
		e, err := f.next(implicit)
		switch {
		case err != nil:
			return err
		case depth > maxNesting || f.Position() > maxHeaderBytes:
			return source.ErrCutShort
		case e.isDelimiter() && parent.length == undefinedLength:
			return nil
		}
		if err := visit(e, implicit, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// skip is the visitor that passes over an element and everything in it.
func (f *framing) skip(e element, implicit bool, depth int) error {
	if e.length != undefinedLength {
		return f.Skip(int64(e.length))
	}
	return f.walk(e, implicit, depth, f.skip)
}
