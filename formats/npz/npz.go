// Package npz writes named arrays as NumPy's .npz archives, and reads single ones from .npy files.
package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"bilat/internal/atomicfile"
	"bilat/volume"
)

// Array is a named array, ready to be written.
type Array struct {
	name, dtype string
	shape       []int
	data        []byte
}

// Float32 names data of the given shape, in which the last axis varies fastest.
func Float32(name string, data []float32, shape ...int) Array {
	return Array{name, "<f4", shape, volume.Bytes(data)}
}

// Uint8 is Float32 for bytes.
func Uint8(name string, data []uint8, shape ...int) Array { return Array{name, "|u1", shape, data} }

// Text names a string.
func Text(name, text string) Array {
	runes := []rune(text)
	return Array{name, fmt.Sprintf("<U%d", len(runes)), nil, volume.Bytes(runes)}
}

// Write stores the arrays, uncompressed, at path.
func Write(path string, arrays ...Array) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, array := range arrays {
			member, err := archive.CreateHeader(&zip.FileHeader{Name: array.name + ".npy"})
			if err != nil {
				return err
			}
			if _, err := io.Copy(member, io.MultiReader(bytes.NewReader(array.header()), bytes.NewReader(array.data))); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func (a Array) header() []byte {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	var shape strings.Builder
	for _, n := range a.shape {
		fmt.Fprintf(&shape, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", a.dtype, &shape)
	text += strings.Repeat(" ", alignment-1-(len(magic)+2+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}
