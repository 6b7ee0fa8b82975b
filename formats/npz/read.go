package npz

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

const maxArrayBytes = 2 << 30

// ReadArray reads a .npy file of numbers. In what it returns, the last axis varies fastest.
func ReadArray(path string) (data []float32, shape []int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if recover() != nil { // the library trusts its header
			err = errors.New("it is damaged")
		}
	}()
	r, err := npy.NewReader(file)
	if err != nil {
		return nil, nil, fmt.Errorf("it is no .npy file (%w)", err)
	}
	about, count := r.Header.Descr, 1.0
	for _, n := range about.Shape {
		count *= math.Abs(float64(n))
	}
	if count == 0 || count > float64(info.Size()) || info.Size() > maxArrayBytes {
		return nil, nil, errors.New("it is empty, cut short or over 2 GB")
	}
	read, ok := map[string]func(*npy.Reader) ([]float32, error){
		"f4": asFloats[float32], "f8": asFloats[float64], "u1": asFloats[uint8], "i2": asFloats[int16], "i4": asFloats[int32], "i8": asFloats[int64],
	}[strings.Trim(about.Type, "'<>|=")]
	if !ok {
		return nil, nil, fmt.Errorf("its type is %.8s; save it as float32", about.Type)
	}
	if data, err = read(r); err == nil && about.Fortran {
		data = transposed(data, about.Shape)
	}
	return data, about.Shape, err
}

func asFloats[T float32 | float64 | uint8 | int16 | int32 | int64](r *npy.Reader) ([]float32, error) {
	var stored []T
	if err := r.Read(&stored); err != nil {
		return nil, fmt.Errorf("it is cut short (%w)", err)
	}
	data := make([]float32, len(stored))
	for i, value := range stored {
		data[i] = float32(value)
	}
	return data, nil
}

// transposed takes an array whose first axis varies fastest.
func transposed(data []float32, shape []int) []float32 {
	out := slices.Clone(data)
	for i, value := range data {
		var offset int
		for _, n := range shape {
			offset, i = offset*n+i%n, i/n
		}
		out[offset] = value
	}
	return out
}
