package motion_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"bilat/internal/fixture"
	"bilat/preprocess/anatomy"
	"bilat/preprocess/motion"
	"bilat/study"
	"bilat/study/phantom"
	"bilat/volume"
)

// still returns a patient who does not move, with strong background enhancement.
func still(suppressed bool) phantom.Spec {
	spec := fixture.CancerSpec()
	spec.MotionMM, spec.FatSuppressed, spec.Background = 0, suppressed, 0.7
	return spec
}

func build(t *testing.T, spec phantom.Spec) *study.Study {
	s, _, err := spec.Build()
	fixture.Check(t, err)
	return s
}

func correct(t *testing.T, s *study.Study) (*motion.Motion, *study.Study) {
	a, err := anatomy.Find(s)
	fixture.Check(t, err)
	m, err := motion.Measure(t.Context(), s, a)
	fixture.Check(t, err)
	corrected, err := m.Apply(t.Context())
	fixture.Check(t, err)
	return m, corrected
}

// near reports whether a shift was measured within half of the smallest side of a voxel.
func near(got *volume.Point, want volume.Point, s *study.Study) bool {
	spacing := s.Grid().Spacing()
	return got != nil && got.Sub(want).Norm() < slices.Min(spacing[:])/2
}

func TestKnownShiftsAreRecoveredAndEnhancementIsNone(t *testing.T) {
	for _, suppressed := range []bool{true, false} {
		spec := still(suppressed)
		spec.Implant.Left = suppressed
		spec.Shifts = []study.Pair[volume.Point]{
			{Left: volume.Point{L: 2.9, P: -3.1, S: 2.6}, Right: volume.Point{L: -1.2, P: 4.2, S: -2.4}},
			{},
			{Right: volume.Point{L: 0.3, P: -0.4, S: 4.9}},
		}
		s := build(t, spec)
		before := s.Hash()
		m, corrected := correct(t, s)
		again, _ := correct(t, corrected)
		for i, want := range spec.Shifts {
			for _, side := range study.Sides() {
				if got, left := *m.Shifts[i+1].On(side), *again.Shifts[i+1].On(side); !near(got, *want.On(side), s) || !near(left, volume.Point{}, s) {
					t.Errorf("with suppression %v, the %v breast moved by %v in post %d, want %v; correction leaves %v", suppressed, side, got, i+1, *want.On(side), left)
				}
			}
		}
		if s.Hash() != before || corrected.Phases[0].Volume != s.Phases[0].Volume || corrected.Phases[2].Volume != s.Phases[2].Volume {
			t.Error("the original, or a phase that did not move, was changed")
		}
		moved, back := s.Phases[3].Volume, corrected.Phases[3].Volume
		if _, same := back.Stored().([]uint16); !same || back.Grid != moved.Grid {
			t.Errorf("the corrected phase is %T on %v", back.Stored(), back.Grid)
		}
		for v := range s.Grid().Around(spec.Site(study.Left, volume.Point{P: -0.5}), 40).Voxels {
			if back.At(v) != moved.At(v) {
				t.Fatal("the left breast was changed, where only the right had moved")
			}
		}
	}
}

func TestLesionsKeepTheirSizeAndPlace(t *testing.T) {
	spec := still(true)
	spec.Labels, spec.Background, spec.Noise, spec.Spacing, spec.Times = study.Pair[study.Class]{}, 0.1, 0.03, [3]float64{1, 1, 2}, []float64{90}
	for _, side := range study.Sides() {
		for mm, at := range map[float64]volume.Point{5: {P: -0.8}, 8: {L: -0.5 * side.Outward(), P: -0.4}, 20: {L: 0.3 * side.Outward(), P: -0.45}} {
			spec.Lesions = append(spec.Lesions, phantom.Mass(study.Malignant, spec.Site(side, at), volume.Point{L: mm, P: mm, S: mm}, phantom.Curve{Rise: 2.5}))
		}
	}
	unmoved := build(t, spec)
	// Half voxels are the worst for interpolation.
	spec.Shifts = []study.Pair[volume.Point]{{Left: volume.Point{L: 2.5, P: -2.5, S: 3}, Right: volume.Point{L: -3.5, P: 1.5, S: -1}}}
	_, corrected := correct(t, build(t, spec))
	for _, lesion := range spec.Lesions {
		got, want := outline(corrected, lesion), outline(unmoved, lesion)
		t.Logf("%.0f mm: volume %+.1f%%, enhancement %+.1f%%", lesion.DiameterMM, 100*(got.ml/want.ml-1), 100*(got.gain/want.gain-1))
		allowed := 0.05
		if lesion.DiameterMM < 3*spec.Spacing[2] { // its outline depends on where the slices happen to fall
			allowed = 0.15
		}
		if math.Abs(got.ml/want.ml-1) > allowed || math.Abs(got.gain/want.gain-1) > allowed || got.centre.Sub(want.centre).Norm() > 0.5 {
			t.Errorf("a lesion of %.0f mm is %+.3v, and without motion %+.3v", lesion.DiameterMM, got, want)
		}
	}
}

