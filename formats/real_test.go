package formats_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

func sums(s *study.Study) (sums []float64) {
	for _, p := range s.Phases {
		sums = append(sums, p.Volume.Sum())
	}
	return sums
}

func analyze(t *testing.T, s *study.Study) (*inference.Result, error) {
	return new(inference.Library).Analyze(t.Context(), &inference.Case{Study: s}, inference.Options{Model: "kinetic"})
}

func TestRealStudies(t *testing.T) {
	// The sums are those that pydicom gives.
	for name, want := range map[string][]float64{
		"duke-153": {864673673, 1114031953, 1109435375, 1105814688, 1100763105},
		"nact-06":  {44163684, 55740662, 61453549},
	} {
		s := fixture.Open(t, fixture.Data(t, name))
		if !slices.Equal(sums(s), want) || s.Simulated || len(s.Other) < 2 || s.Warnings != nil || s.Unscorable != nil {
			t.Errorf("%s: sums %.0f, other series %v, warnings %q", name, sums(s), s.Other, s.Warnings)
		}
	}
	r, err := analyze(t, fixture.Open(t, fixture.Data(t, "nact-06")))
	if err != nil || r.Scores.Sides.Left == nil || r.Scores.Sides.Right != nil {
		t.Errorf("nact-06 is not scored on the left alone: %v", err)
	}
	_, err = analyze(t, fixture.Open(t, fixture.Data(t, "duke-002-fragments")))
	contains(t, "reason for no scores", text(err), "ax 3d dyn")
}

func TestRealStudiesWithoutPreAreNotScored(t *testing.T) {
	for _, name := range []string{"duke-153", "nact-06"} {
		s, dir := fixture.Open(t, fixture.Data(t, name)), t.TempDir()
		s.Phases = s.Phases[1:]
		fourD("x.nii")(t, dir, s)
		contains(t, "reason for no scores", text(fixture.Open(t, dir).Unscorable), "missing")
	}
}

// The public series are brain scans. Their references are dcm2niix's.
func TestEveryPublicSeriesEqualsItsReferenceAndIsNotScored(t *testing.T) {
	raw, err := os.ReadFile(fixture.Data(t, "formats/expected.json"))
	fixture.Check(t, err)
	var expected struct {
		Series map[string]struct {
			Volumes []struct {
				Shape    [3]int
				Spacing  [3]float64
				Sums     []float64  `json:"sum_per_timepoint"`
				Centroid [3]float64 `json:"centroid_lps_t0"`
			} `json:"dcm2niix"`
		} `json:"dicom_series"`
	}
	fixture.Check(t, json.Unmarshal(raw, &expected))
	for name, series := range expected.Series {
		s, want := fixture.Open(t, fixture.Data(t, "formats/"+name)), series.Volumes[0]
		got := sums(s)
		if name == "4d_philips_enhanced" { // dcm2niix takes its label states before its times
			slices.Sort(got)
			slices.Sort(want.Sums)
		}
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }
		if _, err := analyze(t, s); err == nil || !slices.EqualFunc(got, want.Sums, near) || len(s.Other) != len(series.Volumes)-1 {
			t.Errorf("%s: sums %v, want %v; scoring gave %v", name, got, want.Sums, err)
		}
		if name == "4d_siemens_mosaic" {
			contains(t, "reason for no scores", text(s.Unscorable), "mosaic")
			continue
		}
		var centroid volume.Point
		first := s.Phases[0].Volume
		for v := range first.Bounds().Voxels {
			centroid = centroid.Add(first.ToPatient(v.Index()).Scale(float64(first.At(v))))
		}
		spacing := s.Stored.Spacing()
		if centroid.Scale(1/first.Sum()).Sub(volume.PointOf(want.Centroid[:])).Norm() > 1e-3 || s.Stored.Size != want.Shape ||
			volume.PointOf(spacing[:]).Sub(volume.PointOf(want.Spacing[:])).Norm() > 1e-3 {
			t.Errorf("%s lies on %+v, want %+v", name, s.Stored, want)
		}
	}
}

func TestDukeRewritten(t *testing.T) {
	from := fixture.Data(t, "duke-153")
	want := fixture.Open(t, from)
	scores, err := analyze(t, want)
	fixture.Check(t, err)
	tools := []string{"dcm2niix"}
	if os.Getenv("BILAT_TEST_THOROUGH") != "" { // each takes some 800 processes
		tools = append(tools, losslessTools...)
	}
	for _, tool := range tools {
		t.Run(tool, func(t *testing.T) {
			dir := t.TempDir()
			if need(t, tool); tool == "dcm2niix" {
				fixture.Check(t, run(t, tool+" -o", dir, from))
			} else {
				transcode(t, tool, from, dir)
			}
			got := fixture.Open(t, dir)
			if !got.Grid().Same(want.Grid()) || !slices.EqualFunc(got.Phases, want.Phases, func(a, b study.Phase) bool {
				return math.Abs(a.Time-b.Time) < 1e-3 && slices.Equal(a.Volume.Field().Data, b.Volume.Field().Data)
			}) {
				t.Fatalf("got %+v", got.Phases)
			}
			r, err := analyze(t, got)
			fixture.Check(t, err)
			for _, side := range study.Sides() {
				// NIfTI holds its geometry in float32.
				if a, b := *r.Scores.Sides.On(side), *scores.Scores.Sides.On(side); math.Abs(a.Malignant-b.Malignant) > 1e-4 || tool != "dcm2niix" && *a != *b {
					t.Errorf("the %s breast gets %+v, want %+v", side, a, b)
				}
			}
		})
	}
}
