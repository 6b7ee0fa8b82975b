package formats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats/dicom"
	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

func none(*slice) []*slice { return nil }

func clockAt(seconds float64) string {
	return time.Date(2000, 1, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(seconds * float64(time.Second))).Format("150405.000")
}

// losslessTools are other people's programs that rewrite a file in another encoding.
var losslessTools = []string{
	"dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmconv +ti -F", "dcmconv +te -e", "dcmcrle", "dcmcjpeg", "dcmcjpls",
	"gdcmconv --jpeg", "gdcmconv --jpegls", "gdcmconv --j2k", "gdcmconv --rle", "gdcmconv --deflated",
}

func TestEncodings(t *testing.T) {
	layouts := map[string]layout{
		"HTJ2K": {write: highThroughput},
		"signed": {write: editing(func(f *slice) {
			raw := slices.Clone(f.pixels())
			for i := 1; i < len(raw); i += 2 {
				raw[i] -= 8
			}
			f.setPixels(raw)
			f.put(element(tag.PixelRepresentation, "", []int{1}))
			f.set(tag.RescaleIntercept, "2048")
		})},
		"no preamble": {write: func(t *testing.T, dir string, s *study.Study) {
			editing(func(*slice) {})(t, dir, s)
			eachFile(t, dir, func(data []byte) []byte { return data[132:] })
		}},
		"a file for each slice, in fragments": {write: through("dcmcjpeg +fs 1", editing(func(*slice) {}))},
	}
	for _, tool := range append([]string{"dcmcjpeg +fs 1 -ot", "dcmcjpls +fs 1"}, losslessTools...) {
		layouts[tool] = layout{write: through(tool, enhanced(true, none))}
	}
	for predictor := 2; predictor <= 7; predictor++ {
		tool := fmt.Sprint("dcmcjpeg +el +sv ", predictor)
		layouts[tool] = layout{write: through(tool, enhanced(false, none))}
	}
	conform(t, layouts)
}

// rescaled multiplies a slice's pixels by a whole number.
func (f *slice) rescaled(factor int) {
	raw := slices.Clone(f.pixels())
	for pair := range slices.Chunk(raw, 2) {
		value := (int(pair[0]) | int(pair[1])<<8) * factor
		pair[0], pair[1] = byte(value), byte(value>>8)
	}
	f.setPixels(raw)
}

func ownSlope(f *slice) []*slice {
	f.rescaled(1 << (f.z % 3))
	f.set(tag.RescaleSlope, []string{"1", "0.5", "0.25"}[f.z%3])
	return nil
}

