package lesion_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/preprocess/kinetics"
	"bilat/preprocess/lesion"
	"bilat/study"
	"bilat/study/phantom"
	"bilat/volume"
)

func tissueOf(t *testing.T, s *study.Study) (lesion.Tissue, *inference.Case) {
	c := &inference.Case{Study: s}
	found, err := c.Enhancement(t.Context())
	fixture.Check(t, err)
	a, _ := c.Anatomy(t.Context())
	return lesion.Tissue{Study: s, Anatomy: a, Rule: found.Rule}, c
}

// Each study has a mass in every quadrant of both breasts. Its voxels, noise and background are drawn.
func TestSimulatedMasses(t *testing.T) {
	type site struct {
		left, up float64 // as seen facing the patient
		clock    int
		quadrant study.Pair[lesion.Quadrant]
	}
	sites := []site{
		{0.87, 0.5, 2, study.Pair[lesion.Quadrant]{Left: lesion.UpperOuter, Right: lesion.UpperInner}},
		{0.5, -0.87, 5, study.Pair[lesion.Quadrant]{Left: lesion.LowerOuter, Right: lesion.LowerInner}},
		{-0.87, -0.5, 8, study.Pair[lesion.Quadrant]{Left: lesion.LowerInner, Right: lesion.LowerOuter}},
		{-0.5, 0.87, 11, study.Pair[lesion.Quadrant]{Left: lesion.UpperInner, Right: lesion.UpperOuter}},
	}
	curves := map[kinetics.Curve]float64{kinetics.Persistent: 0.3, kinetics.Plateau: 0, kinetics.Washout: -0.22}
	var masses, sized, placed int
	const marked = 22 // the study whose background enhancement touches most of its masses
	for index := range uint64(30) {
		if index >= uint64(fixture.Rounds(3, 30)) && index != marked {
			continue
		}
		spec, random := phantom.Draw(77, index), rand.New(rand.NewPCG(index, 0))
		spec.Labels, spec.MotionMM = study.Pair[study.Class]{}, 0
		type wanted struct {
			site
			side      study.Side
			centre    volume.Point
			diameters []float64
			curve     kinetics.Curve
		}
		var all []wanted
		for _, side := range study.Sides() {
			nipple, middle := spec.Site(side, volume.Point{P: -1}), spec.Site(side, volume.Point{P: -0.55})
			for _, at := range sites {
				long := 10 + 8*random.Float64()
				d := []float64{long, max(10, 0.85*long), max(10, 0.7*long)}
				w := wanted{at, side, volume.Point{L: nipple.L + 23*at.left, P: middle.P, S: nipple.S + 23*at.up}, slices.Clone(d), kinetics.Curves()[1+random.IntN(3)]}
				random.Shuffle(3, func(i, j int) { d[i], d[j] = d[j], d[i] })
				spec.Lesions = append(spec.Lesions, phantom.Mass(study.Malignant, w.centre, volume.PointOf(d), phantom.Curve{Rise: 1.6, Late: curves[w.curve]}))
				all = append(all, w)
			}
		}
		s, truth, err := spec.Build()
		fixture.Check(t, err)
		tissue, _ := tissueOf(t, s)
		for _, w := range all {
			ml := math.Pi / 6000 * w.diameters[0] * w.diameters[1] * w.diameters[2]
			var painted float64
			for v := range truth.LesionMask.Around(w.centre, w.diameters[0]/2+2).Voxels {
				painted += float64(min(truth.LesionMask.Data[truth.LesionMask.Offset(v)], 1)) * s.Grid().VoxelML()
			}
			if painted < 0.9*ml {
				continue // the skin or the chest wall has cut it
			}
			l, err := tissue.Grow(w.centre.Add(volume.Point{L: 2, P: -2}), 0)
			fixture.Check(t, err)
			var offMM float64
			for i, d := range w.diameters {
				offMM = max(offMM, math.Abs(l.DiametersMM[i]-d))
			}
			if masses++; offMM <= spec.Spacing[2] && math.Abs(l.VolumeML/ml-1) <= 0.1 {
				sized++
			} else {
				t.Logf("study %d: %.1f mm and %.2f ml came out as %.1f mm and %.2f ml (%.2f, background %.2f)", index, w.diameters, ml, l.DiametersMM, l.VolumeML, spec.Spacing, spec.Background)
			}
			if offMM > 2*spec.Spacing[2] || l.VolumeML > 1.3*ml {
				t.Errorf("study %d: the outline has leaked", index)
			}
			toNipple := w.centre.Sub(spec.Site(w.side, volume.Point{P: -1})).Norm() - w.diameters[1]/2
			if l.Curve == w.curve && l.Clock == w.clock && l.Quadrant == *w.quadrant.On(w.side) && math.Abs(l.ToNippleMM-toNipple) < 10 {
				placed++
			} else {
				t.Logf("study %d: %v at %d o'clock on the %v came out as %v", index, w.curve, w.clock, w.side, l.Facts())
			}
			if l.Side != w.side {
				t.Errorf("study %d: a mass on the %v came out on the %v", index, w.side, l.Side)
			}
		}
	}
	// A mass keeps the stumps of what touches it, and so can be a little too large.
	t.Logf("of %d masses, %d have the right size, and %d the right curve and place", masses, sized, placed)
	if masses < 20 || 100*sized < fixture.Rounds(90, 97)*masses || 100*placed < 99*masses {
		t.Fail()
	}
}

