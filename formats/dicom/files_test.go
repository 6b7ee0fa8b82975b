package dicom

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bilat/formats/dicom/codec"
	"bilat/formats/source"
	"bilat/study/phantom"
)

type reference struct {
	Names   []string `json:"patient_names"`
	Shape   []int
	Spacing []float64
	Samples int
	Sum     *float64
	Lossy   bool
}

// publicFiles returns what pydicom and dcmtk read from the public test files, by path.
func publicFiles(t testing.TB) map[string]reference {
	dir := filepath.Join(os.Getenv("BILAT_TESTDATA"), "formats")
	raw, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		return nil
	}
	var expected struct {
		Files map[string]reference `json:"dicom_files"`
	}
	if err := json.Unmarshal(raw, &expected); err != nil {
		t.Fatal(err)
	}
	files := map[string]reference{}
	for name, want := range expected.Files {
		files[filepath.Join(dir, name)] = want
	}
	return files
}

func needPublicFiles(t *testing.T) map[string]reference {
	files := publicFiles(t)
	if files == nil {
		t.Skip("this test needs the public test files; set BILAT_TESTDATA")
	}
	return files
}

func sumOfFile(t *testing.T, f *file) (sum float64, err error) {
	e := &exam{files: []*file{f}}
	e.findRuns()
	v, _ := e.survey(t.Context())
	for i, series := range v.Series {
		if series.Problem != nil {
			return 0, series.Problem
		}
		scan := v.Read(t.Context(), []int{i}, func(float64) {})[0]
		if scan.Err != nil {
			return 0, scan.Err
		}
		sum += scan.Volume.Sum()
	}
	return sum, nil
}

func TestEveryPublicImageEqualsItsReference(t *testing.T) {
	refusals := map[string]string{
		"JPGExtended.dcm":                          "lossy 12-bit JPEG",
		"HTJ2KLossless_08_RGB.dcm":                 "in colour",
		"JPEG2000-embedded-sequence-delimiter.dcm": "damaged", // the references cannot read it either
	}
	var compared int
	for path, want := range needPublicFiles(t) {
		name := filepath.Base(path)
		f, err := readFile(source.OnDisk(path))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if want.Names != nil && !strings.HasPrefix(name, "chrSQ") && strings.TrimRight(f.patient.Name, "=") != want.Names[0] { // those are in sequences
			t.Errorf("%s: the name is %q, want %q", name, f.patient.Name, want.Names[0])
		}
		if want.Sum == nil && refusals[name] == "" {
			continue
		}
		sum, err := sumOfFile(t, f)
		if refusal := refusals[name]; refusal != "" {
			if err == nil || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s: got %v, want %q", name, err, refusal)
			}
			continue
		}
		k, tolerance := f.images[0].kind, 1e-6*math.Abs(*want.Sum)
		if want.Lossy {
			tolerance = f.images[0].slope * float64(k.columns*k.rows)
		}
		if compared++; err != nil || math.Abs(sum-*want.Sum) > tolerance || !slices.Equal(want.Shape, []int{k.columns, k.rows, len(f.images)}) {
			t.Errorf("%s: sum %v of %d frames (%v), want %v of %v", name, sum, len(f.images), err, *want.Sum, want.Shape)
		}
		if want.Spacing != nil && math.Abs(k.right.Norm()-want.Spacing[0])+math.Abs(k.down.Norm()-want.Spacing[1]) > 1e-4 {
			t.Errorf("%s: the steps are %v and %v, want %v", name, k.right, k.down, want.Spacing)
		}
	}
	if t.Logf("%d images are equal", compared); compared < 80 {
		t.Fail()
	}
}

// decodeAll does with bytes what reading a study does with a file. It returns each frame's pixels.
func decodeAll(t *testing.T, data []byte) (pixels []uint16, err error) {
	open := func() *source.Reader { return source.NewReader(bytes.NewReader(data), int64(len(data))) }
	f, err := parseFile(open(), source.OnDisk("x"))
	if err != nil || f.images == nil {
		return nil, errors.Join(err, errNotDICOM)
	}
	e := &exam{files: []*file{f}}
	e.findRuns()
	if v, _ := e.survey(t.Context()); len(v.Proposal) == 0 {
		t.Error("nothing is proposed")
	}
	p := e.runs[0].passes[0]
	if area := p.columns * p.rows; p.problem != nil || area*len(p.images) > 1<<22 {
		return nil, errNotDICOM
	}
	pixels = make([]uint16, p.columns*p.rows*len(p.images))
	slots := map[int]codec.Frame{}
	for z, im := range p.images {
		slots[im.frame] = codec.Frame{Columns: p.columns, Rows: p.rows, Pixels: pixels[z*p.columns*p.rows:][:p.columns*p.rows]}
	}
	var fault error
	err = f.decodeFrames(t.Context(), open(), slots, func(frame int, decode func(codec.Frame) error) { fault = errors.Join(fault, decode(slots[frame])) })
	return pixels, errors.Join(err, fault)
}

func TestFilesCutShortGiveAnErrorOrTheSamePixels(t *testing.T) {
	for path := range needPublicFiles(t) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		whole, _ := decodeAll(t, data)
		step := map[bool]int{true: 1, false: len(data)/60 | 1}[os.Getenv("BILAT_TEST_THOROUGH") != "" && len(data) < 20_000]
		for length := 0; length < len(data); length += step {
			if cut, err := decodeAll(t, data[:length]); err == nil && !slices.Equal(cut, whole) {
				t.Errorf("%s: its first %d bytes give other pixels", filepath.Base(path), length)
			}
		}
	}
}

func TestUnusedBitsAreDropped(t *testing.T) {
	signed, unsigned, f := []uint16{0x0D46, 0x1234}, []uint16{0xFD46}, file{bitsStored: 12}
	f.keepStoredBits(signed, true)
	f.keepStoredBits(unsigned, false)
	if int16(signed[0]) != -698 || signed[1] != 0x234 || unsigned[0] != 0xD46 {
		t.Errorf("got %v and %v", signed, unsigned)
	}
	given := make([]uint16, 1<<16+3) // every value, and some that fill no word
	for i := range given {
		given[i] = uint16(i * 40503)
	}
	for bits := 1; bits <= 16; bits++ {
		for _, signed := range []bool{false, true} {
			kept := slices.Clone(given)
			(&file{bitsStored: bits}).keepStoredBits(kept, signed)
			for i, value := range given {
				want := int(value) % (1 << bits)
				if signed && want >= 1<<(bits-1) {
					want -= 1 << bits
				}
				if kept[i] != uint16(want) {
					t.Fatalf("%d bits of %#x became %#x, not %d", bits, value, kept[i], want)
				}
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	spec, dir := phantom.Draw(1, 1), f.TempDir()
	spec.Spacing = [3]float64{20, 20, 20}
	s, _, err := spec.Build()
	if err == nil {
		err = Write(f.Context(), dir, s)
	}
	if err != nil {
		f.Fatal(err)
	}
	paths := []string{filepath.Join(dir, "phase0/0001.dcm")}
	for path := range publicFiles(f) {
		paths = append(paths, path)
	}
	enhanced, _ := filepath.Glob(filepath.Join(os.Getenv("BILAT_TESTDATA"), "formats/*xa10*/6_1.dcm"))
	for _, path := range append(paths, enhanced...) {
		if data, _ := os.ReadFile(path); len(data) < 60_000 || slices.Contains(enhanced, path) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := decodeAll(t, data)
		if again, _ := decodeAll(t, data); err == nil && !slices.Equal(first, again) {
			t.Error("the same bytes give other pixels")
		}
	})
}
