package formats_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats"
	"bilat/formats/nifti"
	"bilat/internal/fixture"
	"bilat/preprocess/anatomy"
	"bilat/study"
	"bilat/volume"
)

// implicit encodes an element in implicit VR little endian.
func implicit(t tag.Tag, value ...string) string {
	joined := strings.Join(value, "")
	head, _ := binary.Append(nil, binary.LittleEndian, [4]uint16{t.Group, t.Element, uint16(len(joined)), 0})
	return string(head) + joined
}

// tinySEG returns a binary segmentation with frames of 3 x 3 at these heights, 2 mm thick and wholly marked.
func tinySEG(heights ...float64) string {
	var frames []string
	for _, s := range heights {
		frames = append(frames, implicit(tag.Item, implicit(tag.ImagePositionPatient, fmt.Sprintf(`-50\10\%g`, s))))
	}
	return implicit(tag.Modality, "SEG ") + implicit(tag.SliceThickness, "2 ") + implicit(tag.ImageOrientationPatient, `1\0\0\0\1\0 `) +
		implicit(tag.NumberOfFrames, fmt.Sprint(len(heights))) + implicit(tag.Rows, "\x03\x00") + implicit(tag.Columns, "\x03\x00") +
		implicit(tag.PixelSpacing, `1\1 `) + implicit(tag.BitsAllocated, "\x01\x00") + implicit(tag.SegmentationType, "BINARY") +
		implicit(tag.PerFrameFunctionalGroupsSequence, frames...) + implicit(tag.PixelData, strings.Repeat("\xff", (9*len(heights)+7)/8))
}

