package raster

import (
	"errors"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"bilat/formats/source"
)

// MaxFields limits the lines of a header that is text.
const MaxFields = 10_000

// Fields is a header that is text, by lower-case name.
type Fields map[string]string

// Numbers returns the numbers in the first of these fields that is there, or none if it holds anything else.
func (f Fields) Numbers(names ...string) (numbers []float64) {
	for _, name := range names {
		if f[name] == "" {
			continue
		}
		for word := range strings.FieldsFuncSeq(f[name], func(r rune) bool { return strings.ContainsRune(" \t,()", r) }) {
			number, err := strconv.ParseFloat(word, 64)
			if err != nil || math.Abs(number) > math.MaxInt32 {
				return nil
			}
			numbers = append(numbers, number)
		}
		break
	}
	return numbers
}

// DataFile returns the file that a detached header names. It must lie beside the header, so that no
// header can have another file on the computer read.
func DataFile(header source.File, name string) (source.File, error) {
	name = strings.TrimPrefix(name, "./")
	if name != filepath.Base(name) || strings.ContainsAny(name, `%\`) || strings.HasPrefix(name, "LIST") {
		return source.File{}, errors.New("its voxels are not in one file beside it; save it as a single file")
	}
	return header.Beside(name), nil
}