func TestVendorLayouts(t *testing.T) {
	at := func(f *slice) float64 { return small().Phases[f.phase].Time }
	conform(t, map[string]layout{
		"one series, with shuffled instance numbers": {write: editing(func(f *slice) { f.oneSeries().number(tag.InstanceNumber, (f.z*4+f.phase)*37%101) })},
		"one series, by temporal position": {untimed: true, write: editing(func(f *slice) {
			f.oneSeries().set(tag.AcquisitionTime, "120000")
			f.number(tag.TemporalPositionIdentifier, f.phase+1)
			f.number(tag.InstanceNumber, (f.z*4+f.phase)*37%101)
		})},
		"one series, a trigger time for each slice": {write: editing(func(f *slice) {
			f.oneSeries().set(tag.AcquisitionTime, "120000")
			f.number(tag.AcquisitionNumber, min(f.phase+1, 2))
			f.number(tag.TriggerTime, int(at(f)+150)*1000+f.z*20)
		})},
		"one series, no times": {untimed: true, write: editing(func(f *slice) {
			f.oneSeries().set(tag.AcquisitionTime)
			f.number(tag.InstanceNumber, f.phase*11+f.z+1)
		})},
		"one series, no times, slice by slice": {untimed: true, write: editing(func(f *slice) {
			f.oneSeries().set(tag.AcquisitionTime)
			f.number(tag.InstanceNumber, f.z*4+f.phase+1)
		})},
		"pre, then one series with a clock of its own": {write: editing(func(f *slice) {
			if f.set(tag.AcquisitionTime); f.phase > 0 {
				f.oneSeries().number(tag.TriggerTime, int(at(f))*1000)
			}
		})},
		"GE's names, no times": {untimed: true, write: editing(func(f *slice) {
			f.set(tag.AcquisitionTime)
			f.set(tag.SeriesDescription, strings.TrimPrefix(fmt.Sprintf("Ph%d/Ax Vibrant PRE/POST", f.phase), "Ph0/"))
		})},
		"Siemens' content time is no clock": {untimed: true, write: editing(func(f *slice) {
			f.set(tag.AcquisitionTime)
			f.set(tag.Manufacturer, "SIEMENS")
			f.set(tag.ContentTime, clockAt(float64(f.phase*7)))
		})},
		"series numbered backwards": {write: editing(func(f *slice) { f.number(tag.SeriesNumber, 9-f.phase) })},
		"across midnight": {write: editing(func(f *slice) {
			f.set(tag.AcquisitionTime, []string{"235630", "235900", "000050", "000240"}[f.phase])
		})},
		"a frame of reference for each series": {write: editing(func(f *slice) { f.set(tag.FrameOfReferenceUID, fmt.Sprint("1.3.", f.phase)) })},
		"fat sat is no Dixon fat":              {write: editing(func(f *slice) { f.toSeries(5, "Fat Sat dyn") })},
		"Philips' scale for each series": {write: editing(func(f *slice) {
			f.rescaled(1 << f.phase)
			f.number(tag.RescaleSlope, 1+f.phase*3) // the display's scale, which says nothing about the signal
			f.put(element(tag.Tag{Group: 0x2005, Element: 0x11}, "LO", []string{"Philips MR Imaging DD 001"}))
			f.put(element(tag.Tag{Group: 0x2005, Element: 0x110E}, "FL", []float64{0.25 * float64(int(1)<<f.phase)}))
		})},
		"a slope for each slice":   {write: adding(ownSlope)},
		"a slope for each frame":   {write: enhanced(false, ownSlope)},
		"XA's file for each phase": {write: enhanced(true, none)},
		"magnitude and phase frames in one object": {write: enhanced(false, func(f *slice) []*slice {
			angle := f.copied(1, false)
			angle.set(tag.ComplexImageComponent, "PHASE")
			return []*slice{angle}
		})},
		"3D and 4D images in one series": {write: adding(func(f *slice) (static []*slice) {
			if f.oneSeries(); f.phase == 3 {
				static = append(static, f.copied(1, false))
				static[0].set(tag.AcquisitionTime, "110000")
			}
			f.number(tag.TemporalPositionIdentifier, f.phase+1)
			return static
		})},
		"Dixon in one series": {write: adding(func(f *slice) (others []*slice) {
			f.oneSeries().set(tag.ImageType, "DERIVED", "PRIMARY", "W", "W", "DERIVED")
			for i, part := range []string{"F", "IP", "OP"} {
				others = append(others, f.copied(i, false))
				others[i].set(tag.ImageType, "DERIVED", "PRIMARY", part, part, "DERIVED")
			}
			return others
		})},
		"among other series": {write: adding(func(f *slice) (others []*slice) {
			if f.phase != 1 {
				return nil
			}
			for i, name := range strings.Split("dyn SUB1,dyn_MIP_TRA,PJN:dyn,dyn: SER,dyn: PE1,VOLSER,3-pl loc,dyn_F,dyn_in,dyn_opp,FAT: dyn,DWI,t2_tse,STIR,(4/2/1)-(3/2/1),dyn,tra,ax t1 pre,ep2d", ",") {
				others = append(others, f.copyAs(20+i, name))
			}
			others[15].set(tag.ImageType, "ORIGINAL", "PRIMARY", "M", "SUB")
			others[16].set(tag.EchoTime, "90")
			others[17].set(tag.FlipAngle, "20")
			others[18].put(element(tag.DiffusionBValue, "", []float64{800}))
			return others
		})},
		"beside a corrected copy": {warning: "another dynamic run", write: adding(func(f *slice) []*slice { return []*slice{f.copyAs(30+f.phase, "dyn MOCO")} })},
		"beside an ultrafast run": {warning: "another dynamic run", write: adding(func(f *slice) (fast []*slice) {
			for i := range 2 {
				fast = append(fast, f.copied(i, false).toSeries(9, "twist"))
				fast[i].set(tag.RepetitionTime, "3")
				fast[i].set(tag.AcquisitionTime, clockAt(float64(5*(2*f.phase+i)-50)))
			}
			return fast
		})},
		"two baselines": {warning: "another phase from before contrast", write: adding(func(f *slice) (first []*slice) {
			if f.oneSeries(); f.phase == 0 {
				first = append(first, f.copied(1, true))
				first[0].set(tag.AcquisitionTime, "115000")
				raw := slices.Clone(f.pixels())
				for i := 0; i < len(raw); i += 2 {
					raw[i] ^= 1
				}
				first[0].setPixels(raw)
			}
			return first
		})},
	})
}

