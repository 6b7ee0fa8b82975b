package formats_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats"
	"bilat/formats/nifti"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

// named returns a layout with a NIfTI file for each phase that has a name.
func named(stems ...string) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		for i, stem := range stems {
			if !strings.Contains(stem, ".") {
				stem += ".nii.gz"
			}
			if p := s.Phases[i]; stem != ".nii.gz" {
				fixture.Check(t, nifti.Write(filepath.Join(dir, stem), nifti.Image{Frames: []*volume.Volume{p.Volume}, Time: p.Time, Description: study.SimulatedMark}))
			}
		}
	}
}

func fourD(name string) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		image := nifti.Image{Interval: 110, Description: study.SimulatedMark}
		for _, p := range s.Phases {
			image.Frames = append(image.Frames, p.Volume)
		}
		fixture.Check(t, nifti.Write(filepath.Join(dir, name), image))
	}
}

// withText returns ODELIA's layout in MetaImage or NRRD. The Python tests have ITK write these too.
func withText(extension string) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		g, list := s.Grid(), func(numbers any) string { return strings.Trim(fmt.Sprint(numbers), "[]{}") }
		header := fmt.Sprintf("NDims = 3\nTransformMatrix = %s %s %s\nOffset = %s\nElementSpacing = %s\nDimSize = %s\nElementType = MET_USHORT\nElementDataFile = LOCAL\n",
			list(g.Axes[0].Unit()), list(g.Axes[1].Unit()), list(g.Axes[2].Unit()), list(g.Origin), list(g.Spacing()), list(g.Size))
		if extension == ".nrrd" {
			ras := func(p volume.Point) string { return fmt.Sprintf("(%v,%v,%v)", -p.L, -p.P, p.S) }
			header = fmt.Sprintf("NRRD0004\ntype: ushort\nspace: RAS\nsizes: %s\nspace directions: %s %s %s\nspace origin: %s\nendian: little\nencoding: raw\n\n",
				list(g.Size), ras(g.Axes[0]), ras(g.Axes[1]), ras(g.Axes[2]), ras(g.Origin))
		}
		for i, stem := range []string{"Pre", "Post_1", "Post_2", "Post_3"} {
			fixture.Check(t, atomicfile.WriteBytes(filepath.Join(dir, stem+extension), append([]byte(header), volume.Bytes(s.Phases[i].Volume.Stored().([]uint16))...)))
		}
	}
}

// halves returns ODELIA's unilateral layout, with the patient's left half in the first folder.
func halves(left, right string) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		a, b := s.Grid().Bounds(), s.Grid().Bounds()
		a.Min[0], b.Max[0] = a.Max[0]/2, a.Max[0]/2
		for folder, box := range map[string]volume.Box{left: a, right: b} {
			named("Pre", "Post_1", "Post_2", "Post_3")(t, filepath.Join(dir, folder), turned(fixture.Crop(s, box), volume.RAS()))
		}
	}
}

func then(write writer, change func(dir string) error) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		write(t, dir, s)
		fixture.Check(t, change(dir))
	}
}

func dcm2niix(flags string, write writer) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		need(t, "dcm2niix")
		plain := t.TempDir()
		write(t, plain, s)
		fixture.Check(t, errors.Join(os.MkdirAll(dir, 0o777), run(t, "dcm2niix "+flags+" -o", dir, plain)))
	}
}