type blob struct {
	ml, gain float64
	centre   volume.Point
}

// outline measures, between the voxels too, what gains more than half of the mean gain in a lesion's core.
func outline(s *study.Study, lesion phantom.Lesion) (b blob) {
	fine := s.Grid().Crop(s.Grid().Around(lesion.Centre, lesion.DiameterMM/2+2.5)).Isotropic(0.25)
	pre, gain := s.Phases[0].Volume.Resample(fine, volume.Linear), s.Phases[1].Volume.Resample(fine, volume.Linear)
	gain.Fill(func(i int) float32 { return gain.Data[i] - pre.Data[i] })
	core := slices.Collect(fine.Around(lesion.Centre, lesion.DiameterMM/4).Voxels)
	for _, v := range core {
		b.gain += float64(gain.At(v)) / float64(len(core))
	}
	var count float64
	for v := range fine.Bounds().Voxels {
		if float64(gain.At(v)) > b.gain/2 {
			b.centre, count = b.centre.Add(fine.ToPatient(v.Index())), count+1
		}
	}
	b.ml, b.centre = count*fine.VoxelML(), b.centre.Scale(1/count)
	return b
}

func TestThereIsNoSeam(t *testing.T) {
	s, _ := fixture.Cancer()
	m, _ := correct(t, s)
	m.Shifts[1] = study.Pair[*volume.Point]{Left: &volume.Point{P: 5}, Right: &volume.Point{P: -5}}
	grid := s.Grid()
	s.Phases[1].Volume = volume.NewField(grid).Fill(func(i int) float32 { return float32(grid.ToPatient(grid.VoxelAt(i).Index()).P) }).Volume()
	corrected, err := m.Apply(t.Context())
	fixture.Check(t, err)
	moved := func(v volume.Voxel) float64 {
		return float64(corrected.Phases[1].Volume.At(v) - s.Phases[1].Volume.At(v))
	}
	for v := range (volume.Box{Min: volume.Voxel{1, 10, 20}, Max: volume.Voxel{grid.Size[0], grid.Size[1] - 10, 21}}).Voxels {
		if across, back := moved(v)-moved(volume.Voxel{v[0] - 1, v[1], v[2]}), moved(v)-moved(volume.Voxel{v[0], v[1] - 1, v[2]}); math.Hypot(across, back) > 1 {
			t.Fatalf("at %v the shift jumps by %.1f and %.1f mm", v, across, back)
		}
	}
	if right, left := moved(volume.Voxel{0, 10, 20}), moved(volume.Voxel{grid.Size[0] - 1, 10, 20}); math.Abs(right+5) > 0.1 || math.Abs(left-5) > 0.1 {
		t.Errorf("the right moved by %.1f mm, and the left by %.1f", right, left)
	}
}

func TestWhatCannotBeMeasuredHasNoShift(t *testing.T) {
	spec := still(true)
	spec.Absent, spec.Times = study.Left, []float64{90, 200, 300, 420}
	spec.Shifts = []study.Pair[volume.Point]{{Right: volume.Point{L: 3}}, {Right: volume.Point{P: 40}}}
	s, dice := build(t, spec), rand.New(rand.NewPCG(1, 2))
	noise := volume.NewField(s.Grid())
	for i := range noise.Data {
		noise.Data[i] = dice.Float32()
	}
	s.Phases[3].Volume, s.Phases[4].Volume = noise.Volume(), volume.NewField(s.Grid()).Volume()
	m, corrected := correct(t, s)
	if !near(m.Shifts[1].Right, volume.Point{L: 3}, s) || m.Shifts[1].Left != nil {
		t.Errorf("the right breast alone gives %v and %v", m.Shifts[1].Right, m.Shifts[1].Left)
	}
	for phase, what := range map[int]string{2: "a shift of 40 mm", 3: "noise", 4: "a blank"} {
		if m.Shifts[phase].Right != nil || corrected.Phases[phase].Volume != s.Phases[phase].Volume {
			t.Errorf("%s gives %v", what, m.Shifts[phase].Right)
		}
	}
}

func TestAnObliqueStudyGivesShiftsInThePatient(t *testing.T) {
	spec, turn := still(true), fixture.Rotation(volume.Point{L: 1, S: 2}, 12)
	spec.Spacing, spec.Times, spec.Shifts = [3]float64{1.5, 2, 3}, []float64{90}, []study.Pair[volume.Point]{{Left: volume.Point{P: 5}}}
	s := fixture.Move(build(t, spec), turn)
	a, err := anatomy.Find(s)
	fixture.Check(t, err)
	before, corrected := correct(t, s)
	after, err := motion.Measure(t.Context(), corrected, a)
	fixture.Check(t, err)
	if got, left := *before.Shifts[1].Left, *after.Shifts[1].Left; got.Sub(turn(spec.Shifts[0].Left)).Norm() > 0.4 || left.Norm() > 0.4 {
		t.Errorf("got %.1f, want %.1f; correction leaves %.1f", got, turn(spec.Shifts[0].Left), left)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := motion.Measure(ctx, s, a); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}