func TestFaultyExports(t *testing.T) {
	omit := func(where func(*slice) bool) writer { return editing(func(f *slice) { f.omitted = where(f) }) }
	inOne := func(edit func(*slice)) writer { return editing(func(f *slice) { edit(f.oneSeries()) }) }
	cut := func(phase int, length int64) writer {
		return func(t *testing.T, dir string, s *study.Study) {
			fixture.Check(t, dicom.Write(t.Context(), dir, s))
			fixture.Check(t, os.Truncate(filepath.Join(dir, fmt.Sprintf("phase%d/0003.dcm", phase)), length))
		}
	}
	conform(t, map[string]layout{
		"every file twice":                {write: adding(func(f *slice) []*slice { return []*slice{f} })},
		"every file twice, with new UIDs": {warning: "place, time and number of another", write: adding(func(f *slice) []*slice { return []*slice{f.copied(1, true)} })},
		"every series twice": {warning: "a copy of an earlier phase", write: adding(func(f *slice) []*slice {
			f.toSeries(10+2*f.phase, "dyn")
			return []*slice{f.copied(1, true).toSeries(11+2*f.phase, "dyn")}
		})},

		"post 2 has few slices":            {phases: []int{0, 1, 3}, warning: "has 4 of 11 slices", write: omit(func(f *slice) bool { return f.phase == 2 && f.z >= 4 })},
		"post 1 lacks a slice":             {refusal: "has 10 of 11 slices", write: omit(func(f *slice) bool { return f.phase == 1 && f.z == 5 })},
		"all lack a slice":                 {refusal: "a gap of 24.0 mm after slice 5", write: omit(func(f *slice) bool { return f.z == 5 })},
		"one series, post 1 lacks a slice": {refusal: `volume 2" has 10 of 11 slices`, write: inOne(func(f *slice) { f.omitted = f.phase == 1 && f.z == 5 })},
		"one series, post 2 lacks a slice": {phases: []int{0, 1, 3}, warning: "has 10 of 11", write: inOne(func(f *slice) { f.omitted = f.phase == 2 && f.z == 0 })},
		"post 1 is cut in its pixels":      {refusal: "cut short, 0003.dcm", write: cut(1, 3000)},
		"post 1 is cut in its header":      {refusal: "has 10 of 11 slices", write: cut(1, 300)},
		"post 3 is cut":                    {phases: []int{0, 1, 2}, warning: "cut short, 0003.dcm", write: cut(3, 3000)},

		"no post 2": {phases: []int{0, 1, 3}, warning: "post 2 is missing", write: omit(func(f *slice) bool { return f.phase == 2 })},
		"no post 1": {phases: []int{0, 2, 3}, untimed: true, unfit: "first phase after contrast is missing", write: omit(func(f *slice) bool { return f.phase == 1 })},
		"no pre":    {phases: []int{1, 2, 3}, unfit: "before contrast is missing", write: omit(func(f *slice) bool { return f.phase == 0 })},
		"no post 1, by instance number": {phases: []int{0, 2, 3}, untimed: true, unfit: "first phase after contrast is missing", write: inOne(func(f *slice) {
			f.number(tag.InstanceNumber, f.phase*11+f.z+1)
			f.omitted = f.phase == 1
		})},
		"no post 2, by acquisition number": {phases: []int{0, 1, 3}, warning: "post 2 is missing", write: inOne(func(f *slice) {
			f.number(tag.AcquisitionNumber, f.phase+1)
			f.omitted = f.phase == 2
		})},
		"no pre, by temporal position": {phases: []int{1, 2, 3}, unfit: "before contrast is missing", write: enhanced(true, func(f *slice) []*slice {
			f.omitted = f.phase == 0
			return nil
		})},
		"no pre, by GE's names": {unfit: "may not be from before contrast", write: editing(func(f *slice) {
			f.set(tag.SeriesDescription, fmt.Sprintf("Ph%d/ax dyn", f.phase))
			f.omitted = f.phase == 0
		})},
		"no pre, and a date in the names": {phases: []int{1, 2, 3}, unfit: "before contrast is missing", write: editing(func(f *slice) {
			f.set(tag.SeriesDescription, fmt.Sprint("dyn post ", 20240100+f.phase))
			f.omitted = f.phase == 0
		})},
		"no pre, and nothing says so": {unfit: "missing", write: inOne(func(f *slice) { f.omitted = f.phase == 0 })},
		"only the third time point": {unfit: "no dynamic run", write: inOne(func(f *slice) {
			f.number(tag.TemporalPositionIdentifier, f.phase+1)
			f.omitted = f.phase != 2
		})},

		"nothing orders the images": {refusal: "no time or number", write: inOne(func(f *slice) { f.set(tag.AcquisitionTime) })},
		"only shuffled instance numbers": {refusal: "no time or number", write: inOne(func(f *slice) {
			f.set(tag.AcquisitionTime)
			f.number(tag.InstanceNumber, (f.z*4+f.phase)*37%101)
		})},
		"nothing orders the series": {unfit: "no times or numbers", write: editing(func(f *slice) {
			f.set(tag.AcquisitionTime)
			f.set(tag.SeriesNumber)
			f.set(tag.SeriesDescription, "dyn")
		})},
		"pre comes last": {unfit: "out of order", write: inOne(func(f *slice) { f.set(tag.AcquisitionTime, clockAt(float64((f.phase+3)%4*90))) })},
		"two like runs": {unfit: "could begin the dynamic run", write: adding(func(f *slice) []*slice {
			other := f.copyAs(30+f.phase, "vibe")
			other.set(tag.FlipAngle, "25")
			return []*slice{other}
		})},
		"a brain":     {unfit: "body part as BRAIN", write: editing(func(f *slice) { f.set(tag.BodyPartExamined, "BRAIN") })},
		"no position": {unfit: "without a position", write: editing(func(f *slice) { f.set(tag.ImageOrientationPatient) })},
		"too wide":    {refusal: "the limit is 3000 mm", write: editing(func(f *slice) { f.set(tag.PixelSpacing, "500", "500") })},
	})
}

