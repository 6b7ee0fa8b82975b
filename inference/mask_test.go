package inference_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bilat/formats/nifti"
	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/preprocess/anatomy"
	"bilat/volume"
)

func withMaskFile(t *testing.T, mask *volume.Volume) (*anatomy.Anatomy, error) {
	path := filepath.Join(t.TempDir(), "mask.nii")
	fixture.Check(t, nifti.Write(path, nifti.Image{Frames: []*volume.Volume{mask}}))
	s, _ := fixture.Cancer()
	return (&inference.Case{Study: s, Masker: inference.MaskFile(path)}).Anatomy(t.Context())
}

func TestAMaskFileInAnyOrientation(t *testing.T) {
	_, truth := fixture.Cancer()
	mask := truth.Breasts.Volume()
	swapped := volume.NewField(mask.Grid).Fill(func(i int) float32 { return [3]float32{0, 2, 1}[truth.Breasts.Data[i]] })
	oblique, turn := mask.Isotropic(2), fixture.Rotation(volume.Point{L: 1, S: 1}, 4)
	for axis, step := range oblique.Axes {
		oblique.Axes[axis] = turn(step)
	}
	for name, file := range map[string]*volume.Volume{
		"RAS":                 mask.Oriented(volume.RAS()),
		"sagittal":            mask.Oriented([3]volume.Point{{P: 1}, {S: -1}, {L: -1}}),
		"with labels swapped": swapped.Volume(),
		"coarse and oblique":  volume.NewField(mask.Grid).Fill(func(i int) float32 { return min(swapped.Data[i], 1) }).Volume().Reslice(oblique).Volume(),
	} {
		a, err := withMaskFile(t, file)
		fixture.Check(t, err)
		var wrong, all float64
		for i, want := range truth.Breasts.Data {
			if got := a.Mask.Data[i]; got != 0 || want != 0 {
				all, wrong = all+1, wrong+map[bool]float64{true: 1}[got != want]
			}
		}
		if allowed := map[bool]float64{false: 0.005, true: 0.12}[strings.HasPrefix(name, "coarse")]; wrong/all > allowed {
			t.Errorf("%s: %.1f%% of the voxels differ", name, 100*wrong/all)
		}
	}
}

func TestAFileThatIsNoMaskOfTheStudyIsRefused(t *testing.T) {
	s, truth := fixture.Cancer()
	elsewhere := volume.New(s.Grid(), slices.Clone(truth.Breasts.Data))
	elsewhere.Origin.S += 500
	for want, file := range map[string]*volume.Volume{"an image and no mask": s.Phases[1].Volume, "neither breast": elsewhere} {
		if _, err := withMaskFile(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
