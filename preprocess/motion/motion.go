// Package motion measures how far each breast moves between phases, and moves it back.
package motion

import (
	"context"
	"slices"

	"bilat/internal/parallel"
	"bilat/preprocess/anatomy"
	"bilat/study"
	"bilat/volume"
)

const (
	// A smaller shift is within the error of its measurement, and is left alone.
	stillMM = 0.3
	// One breast's shift passes into the other's within this far of the midline, over the sternum.
	blendMM = 10
)

// Motion is how far the breasts of a study have moved.
type Motion struct {
	// Shifts says, for each of the study's Phases, how far each breast lies from where it lay before
	// contrast. It is nil for pre, for a side without a breast, and where the images do not match.
	Shifts []study.Pair[*volume.Point]

	study   *study.Study
	anatomy *anatomy.Anatomy
}

// Measure finds the shifts of a study that is not Unscorable.
func Measure(ctx context.Context, s *study.Study, a *anatomy.Anatomy) (*Motion, error) {
	m, sides := &Motion{make([]study.Pair[*volume.Point], len(s.Phases)), s, a}, a.Sides()
	err := parallel.Each(ctx, len(sides), func(i int) error {
		breast := newTemplate(s.Phases[0].Volume, a, sides[i])
		for phase := 1; phase < len(s.Phases) && ctx.Err() == nil; phase++ {
			if shift, ok := breast.find(s.Phases[phase].Volume); ok {
				*m.Shifts[phase].On(sides[i]) = &shift
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Apply returns the study with each breast moved back, on the same grid and in the same voxel type.
// Each half of the chest moves whole with its breast, so a lesion keeps its size and there is no seam at
// the chest wall. A phase in which nothing moved shares its voxels with the original.
func (m *Motion) Apply(ctx context.Context) (*study.Study, error) {
	out := *m.study
	out.Phases = slices.Clone(out.Phases)
	for i := range out.Phases {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if steps := m.steps(i); slices.ContainsFunc(steps, func(step volume.Point) bool { return step != volume.Point{} }) {
			out.Phases[i].Volume = shifted(out.Phases[i].Volume, steps)
		}
	}
	return &out, nil
}

// steps returns the shift to undo in each column of a phase.
func (m *Motion) steps(phase int) []volume.Point {
	var undo study.Pair[volume.Point]
	for _, side := range study.Sides() {
		lead := side
		if *m.anatomy.Breasts.On(side) == nil {
			lead = side.Other()
		}
		if shift := *m.Shifts[phase].On(lead); shift != nil && shift.Norm() >= stillMM {
			*undo.On(side) = *shift
		}
	}
	grid := m.study.Grid()
	steps, midline, apart := make([]volume.Point, grid.Size[0]), grid.ToIndex(m.anatomy.Midline).X, undo.Left.Sub(undo.Right)
	for x := range steps {
		steps[x] = undo.Right.Add(apart.Scale(volume.Ramp((float64(x)-midline)*grid.Spacing()[0], -blendMM, blendMM)))
	}
	return steps
}