func TestTwoSagittalStacksAreOneStudy(t *testing.T) {
	want := turned(small(), sagittal())
	middle := want.Grid().Size[2] / 2
	between := func(z int) bool { return z >= middle-2 && z < middle+2 }
	blanked := fixture.Map(want, func(v *volume.Volume) *volume.Volume {
		f := v.Field()
		return f.Fill(func(i int) float32 { return map[bool]float32{false: f.Data[i]}[between(f.VoxelAt(i)[2])] }).Volume()
	})
	for name, edit := range map[string]func(*slice){
		"in one series":             func(f *slice) { f.oneSeries() },
		"a series for each phase":   func(*slice) {},
		"a series for each breast":  func(f *slice) { f.toSeries(5+f.z/middle%2+f.z/(2*middle), "dyn") },
		"each with its laterality ": func(f *slice) { f.set(tag.ImageLaterality, map[bool]string{true: "R", false: "L"}[f.z < middle]) },
	} {
		t.Run(name, func(t *testing.T) {
			layout{write: func(t *testing.T, dir string, _ *study.Study) {
				editing(func(f *slice) { edit(f); f.omitted = between(f.z) })(t, dir, want)
			}}.check(t, blanked)
		})
	}
}

func TestPhasesOnDifferentGrids(t *testing.T) {
	s := fixture.Map(small(), func(v *volume.Volume) *volume.Volume { return v })
	// Each voxel of post 2 becomes four, and post 3 lies a row further back.
	fine, own := s.Grid().Divided([3]int{2 * s.Grid().Size[0], 2 * s.Grid().Size[1], s.Grid().Size[2]}), s.Grid().Bounds()
	own.Min[1], own.Max[1] = 1, own.Max[1]+1
	for i, grid := range map[int]volume.Grid{2: fine, 3: s.Grid().Crop(own)} {
		s.Phases[i].Volume = whole(s.Phases[i].Volume.Resample(grid, volume.Nearest))
	}
	own.Max[1]--
	for name, write := range map[string]writer{"DICOM": editing(func(*slice) {}), "NIfTI": named("Pre", "Post_1", "Post_2", "Post_3")} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, s)
			got, want := fixture.Open(t, dir), fixture.Crop(small(), own)
			contains(t, "warning", strings.Join(got.Warnings, " "), "was resampled. The images were cut")
			if len(got.Phases) != 4 || !got.Grid().Same(want.Grid()) {
				t.Fatalf("got %+v on %+v", got.Phases, got.Grid())
			}
			for i, p := range got.Phases {
				if !slices.Equal(whole(p.Volume.Field()).Field().Data, want.Phases[i].Volume.Field().Data) {
					t.Errorf("%s differs", p.Name())
				}
			}
		})
	}
}

func whole(f *volume.Field) *volume.Volume {
	data := make([]uint16, f.Len())
	for i, value := range f.Data {
		data[i] = uint16(value + 0.5)
	}
	return volume.New(f.Grid, data)
}
