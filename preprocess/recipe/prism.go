package recipe

import (
	"bilat/study"
	"bilat/volume"
)

// The values of prism's exclusion mask. The network leaves out a patch that has any padding, or
// nothing in front of the wall. That rule is the network's, as only it knows its patches.
const (
	behindWall = 1
	padded     = 2
)

func newPrism(spec Spec) Recipe {
	shape := []int{2, 1, frameSlices, sliceWidth, sliceWidth}
	return Recipe{
		Spec: spec, Ports: []Port{{"input", shape}, {"exclusion", shape}},
		width: sliceWidth, make: prism,
		// The right breast is mirrored, so that columns run away from the midline in both.
		axes: func(side study.Side) [3]volume.Point { return [3]volume.Point{{L: side.Outward()}, {P: 1}, {S: 1}} },
	}
}

// prism makes the first subtraction, with both breasts normalised together so that they can be
// compared, and the exclusion mask. Their axes are those of mst.
func prism(j *job) ([][]float32, error) {
	data, err := j.channel("Sub_1")
	if err != nil {
		return nil, err
	}
	var exclusion []float32
	for _, side := range study.Sides() {
		exclusion = append(exclusion, j.turned(j.exclusion(*j.halves.On(side)), side)...)
	}
	return [][]float32{data, exclusion}, standardise(data, false)
}

func (j *job) exclusion(half Frame) *volume.Field {
	out, image, step := volume.NewField(half.Grid), half.unpadded(), half.Spacing()[1]
	for column := range (volume.Box{Max: volume.Voxel{half.Size[0], 1, half.Size[2]}}).Voxels {
		behind := j.anatomy.BehindWall(half.ToPatient(column.Index()))
		for at := column; at[1] < half.Size[1]; at[1]++ { // rows run forwards
			if !image.Contains(at) {
				out.Data[out.Offset(at)] = padded
			} else if behind > float64(at[1])*step {
				out.Data[out.Offset(at)] = behindWall
			}
		}
	}
	return out
}
