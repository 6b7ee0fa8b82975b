package onnx

import (
	"context"
	"errors"
	"slices"

	"bilat/internal/parallel"
)

// runApart runs each item of a batch on its own, side by side. A graph of many small operators keeps
// the cores far busier this way than the runtime's threads do.
func (s *session) runApart(ctx context.Context, inputs []Tensor) ([]Tensor, error) {
	items := make([][]Tensor, inputs[0].Shape[0])
	err := parallel.Each(ctx, len(items), func(i int) (err error) {
		own := slices.Clone(inputs)
		for port, input := range inputs {
			each := len(input.Data) / len(items)
			own[port] = Tensor{append([]int{1}, input.Shape[1:]...), input.Data[i*each:][:each]}
		}
		items[i], err = s.runWhole(ctx, own)
		return err
	})
	if err != nil {
		return nil, err
	}
	outputs := make([]Tensor, len(s.batchAxes))
	for port, axis := range s.batchAxes {
		first := items[0][port]
		unlike := func(item []Tensor) bool { return !slices.Equal(item[port].Shape, first.Shape) }
		if axis >= len(first.Shape) || first.Shape[axis] != 1 || slices.ContainsFunc(items, unlike) {
			return nil, errors.New("its outputs do not follow the size of its batch")
		}
		out, run := &outputs[port], Len(first.Shape[axis:])
		for from := 0; from < len(first.Data); from += run {
			for _, item := range items {
				out.Data = append(out.Data, item[port].Data[from:][:run]...)
			}
		}
		out.Shape, first.Shape[axis] = first.Shape, len(items)
	}
	return outputs, nil
}

// Len returns the number of elements in a tensor of that shape.
func Len(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}