func saved(t *testing.T, dir, content string) string {
	path := filepath.Join(dir, "mask.dcm")
	fixture.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func savedImage(t *testing.T, v *volume.Volume) string {
	path := filepath.Join(t.TempDir(), "mask.nii")
	fixture.Check(t, nifti.Write(path, nifti.Image{Frames: []*volume.Volume{v}}))
	return path
}

func TestTheSpacingOfASparseSegmentation(t *testing.T) {
	for want, heights := range map[float64][]float64{2: {40, 4, 10}, 2.4: {0, 2.4, 4.8, 48}, 1: {0, 1, 2, 9}} {
		m, err := formats.OpenMask(t.Context(), saved(t, t.TempDir(), tinySEG(heights...)))
		fixture.Check(t, err)
		if got := m.Labels.Spacing()[2]; math.Abs(got-want) > 1e-6 || int(m.Labels.Volume().Sum()) != 9*len(heights) {
			t.Errorf("frames at %v lie %v mm apart, and mark %v voxels", heights, got, m.Labels.Volume().Sum())
		}
		for _, s := range heights {
			if m.Labels.AtPoint(volume.Point{L: -49, P: 11, S: s}) != 1 {
				t.Errorf("of frames at %v, none is at %v", heights, s)
			}
		}
	}
}

func TestEachSegmentLandsOnItsOwnVoxels(t *testing.T) {
	s, truth := fixture.Cancer()
	m, err := formats.OpenMask(t.Context(), savedImage(t, truth.Breasts.Volume().Oriented(sagittal())))
	fixture.Check(t, err)
	segments, err := m.On(s)
	if err != nil || len(segments) != 2 {
		t.Fatalf("got %v, %v", segments, err)
	}
	for i, side := range study.Sides() {
		own, want := segments[i].Labels, bytes.Count(truth.Breasts.Data, []byte{byte(side)})
		var got int
		for offset, marked := range own.Data {
			if marked == 1 && truth.Breasts.AtPoint(own.ToPatient(own.VoxelAt(offset).Index())) == uint8(side) {
				got++
			}
		}
		if got != want || int(own.Volume().Sum()) != want {
			t.Errorf("%s has %d of the %v breast's %d voxels, and %v in all", segments[i].Name, got, side, want, own.Volume().Sum())
		}
	}
}

// The user can say which way the axes run, but not where the patient lay.
func TestNothingWithAPositionIsLaidOverAStudyWithout(t *testing.T) {
	dir := t.TempDir()
	named("Pre.nii", "Post_1.nii", "T2.nii")(t, dir, small())
	for _, name := range []string{"Pre.nii", "Post_1.nii"} {
		const sformCode = 254
		file, err := os.ReadFile(filepath.Join(dir, name))
		fixture.Check(t, err)
		file[sformCode] = 0
		fixture.Check(t, os.WriteFile(filepath.Join(dir, name), file, 0o666))
	}
	asFound := fixture.Open(t, dir)
	withAxes, err := asFound.Survey.Load(t.Context(), &study.Choice{Axes: "LPS"}, func(float64) {})
	fixture.Check(t, err)
	m, err := formats.OpenMask(t.Context(), savedImage(t, volume.NewField(small().Grid()).Fill(func(int) float32 { return 1 }).Volume()))
	fixture.Check(t, err)
	for _, s := range []*study.Study{asFound, withAxes} {
		_, err := m.On(s)
		contains(t, "mask's refusal", text(err), "no position in the patient")
		_, err = s.ReadOther(t.Context(), s.Other[0])
		contains(t, "T2's refusal", text(err), "no position in the patient")
	}
}

func TestProbabilitiesAreCutAtAHalf(t *testing.T) {
	f := volume.NewField(volume.Grid{Size: [3]int{4, 4, 4}, Axes: volume.LPS()})
	copy(f.Data, []float32{0.2, 0.49, 0.5, 1})
	m, err := formats.OpenMask(t.Context(), savedImage(t, f.Volume()))
	fixture.Check(t, err)
	if !bytes.Equal(m.Labels.Data[:5], []byte{0, 0, 1, 1, 0}) || len(m.Segments) != 1 {
		t.Errorf("got %v of %q", m.Labels.Data[:5], m.Segments)
	}
}

func TestWhatIsNoMaskIsRefused(t *testing.T) {
	s, _ := fixture.Cancer()
	post := s.Phases[1].Volume.Field()
	highest := slices.Max(post.Data)
	narrow := volume.NewLabels(post.Grid)
	for i, value := range post.Data {
		narrow.Data[i] = uint8(255 * value / highest)
	}
	seg := func(content string) string { return saved(t, t.TempDir(), content) }
	for _, c := range [][2]string{
		{savedImage(t, s.Phases[1].Volume), "an image and no mask"},
		{savedImage(t, narrow.Volume()), "an image and no mask"},
		{savedImage(t, post.Fill(func(i int) float32 { return post.Data[i] / highest }).Volume()), "an image and no mask"},
		{savedImage(t, volume.NewLabels(post.Grid).Volume()), "marks nothing"},
		{t.TempDir(), "not a file"},
		{filepath.Join(t.TempDir(), "gone.nii"), "cannot open"},
		{seg("a shopping list"), "is no mask"},
		{seg(implicit(tag.Modality, "MR")), `"MR", and no segmentation`},
		{seg(strings.ReplaceAll(tinySEG(0, 2), "\xff\xff\xff", "\x00\x00\x00")), "marks nothing"},
		{seg(strings.ReplaceAll(tinySEG(0, 2), `1\0\0\0\1\0`, `0\0\0\0\0\0`)), "where its frames lie"},
		{seg(tinySEG(0, 2, 4.9, 6.3, 9)), "even grid"},
		{seg(tinySEG(0, 2, 2e6)), "the limit"},
		{seg(strings.ReplaceAll(tinySEG(0), "\x00\x03\x00", "\x00\xff\xff")), "cut short"},
	} {
		if _, err := formats.OpenMask(t.Context(), c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("got %v, want the path and %q", err, c[1])
		}
	}
}

func TestADamagedSegmentationIsRefusedOrWhole(t *testing.T) {
	whole, dir := tinySEG(0, 2, 8), t.TempDir()
	for i := range len(whole) {
		if _, err := formats.OpenMask(t.Context(), saved(t, dir, whole[:i])); err == nil {
			t.Errorf("the first %d of %d bytes were read as a mask", i, len(whole))
		}
		for _, other := range []string{"\x00", "9", "\xff"} {
			m, err := formats.OpenMask(t.Context(), saved(t, dir, whole[:i]+other+whole[i+1:]))
			if err == nil && (m.Labels.Validate() != nil || int(slices.Max(m.Labels.Data)) != len(m.Segments)) {
				t.Errorf("%q at byte %d gives %q on %v", other, i, m.Segments, m.Labels.Grid)
			}
		}
	}
}

func TestARealFractionalSegmentationCoversItsBreast(t *testing.T) {
	s := fixture.Open(t, fixture.Data(t, "nact-06"))
	a, err := anatomy.Find(s)
	fixture.Check(t, err)
	m, err := formats.OpenMask(t.Context(), fixture.Data(t, "nact-06/mask/1-1.dcm"))
	fixture.Check(t, err)
	var inside, all float64
	for i, label := range m.Labels.Data {
		if label != 0 {
			all++
			if a.Mask.AtPoint(m.Labels.ToPatient(m.Labels.VoxelAt(i).Index())) == uint8(study.Left) {
				inside++
			}
		}
	}
	if inside < 0.9*all || m.StudyID != s.ID || m.Space != s.Survey.Series[0].Space || !slices.Equal(m.Segments, []string{"Breast"}) {
		t.Errorf("%.0f of %.0f voxels of %q lie in the left breast; the study is %s", inside, all, m.Segments, m.StudyID)
	}
}
