package assessment_test

import (
	"testing"

	"bilat/review/assessment"
	"bilat/study"
	"bilat/volume"
)

// With another key, a stored assessment would be lost. The hash is NumPy's, of every fifth voxel as float32.
func TestTheKeyOfAStudyNeverChanges(t *testing.T) {
	grid := volume.Grid{Size: [3]int{64, 64, 20}, Axes: volume.LPS()}
	voxels := make([]uint16, grid.Len())
	for i := range voxels {
		voxels[i] = uint16(i % 1000)
	}
	const want = "c55bd1c2d99e04cbdfed0a8b382cc34b9b915118e5fa7b2cc0bb55100aa5bb22"
	if got := assessment.Key(&study.Study{Phases: []study.Phase{{Volume: volume.New(grid, voxels)}}}); got != want {
		t.Errorf("the key is %s", got)
	}
}
