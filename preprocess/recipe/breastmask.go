package recipe

import (
	"errors"

	"bilat/study"
	"bilat/volume"
)

// SlicePort is a segmenter's input for one slice.
func SlicePort() Port { return Port{"input", []int{1, 1, breastWidth, breastWidth}} }

// Slices returns a segmenter's input: the axial slices of pre over the whole field of view, scaled
// by its 99.5th percentile. Columns run to the patient's left, and rows to the back.
func Slices(s *study.Study) (*volume.Field, error) {
	grid := s.Grid().Divided([3]int{breastWidth, breastWidth, s.Grid().Size[2]})
	f := s.Phases[0].Volume.Resample(grid, volume.Average)
	bright := volume.Percentile(f.Data, 99.5)
	if bright <= 0 {
		return nil, errors.New("the phase before contrast is blank")
	}
	return f.Fill(func(i int) float32 { return f.Data[i] / bright }), nil
}
