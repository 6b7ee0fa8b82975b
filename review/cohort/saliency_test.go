package cohort_test

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bilat/formats"
	"bilat/formats/nifti"
	"bilat/formats/npz"
	"bilat/formats/odelia"
	"bilat/inference"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/preprocess/recipe"
	"bilat/review/cohort"
	"bilat/study"
	"bilat/volume"
)

func writeArray(t *testing.T, path string, data []float32, shape ...int) {
	archive := filepath.Join(t.TempDir(), "a.npz")
	fixture.Check(t, npz.Write(archive, npz.Float32("a", data, shape...)))
	r, err := zip.OpenReader(archive)
	fixture.Check(t, err)
	defer r.Close()
	member, err := r.Open("a.npy")
	fixture.Check(t, err)
	content, _ := io.ReadAll(member)
	fixture.Check(t, atomicfile.WriteBytes(path, content))
}

// A map with a hot spot at a known place in each breast must have its peaks there, however it is stored.
func TestSaliencyMapsLieInTheRightPlace(t *testing.T) {
	cancer, truth := fixture.Cancer()
	studies := t.TempDir()
	fixture.Check(t, odelia.Write(t.Context(), filepath.Join(studies, "007"), cancer))
	entries, err := formats.Open(t.Context(), studies)
	fixture.Check(t, err)
	c := &inference.Case{Study: fixture.Open(t, studies)}
	a, err := c.Anatomy(t.Context())
	fixture.Check(t, err)
	spots := study.Pair[volume.Point]{Right: truth.Lesions[0].Centre, Left: a.Breasts.Left.Nipple.Add(volume.Point{L: 14, P: 35, S: -9})}
	on := func(grid volume.Grid) *volume.Volume {
		return volume.NewField(grid).Fill(func(i int) float32 {
			p := grid.ToPatient(grid.VoxelAt(i).Index())
			return float32(int(max(0, 120-10*min(p.Sub(spots.Left).Norm(), p.Sub(spots.Right).Norm()))))
		}).Volume()
	}
	stored, size := on(c.Study.Stored), c.Study.Stored.Size
	image := func(name string, v *volume.Volume) func(string) {
		return func(dir string) {
			fixture.Check(t, nifti.Write(filepath.Join(dir, name), nifti.Image{Frames: []*volume.Volume{v}}))
		}
	}
	// onRecipe lays the map out as the recipe's input is, which the Python tests hold against TorchIO.
	onRecipe := func(name string, apart bool) func(string) {
		r, err := recipe.New(recipe.Spec{Name: name})
		fixture.Check(t, err)
		input, err := r.Place(c.Study, a, nil)
		fixture.Check(t, err)
		labels, shape := input.Labels(on(c.Study.Grid()))
		data := volume.New(volume.Grid{Size: [3]int{len(labels), 1, 1}}, labels).Field().Data
		return func(dir string) {
			if !apart {
				writeArray(t, filepath.Join(dir, "007.npy"), data, shape...)
			} else {
				writeArray(t, filepath.Join(dir, "007_left_cam.npy"), data[:len(data)/2], shape[1:]...)
				writeArray(t, filepath.Join(dir, "007", "right.npy"), data[len(data)/2:], shape[1:]...)
			}
		}
	}
	bare := *stored
	bare.Origin, bare.Axes = volume.Point{}, volume.RAS()
	swapped := stored.Oriented([3]volume.Point{stored.Axes[2], stored.Axes[1], stored.Axes[0]})

	for name, run := range map[string]struct {
		write           func(dir string)
		recipe, warning string
	}{
		"NIfTI":             {write: image("maps/007.nii.gz", stored)},
		"NIfTI, coarse":     {write: image("7_saliency.nii", on(c.Study.Grid().Isotropic(3).Oriented([3]volume.Point{{P: 1}, {S: -1}, {L: -1}})))},
		"NIfTI, no affine":  {write: image("007/heatmap.nii.gz", &bare)},
		"SimpleITK's array": {write: func(dir string) { writeArray(t, dir+"/007.npy", stored.Field().Data, size[2], size[1], size[0]) }},
		"nibabel's array":   {write: func(dir string) { writeArray(t, dir+"/007.npy", swapped.Field().Data, size[:]...) }},
		"mst":               {write: onRecipe("mst", false), recipe: "mst"},
		"prism, by breast":  {write: onRecipe("prism", true), recipe: "prism"},
		"swin-mip":          {write: onRecipe("swin-mip", false), recipe: "swin-mip"},
		"an unnamed recipe": {write: onRecipe("prism", false), warning: "must name its recipe"},
		"another shape":     {write: func(dir string) { writeArray(t, dir+"/007.npy", make([]float32, 60), 3, 4, 5) }, warning: "neither the study's"},
	} {
		dir := t.TempDir()
		run.write(dir)
		fixture.Check(t, os.WriteFile(dir+"/scores.csv", []byte("id,side,score\n007,left,0.2\n007,right,0.9"), 0o666))
		fixture.Check(t, os.WriteFile(dir+"/run.json", []byte(`{"name": "mine", "recipe": "`+run.recipe+`"}`), 0o666))
		runs, problems, err := cohort.New(entries).ReadRuns(t.Context(), dir)
		fixture.Check(t, err)
		library := &inference.Library{External: []*inference.External{runs[0].Model()}}
		r, err := library.Analyze(t.Context(), c, inference.Options{Model: "mine"})
		fixture.Check(t, err)
		if warnings := strings.Join(r.Scores.Warnings, ""); problems != nil || !strings.Contains(warnings, run.warning) || (r.Scores.Heatmap == nil) != (run.warning != "") {
			t.Errorf("%s: the problems are %v, and the warnings %q", name, problems, warnings)
		} else if r.Scores.Heatmap != nil && slices.ContainsFunc([]study.Side{study.Left, study.Right}, func(side study.Side) bool {
			off := r.Scores.Heatmap.Peaks.On(side).Sub(*spots.On(side))
			if run.recipe == "swin-mip" { // a projection has no depth
				off.S = 0
			}
			return off.Norm() > 4
		}) {
			t.Errorf("%s peaks at %.0f, want %.0f", name, r.Scores.Heatmap.Peaks, spots)
		}
	}
}
