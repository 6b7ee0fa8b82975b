package recipe

import (
	"fmt"
	"slices"

	"bilat/study"
	"bilat/volume"
)

const (
	sliceWidth  = 224
	maxChannels = 8
)

func newMST(spec Spec) (Recipe, error) {
	if len(spec.Channels) == 0 {
		spec.Channels = []string{"Sub_1"}
	}
	if len(spec.Channels) > maxChannels || slices.ContainsFunc(spec.Channels, func(c string) bool { return !channelName.MatchString(c) }) {
		return Recipe{}, fmt.Errorf("the channels are %q, and must be up to %d of Pre, Post_N, Sub_N and T2", spec.Channels, maxChannels)
	}
	return Recipe{
		Spec: spec, Ports: []Port{{"input", []int{2, len(spec.Channels), frameSlices, sliceWidth, sliceWidth}}},
		width: sliceWidth, make: mst,
		axes: func(study.Side) [3]volume.Point { return volume.LPS() },
	}, nil
}

// mst makes ODELIA's own input, in which each channel of each breast is normalised by itself.
// Its axes are side, channel, z, y and x.
func mst(j *job) ([][]float32, error) {
	var sides study.Pair[[]float32]
	for _, name := range j.Channels {
		channel, err := j.channel(name)
		if err != nil {
			return nil, err
		}
		for i, side := range study.Sides() {
			values := channel[i*len(channel)/2:][:len(channel)/2]
			if err := standardise(values, j.Clip); err != nil {
				return nil, err
			}
			*sides.On(side) = append(*sides.On(side), values...)
		}
	}
	return [][]float32{slices.Concat(sides.Left, sides.Right)}, nil
}