func TestNamedImages(t *testing.T) {
	odelia := named("Pre", "Post_1", "Post_2", "Post_3")
	conform(t, map[string]layout{
		"letter case":  {write: named("PRE.NII.GZ", "post_1", "Post_2.Nii", "POST_3")},
		"10 follows 9": {write: named("Pre", "Post_1", "Post_9", "Post_10"), phases: []int{0, 1, 9, 10}, warning: "post 2 is missing"},
		"no post 2":    {write: named("Pre", "Post_1", "", "Post_3"), phases: []int{0, 1, 3}, warning: "post 2 is missing"},
		"no post 1":    {write: named("Pre", "", "Post_2", "Post_3"), phases: []int{0, 2, 3}, untimed: true, unfit: "first phase after contrast is missing"},
		"no pre":       {write: named("", "Post_1", "Post_2", "Post_3"), phases: []int{1, 2, 3}, unfit: "before contrast is missing"},
		"one twice":    {write: named("Pre", "Post_1", "Post_01"), unfit: "name the same phase"},
		"one file":     {write: odelia, open: "Post_2.nii.gz"},
		"gzip, misnamed": {write: then(odelia, func(dir string) error {
			return os.Rename(filepath.Join(dir, "Pre.nii.gz"), filepath.Join(dir, "Pre.nii"))
		})},
		"post 1 is cut": {refusal: `"Post_1.nii.gz" cannot be read: it is cut short`, write: then(odelia, func(dir string) error {
			return os.Truncate(filepath.Join(dir, "Post_1.nii.gz"), 9999)
		})},

		"MAMA-MIA":            {write: named("DUKE_001/duke_001_0000", "DUKE_001/duke_001_0001", "DUKE_001/duke_001_0002", "DUKE_001/duke_001_0003")},
		"MAMA-MIA, flat":      {write: named("a_0000", "a_0001", "a_0002", "a_0003"), open: "a_0002.nii.gz"},
		"MAMA-MIA, no post 2": {write: named("a_0000", "a_0001", "", "a_0003"), phases: []int{0, 1, 3}, warning: "post 2 is missing"},
		"a case's number":     {write: fourD("case_0001.nii.gz")},

		"unilateral pair":         {write: halves("007_left", "007_RIGHT")},
		"unilateral pair, mixed":  {write: halves("007_right", "007_left"), refusal: "does not lie further to the patient's left"},
		"names in words":          {write: named("p7 pre", "p7 post1", "p7 post2", "p7 post3")},
		"names in words, one":     {write: named("p7 pre", "p7 post1", "p7 post2", "p7 post3"), open: "p7 post2.nii.gz"},
		"names that say nothing":  {write: named("a", "b", "c", "d"), unfit: "do not say which phases"},
		"one volume":              {write: named("t1"), open: "t1.nii.gz", unfit: "only one volume"},
		"4D of later phases only": {write: fourD("dyn_post.nii"), unfit: "may have nothing from before contrast"},

		"dcm2niix":                 {write: dcm2niix("-z y -f %s", editing(func(f *slice) { f.toSeries(9-f.phase, "dyn") }))},
		"dcm2niix, no times":       {write: dcm2niix("-f %s", editing(func(f *slice) { f.toSeries(8+f.phase, "dyn").set(tag.AcquisitionTime) })), untimed: true},
		"dcm2niix, without a JSON": {write: dcm2niix("-b n -f %d_%s", editing(func(*slice) {})), untimed: true},
	})
}

func TestOneUnmarkedFileMakesAStudyAPatients(t *testing.T) {
	dir := t.TempDir()
	named("Pre", "Post_1", "Post_2")(t, dir, small())
	simulated := fixture.Open(t, dir).Simulated
	fixture.Check(t, nifti.Write(filepath.Join(dir, "Post_1.nii.gz"), nifti.Image{Frames: []*volume.Volume{small().Phases[1].Volume}}))
	if !simulated || fixture.Open(t, dir).Simulated {
		t.Error("the marks do not decide")
	}
}

func TestACollectionListsItsStudiesAndNotItsMasks(t *testing.T) {
	dir, s := t.TempDir(), small()
	named("images/A_1/a_1_0000", "images/A_1/a_1_0001", "segmentations/a_1", "segmentations/a_2")(t, dir, s)
	named("flat/b_0000", "flat/b_0001")(t, dir, s)
	named("flat/c_0000", "flat/c_0001")(t, dir, s)
	fourD("4D/d.nii")(t, dir, s)
	fourD("4D/e.nii")(t, dir, s)
	halves("f_left", "f_right")(t, dir, s)
	halves("g_left", "h_right")(t, dir, s)
	entries, err := formats.Open(t.Context(), dir)
	fixture.Check(t, err)
	var ids []string
	for _, e := range entries {
		survey, err := e.Survey(t.Context())
		fixture.Check(t, err)
		if ids = append(ids, e.ID); len(survey.Series) != len(survey.Proposal) {
			t.Errorf("%s has another study's series: %+v", e.ID, survey.Series)
		}
	}
	if slices.Sort(ids); !slices.Equal(ids, []string{"A_1", "b", "c", "d", "e", "f", "g_left", "h_right"}) {
		t.Errorf("got %q", ids)
	}
}

func TestTheFilesOfACollectionLeadToItsStudies(t *testing.T) {
	const studies = 60 // their files are too many to be each other's series
	dir, voxel := t.TempDir(), volume.New(volume.Grid{Size: [3]int{1, 1, 1}, Axes: volume.LPS()}, []uint8{1})
	var paths []string
	for i := range 2 * studies {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("s%d_%04d.nii", i/2, i%2)))
		fixture.Check(t, nifti.Write(paths[i], nifti.Image{Frames: []*volume.Volume{voxel}}))
	}
	entries, err := formats.OpenAll(t.Context(), paths)
	if err != nil || len(entries) != studies {
		t.Fatalf("got %d studies, %v", len(entries), err)
	}
	for i, e := range entries {
		survey, err := e.Survey(t.Context())
		fixture.Check(t, err)
		if e.ID != fmt.Sprint("s", i) || len(survey.Series) != 2 || survey.Proposal[0].Series != e.ID+"_0000.nii" || survey.Proposal[1].Series != e.ID+"_0001.nii" {
			t.Errorf("study %d is %s, with %+v", i, e.ID, survey.Series)
		}
	}
}
