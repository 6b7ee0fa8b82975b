package formats_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

// small returns a coarse, oblique study of four phases and 11 slices.
var small = sync.OnceValue(func() *study.Study {
	spec := fixture.CancerSpec()
	spec.Spacing, spec.Times = [3]float64{6, 5, 12}, []float64{90, 200, 310}
	s, _, err := spec.Build()
	if err != nil {
		panic(err)
	}
	return fixture.Move(s, fixture.Rotation(volume.Point{L: 1, P: 2, S: 3}, 12))
})

// writer stores a study in a folder, in some layout.
type writer func(t *testing.T, dir string, s *study.Study)

// layout is a way to store a study, and what reading it must give. By default that is the same study.
type layout struct {
	write   writer
	open    string // what to open in the folder
	phases  []int  // the numbers of those that are read
	untimed bool
	warning string
	unfit   string // why it is only to be viewed
	refusal string // why it does not open
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "Simulated^") {
		t.Fatalf("the %s is %q, want %q", what, got, want)
	}
}

func text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func conform(t *testing.T, layouts map[string]layout) {
	for name, c := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.check(t, small())
		})
	}
}

func (c layout) check(t *testing.T, want *study.Study) {
	dir := filepath.Join(t.TempDir(), "étude 1")
	c.write(t, dir, want)
	for _, stray := range []string{"._Pre.nii.gz", "notes.txt", "empty", "viewer.exe"} {
		fixture.Check(t, os.WriteFile(filepath.Join(dir, stray), []byte(strings.TrimPrefix(stray, "empty")), 0o666))
	}
	got, err := fixture.TryOpen(filepath.Join(dir, c.open))
	if contains(t, "refusal", text(err), c.refusal); err != nil {
		return
	}
	if contains(t, "reason for no scores", text(got.Unscorable), c.unfit); got.Unscorable != nil && c.phases == nil {
		if slices.ContainsFunc(got.Phases, func(p study.Phase) bool { return !p.Unplaced }) {
			t.Errorf("it names phases: %+v", got.Phases)
		}
		return
	}
	contains(t, "warning", strings.Join(got.Warnings, " "), c.warning)
	if c.phases == nil {
		c.phases = []int{0, 1, 2, 3}
	}
	if len(got.Phases) != len(c.phases) || got.Timed == c.untimed || !got.Grid().Same(want.Grid().Oriented(volume.LPS())) {
		t.Fatalf("got %+v, timed %v, on %+v", got.Phases, got.Timed, got.Grid())
	}
	for i, p := range got.Phases {
		own := want.Phases[map[bool]int{true: c.phases[i], false: i}[c.phases[i] < len(want.Phases)]]
		seconds, known := got.TimeOf(p)
		if p.Number != c.phases[i] || p.Unplaced || !slices.Equal(p.Volume.Field().Data, own.Volume.Oriented(volume.LPS()).Field().Data) ||
			known && i > 0 && math.Abs(seconds-own.Time) > 0.01 {
			t.Errorf("%s, at %v s from %s, is not %s", p.Name(), p.Time, p.Source, own.Name())
		}
	}
}

func turned(s *study.Study, axes [3]volume.Point) *study.Study {
	return fixture.Map(s, func(v *volume.Volume) *volume.Volume { return v.Oriented(axes) })
}

func sagittal() [3]volume.Point { return [3]volume.Point{{P: 1}, {S: -1}, {L: 1}} }

func TestEveryFormatInEveryOrientation(t *testing.T) {
	for format, c := range map[string]layout{
		"DICOM":     {write: editing(func(*slice) {})},
		"enhanced":  {write: enhanced(false, none)},
		"ODELIA":    {write: named("Pre", "Post_1", "Post_2", "Post_3")},
		"4D":        {write: fourD("x.nii")},
		"4D gzip":   {write: fourD("X.NII.GZ")},
		"MetaImage": {write: withText(".mha"), untimed: true},
		"NRRD":      {write: withText(".nrrd"), untimed: true},
	} {
		for orientation, axes := range map[string][3]volume.Point{
			"axial": volume.LPS(), "GE": volume.RAS(), "sagittal": sagittal(), "coronal": {{L: 1}, {S: -1}, {P: -1}}, "upside down": {{L: 1}, {P: -1}, {S: -1}},
		} {
			t.Run(format+" "+orientation, func(t *testing.T) { c.check(t, turned(small(), axes)) })
		}
	}
}