// Only a breast whose normal tissue gets as bright makes the tail of a mass background enhancement.
func TestATailBelongsToAMassInAQuietBreast(t *testing.T) {
	spec := fixture.CancerSpec()
	spec.Labels, spec.Background, spec.MotionMM, spec.Spacing = study.Pair[study.Class]{}, 0.05, 0, [3]float64{1.25, 1.25, 2}
	centre := spec.Site(study.Right, volume.Point{P: -0.5})
	spec.Lesions = []phantom.Lesion{
		phantom.Mass(study.Malignant, centre.Add(volume.Point{S: 15}), volume.Point{L: 6, P: 6, S: 36}, phantom.Curve{Rise: 1.5, Late: 0.3}),
		phantom.Mass(study.Malignant, centre, volume.Point{L: 11, P: 11, S: 11}, phantom.Curve{Rise: 1.6, Late: -0.2}),
	}
	s, _, err := spec.Build()
	fixture.Check(t, err)
	quiet, _ := tissueOf(t, s)
	marked := quiet
	marked.Rule.NormalGain = 2 * quiet.Rule.Floor
	for name, c := range map[string]struct {
		lesion.Tissue
		tightness   int
		least, most float64
	}{"quiet": {quiet, 0, 28, 40}, "marked": {marked, 0, 10, 15}, "marked and loosened": {marked, -1, 28, 40}} {
		l, err := c.Grow(centre, c.tightness)
		fixture.Check(t, err)
		if mm := l.DiametersMM[0]; mm < c.least || mm > c.most {
			t.Errorf("%s: %.0f mm, want %v to %v", name, mm, c.least, c.most)
		}
	}
}

func TestNothingGrowsInAirOrFat(t *testing.T) {
	spec := fixture.CancerSpec()
	spec.Background = 0.05
	s, _, err := spec.Build()
	fixture.Check(t, err)
	tissue, _ := tissueOf(t, s)
	if _, err := tissue.Grow(s.Grid().Origin, 0); !errors.Is(err, lesion.ErrOutside) {
		t.Errorf("air gave %v", err)
	}
	if l, err := tissue.Grow(spec.Site(study.Left, volume.Point{P: -0.6}), 0); !errors.Is(err, lesion.ErrFaint) {
		t.Errorf("quiet tissue gave %v, %v", l.Facts(), err)
	}
}

func TestDukesTumour(t *testing.T) {
	tissue, c := tissueOf(t, fixture.Open(t, fixture.Data(t, "duke-153")))
	found, _ := c.Enhancement(t.Context())
	clicked, err := tissue.Grow(volume.Point{L: -93, P: -106, S: -41}, 0) // the middle of the data set's box, of 26 x 27 x 19 mm
	fixture.Check(t, err)
	for _, l := range []*lesion.Lesion{clicked, found.Findings[0].Outline} {
		t.Log(l.Facts())
		if l.Side != study.Right || kinetics.Speed(l.Rise) != "fast" || l.Curve != kinetics.Washout || l.SER <= 1.1 || l.DiametersMM[0] < 17 || l.DiametersMM[0] > 30 {
			t.Error("want a fast washout mass of about 22 mm on the right")
		}
	}
}
