package formats_test

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	lib "github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/frame"
	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats/dicom"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/internal/parallel"
	"bilat/study"
)

// slice is one image of a simulated study, about to be written the way that some scanner would.
type slice struct {
	elements map[tag.Tag]*lib.Element
	phase, z int
	omitted  bool
}

func element(t tag.Tag, vr string, data any) *lib.Element {
	e, err := lib.NewElement(t, data)
	if vr != "" {
		e = &lib.Element{Tag: t, RawValueRepresentation: vr}
		e.Value, err = lib.NewValue(data)
	}
	if err != nil {
		panic(err)
	}
	return e
}

func (f *slice) put(e *lib.Element) { f.elements[e.Tag] = e }

// set replaces an element, or removes it for no values.
func (f *slice) set(t tag.Tag, values ...string) {
	if delete(f.elements, t); len(values) > 0 {
		f.put(element(t, "", values))
	}
}

func (f *slice) number(t tag.Tag, n int) { f.set(t, strconv.Itoa(n)) }

func (f *slice) text(t tag.Tag) string { return f.elements[t].Value.GetValue().([]string)[0] }

func (f *slice) pixels() []byte {
	return f.elements[tag.PixelData].Value.GetValue().(lib.PixelDataInfo).UnprocessedValueData
}

func (f *slice) setPixels(raw []byte) {
	f.put(element(tag.PixelData, "", lib.PixelDataInfo{IntentionallyUnprocessed: true, UnprocessedValueData: raw}))
}

func (f *slice) encapsulate(syntax string, stream []byte) {
	f.set(tag.TransferSyntaxUID, syntax)
	stream = append(stream, make([]byte, len(stream)%2)...)
	e := element(tag.PixelData, "OB", lib.PixelDataInfo{IsEncapsulated: true, Frames: []*frame.Frame{{Encapsulated: true, EncapsulatedData: frame.EncapsulatedFrame{Data: stream}}}})
	e.ValueLength = tag.VLUndefinedLength
	f.put(e)
}

func (f *slice) toSeries(number int, description string) *slice {
	f.set(tag.SeriesInstanceUID, fmt.Sprintf("1.2.%d", number))
	f.number(tag.SeriesNumber, number)
	f.set(tag.SeriesDescription, description)
	return f
}

func (f *slice) oneSeries() *slice { return f.toSeries(5, "dyn_eTHRIVE SENSE") }

// copied returns the slice as another image, with the pixels reversed unless it is exact.
func (f *slice) copied(id int, exact bool) *slice {
	c := &slice{elements: maps.Clone(f.elements), phase: f.phase, z: f.z}
	c.set(tag.SOPInstanceUID, fmt.Sprintf("1.2.%d.%d.%d", id, f.phase, f.z))
	if raw := slices.Clone(f.pixels()); !exact {
		slices.Reverse(raw)
		c.setPixels(raw)
	}
	return c
}

func (f *slice) copyAs(series int, description string) *slice {
	return f.copied(series, false).toSeries(series, description)
}

func slicesOf(t *testing.T, s *study.Study) (all []*slice) {
	dir := t.TempDir()
	fixture.Check(t, dicom.Write(t.Context(), dir, s))
	for _, p := range s.Phases {
		for z := range p.Volume.Size[2] {
			set, err := lib.ParseFile(filepath.Join(dir, fmt.Sprintf("phase%d/%04d.dcm", p.Number, z+1)), nil, lib.SkipProcessingPixelDataValue())
			fixture.Check(t, err)
			f := &slice{elements: map[tag.Tag]*lib.Element{}, phase: p.Number, z: z}
			for _, e := range set.Elements {
				f.put(e)
			}
			all = append(all, f)
		}
	}
	return all
}

func sorted(elements []*lib.Element) []*lib.Element {
	return slices.SortedFunc(slices.Values(elements), func(a, b *lib.Element) int { return a.Tag.Compare(b.Tag) })
}

// writeSlices names the files without an extension, and in no useful order.
func writeSlices(t *testing.T, dir string, all []*slice) {
	for i, f := range slices.DeleteFunc(all, func(f *slice) bool { return f.omitted }) {
		fixture.Check(t, atomicfile.Write(filepath.Join(dir, fmt.Sprintf("IM%d", (i+1)*7919%10007)), func(w io.Writer) error {
			return lib.Write(w, lib.Dataset{Elements: sorted(slices.Collect(maps.Values(f.elements)))}, lib.SkipVRVerification())
		}))
	}
}

// adding returns a layout that changes each slice with edit, and adds those that edit returns.
func adding(edit func(*slice) []*slice) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		all := slicesOf(t, s)
		for _, f := range all {
			all = append(all, edit(f)...)
		}
		writeSlices(t, dir, all)
	}
}

func editing(edit func(*slice)) writer {
	return adding(func(f *slice) []*slice { edit(f); return nil })
}

