package motion

import (
	"math"
	"slices"
	"testing"

	"bilat/volume"
)

func TestShiftedFollowsAWave(t *testing.T) {
	grid := volume.Grid{Size: [3]int{30, 24, 20}, Axes: [3]volume.Point{{L: -1}, {S: 1.5}, {P: 2}}}
	wave := func(p volume.Point) float64 { return 1000 * math.Sin(p.L/3+p.P/5-p.S/4) }
	data, steps := make([]int16, grid.Len()), make([]volume.Point, grid.Size[0])
	for i := range data {
		data[i] = int16(math.Round(wave(grid.ToPatient(grid.VoxelAt(i).Index()))))
	}
	for x := range steps {
		steps[x] = volume.Point{L: 1.5, P: -3, S: 0.8}
	}
	v := volume.New(grid, data)
	v.Slope, v.Intercept = 2, 7
	moved := shifted(v, steps)
	for at := range (volume.Box{Min: volume.Voxel{5, 5, 5}, Max: volume.Voxel{25, 19, 15}}).Voxels {
		// Linear interpolation is off by up to 100.
		if got, want := float64(moved.At(at)), 2*wave(grid.ToPatient(at.Index()).Add(steps[0]))+7; math.Abs(got-want) > 30 {
			t.Fatalf("at %v: %.0f, want %.0f", at, got, want)
		}
	}
}

func TestShiftedStaysInItsType(t *testing.T) {
	edge := volume.New(volume.Grid{Size: [3]int{8, 1, 1}, Axes: volume.LPS()}, []uint8{0, 0, 0, 0, 255, 255, 255, 255})
	got := shifted(edge, slices.Repeat([]volume.Point{{L: 0.5}}, 8)).Stored().([]uint8)
	if got[2] != 0 || got[4] != 255 || got[7] != 255 || got[3] < 127 || got[3] > 128 {
		t.Errorf("the overshoot at an edge gives %v", got)
	}
}

// Whole steps only move voxels, so the answer is exact: at the edges, and where the cores' shares meet.
func TestEachColumnTakesItsOwnStep(t *testing.T) {
	grid := volume.Grid{Size: [3]int{12, 5, 40}, Axes: volume.LPS()}
	v := volume.NewField(grid).Fill(func(i int) float32 { return float32(i) }).Volume()
	steps := slices.Concat(slices.Repeat([]volume.Point{{L: -2, P: 7, S: 3}}, 5), []volume.Point{{L: 1}, {P: -1, S: 1}}, slices.Repeat([]volume.Point{{L: 3, P: -2, S: -9}}, 5))
	moved := shifted(v, steps)
	for at := range grid.Bounds().Voxels {
		if got, want := moved.At(at), v.At(grid.Clamp(at.Add(grid.ToIndex(steps[at[0]]).Nearest()))); got != want {
			t.Fatalf("at %v: %v, want %v", at, got, want)
		}
	}
}
