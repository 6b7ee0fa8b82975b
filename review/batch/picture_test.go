package batch_test

import (
	"fmt"
	"slices"
	"testing"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/review/batch"
	"bilat/review/store"
	"bilat/study"
	"bilat/volume"
)

func TestMotionIsSuggestedForTheBreastThatMoved(t *testing.T) {
	spec := fixture.CancerSpec()
	spec.MotionMM, spec.Shifts = 0, []study.Pair[volume.Point]{2: {Left: volume.Point{P: 4}}}
	reader := batch.Reader{Home: store.Home(t.TempDir()), Library: &inference.Library{}}
	plan, err := reader.Plan(t.Context(), spec.Entry())
	fixture.Check(t, err)
	o, err := batch.Scorer{Options: inference.Options{Model: "kinetic"}, Pictures: true}.Score(t.Context(), plan)
	fixture.Check(t, err)
	for side, want := range map[study.Side]float64{study.Left: 4, study.Right: 0} {
		var mm float64
		hints := *o.Picture.Hints.On(side)
		if i := slices.IndexFunc(hints, func(h batch.Hint) bool { return h.Cause == batch.Motion }); i >= 0 {
			_, _ = fmt.Sscan(hints[i].Detail, &mm)
		}
		if mm < want-0.5 || mm > want+0.5 {
			t.Errorf("the %v breast moved %g mm in the last phase, and has the hints %v", side, want, hints)
		}
	}
}