// enhanced returns a layout of multi-frame files. Edit changes the slices as for adding, and the frames
// of each file run through time before they run through space.
func enhanced(filePerPhase bool, edit func(*slice) []*slice) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		files := map[int][]*slice{}
		for _, f := range slicesOf(t, s) {
			f.oneSeries().set(tag.RescaleSlope, "1")
			f.set(tag.ComplexImageComponent, "MAGNITUDE")
			f.put(element(tag.TemporalPositionIndex, "", []int{f.phase + 1}))
			f.set(tag.FrameAcquisitionDateTime, "20000101"+f.text(tag.AcquisitionTime))
			number := map[bool]int{true: f.phase}[filePerPhase]
			files[number] = append(append(files[number], edit(f)...), f)
		}
		var out []*slice
		for _, frames := range files {
			frames = slices.DeleteFunc(frames, func(f *slice) bool { return f.omitted })
			if slices.SortStableFunc(frames, func(a, b *slice) int { return b.z - a.z }); len(frames) > 0 {
				out = append(out, multiFrame(frames))
			}
		}
		writeSlices(t, dir, out)
	}
}

func multiFrame(frames []*slice) *slice {
	file := frames[0].copied(99, true)
	groups := func(f *slice, members map[tag.Tag][]tag.Tag) (item []*lib.Element) {
		for sequence, tags := range members {
			var own []*lib.Element
			for _, t := range tags {
				own = append(own, f.elements[t])
				delete(file.elements, t)
			}
			item = append(item, element(sequence, "", [][]*lib.Element{sorted(own)}))
		}
		return sorted(item)
	}
	var pixels []byte
	var items [][]*lib.Element
	for _, f := range frames {
		pixels = append(pixels, f.pixels()...)
		items = append(items, groups(f, map[tag.Tag][]tag.Tag{
			tag.PlanePositionSequence: {tag.ImagePositionPatient}, tag.FrameContentSequence: {tag.TemporalPositionIndex, tag.FrameAcquisitionDateTime},
			tag.PixelValueTransformationSequence: {tag.RescaleSlope}, tag.MRImageFrameTypeSequence: {tag.ComplexImageComponent},
		}))
	}
	file.put(element(tag.SharedFunctionalGroupsSequence, "", [][]*lib.Element{groups(frames[0], map[tag.Tag][]tag.Tag{
		tag.PlaneOrientationSequence: {tag.ImageOrientationPatient}, tag.PixelMeasuresSequence: {tag.PixelSpacing, tag.SliceThickness},
	})}))
	file.put(element(tag.PerFrameFunctionalGroupsSequence, "", items))
	file.set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.4.1")
	file.set(tag.AcquisitionTime)
	file.number(tag.NumberOfFrames, len(frames))
	file.setPixels(pixels)
	return file
}

func run(t testing.TB, command string, args ...string) error {
	words := strings.Fields(command)
	if out, err := exec.CommandContext(t.Context(), words[0], append(words[1:], args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, out)
	}
	return nil
}

func need(t testing.TB, command string) {
	if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
		t.Skipf("this test needs %s; `make test` installs it", command)
	}
}

// transcode has a program rewrite each file under one folder into another.
func transcode(t *testing.T, command, from, to string) {
	need(t, command)
	var paths []string
	fixture.Check(t, filepath.WalkDir(from, func(path string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !strings.Contains(path, "Segmentation") { // the codecs refuse its single bits
			paths = append(paths, path)
		}
		return err
	}))
	fixture.Check(t, os.MkdirAll(to, 0o777))
	fixture.Check(t, parallel.Each(t.Context(), len(paths), func(i int) error {
		return run(t, command, paths[i], filepath.Join(to, strconv.Itoa(i)))
	}))
}

// through returns a layout whose files a program has rewritten.
func through(command string, write writer) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		plain := t.TempDir()
		write(t, plain, s)
		transcode(t, command, plain, dir)
	}
}

// highThroughput has OpenJPH compress each slice.
func highThroughput(t *testing.T, dir string, s *study.Study) {
	need(t, "ojph_compress")
	in, out := filepath.Join(t.TempDir(), "in.pgm"), filepath.Join(t.TempDir(), "out.j2c")
	editing(func(f *slice) {
		raw := slices.Clone(f.pixels())
		for pair := range slices.Chunk(raw, 2) {
			slices.Reverse(pair)
		}
		fixture.Check(t, os.WriteFile(in, append(fmt.Appendf(nil, "P5\n%d %d\n65535\n", s.Grid().Size[0], s.Grid().Size[1]), raw...), 0o666))
		fixture.Check(t, run(t, "ojph_compress -reversible true -num_decomps 2", "-i", in, "-o", out))
		stream, err := os.ReadFile(out)
		fixture.Check(t, err)
		f.encapsulate("1.2.840.10008.1.2.1", stream)
	})(t, dir, s)
	// The library writes no transfer syntax that it does not know.
	eachFile(t, dir, func(data []byte) []byte {
		return []byte(strings.Replace(string(data), "\x14\x001.2.840.10008.1.2.1\x00", "\x18\x001.2.840.10008.1.2.4.201\x00", 1))
	})
}

func eachFile(t *testing.T, dir string, change func([]byte) []byte) {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	fixture.Check(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		fixture.Check(t, err)
		fixture.Check(t, os.WriteFile(path, change(data), 0o666))
	}
}
