package odelia

import (
	"context"
	"math"
	"path/filepath"
	"slices"

	"bilat/formats/nifti"
	"bilat/internal/parallel"
	"bilat/study"
	"bilat/volume"
)

// ChallengeFile is the name that the ODELIA challenge gives to a study's probabilities.
const ChallengeFile = "bilateral-breast-classification-likelihoods.json"

// Write stores a study's phases and its first subtraction in dir, on RAS axes as ODELIA has them.
func Write(ctx context.Context, dir string, s *study.Study) error {
	return parallel.Each(ctx, len(s.Phases)+1, func(i int) error {
		if i == len(s.Phases) {
			return writeVolume(filepath.Join(dir, "Sub_1.nii.gz"), s, firstSubtraction(s), 0)
		}
		var time float64
		if s.Timed {
			time = s.Phases[i].Time
		}
		return writeVolume(filepath.Join(dir, fileName(s.Phases[i].Number)), s, s.Phases[i].Volume, time)
	})
}

func writeVolume(path string, s *study.Study, v *volume.Volume, time float64) error {
	image := nifti.Image{Frames: []*volume.Volume{v.Oriented(volume.RAS())}, Time: time}
	if s.Simulated {
		image.Description = study.SimulatedMark
	}
	return nifti.Write(path, image)
}

// firstSubtraction returns post 1 minus pre, raised so that its minimum is 0.
func firstSubtraction(s *study.Study) *volume.Volume {
	pre, post := s.Phases[0].Volume.Field(), s.Phases[1].Volume.Field()
	post.Fill(func(i int) float32 { return post.Data[i] - pre.Data[i] })
	lowest, out := slices.Min(post.Data), make([]uint16, post.Len())
	for i, value := range post.Data {
		out[i] = uint16(min(value-lowest+0.5, math.MaxUint16))
	}
	return volume.New(post.Grid, out)
}
