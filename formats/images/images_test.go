package images

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bilat/formats/nifti"
	"bilat/formats/source"
	"bilat/study"
	"bilat/volume"
)

func decode(t *testing.T, extension string, data []byte) ([]study.Scan, error) {
	open := func() *source.Reader { return source.NewReader(bytes.NewReader(data), int64(len(data))) }
	h, err := readers[extension](open(), source.OnDisk("x"+extension))
	if err == nil {
		err = h.Check()
	}
	if err != nil {
		return nil, err
	}
	if h.Data.Name() != "x"+extension {
		return nil, os.ErrNotExist
	}
	return h.Decode(t.Context(), open())
}

// The public test files come with what nibabel reads from them.
func TestEveryPublicNIfTIEqualsNibabels(t *testing.T) {
	dir := filepath.Join(os.Getenv("BILAT_TESTDATA"), "formats")
	raw, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Skip("this test needs the public test files; set BILAT_TESTDATA")
	}
	var expected struct {
		Nifti map[string]struct {
			Sum    *float64
			Affine [3][4]float64 `json:"affine_ras"`
			Qform  int           `json:"qform_code"`
			Sform  int           `json:"sform_code"`
		}
	}
	if err := json.Unmarshal(raw, &expected); err != nil || len(expected.Nifti) < 28 {
		t.Fatal(err)
	}
	for name, want := range expected.Nifti {
		path := filepath.Join(dir, name)
		h, err := newFile(source.OnDisk(path)).header()
		if (err == nil) != (want.Sum != nil) { // only images that are not scalar have no sum
			t.Errorf("%s: %v", name, err)
		}
		if err != nil {
			continue
		}
		frames, err := h.Read(t.Context())
		var sum float64
		for _, frame := range frames {
			sum += frame.Volume.Sum()
		}
		if err != nil || math.Abs(sum-*want.Sum) > 1e-6*math.Abs(*want.Sum) || h.Unoriented != (want.Qform+want.Sform == 0) {
			t.Errorf("%s: sum %v (%v), want %+v", name, sum, err, want)
		}
		for c, p := range append(h.Grid.Axes[:], h.Grid.Origin) {
			if ras := want.Affine; !h.Unoriented && p.Sub(volume.Point{L: -ras[0][c], P: -ras[1][c], S: ras[2][c]}).Norm() > 1e-3 {
				t.Errorf("%s lies on %+v, want %v", name, h.Grid, ras)
			}
		}
		data, _ := os.ReadFile(path)
		for length := 0; length < len(data) && !strings.HasSuffix(name, ".hdr"); length += len(data)/40 | 1 {
			if _, err := decode(t, ".nii", data[:length]); err == nil {
				t.Errorf("%s: its first %d bytes passed for the image", name, length)
			}
		}
	}
}

func packed[W io.WriteCloser](packer func(io.Writer) W, parts ...string) string {
	var out bytes.Buffer
	for _, part := range parts {
		w := packer(&out)
		_, _ = w.Write([]byte(part))
		_ = w.Close()
	}
	return out.String()
}

// samples returns files that each hold the numbers 1 to 8, by extension.
func samples(t testing.TB) map[string][]string {
	path, grid := filepath.Join(t.TempDir(), "x.nii"), volume.Grid{Size: [3]int{2, 2, 2}, Axes: volume.LPS()}
	if err := nifti.Write(path, nifti.Image{Frames: []*volume.Volume{volume.New(grid, []float32{1, 2, 3, 4, 5, 6, 7, 8})}}); err != nil {
		t.Fatal(err)
	}
	nii, _ := os.ReadFile(path)
	const bigEndian = "\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06\x00\x07\x00\x08"
	mha := "NDims = 3\r\nDimSize = 2 2 2\r\nElementSpacing = 1 1 1\nTransformMatrix = 1 0 0 0 1 0 0 0 1\nElementType = MET_SHORT\nBinaryDataByteOrderMSB = True\n"
	nrrd := "NRRD0004\n# a comment\ntype: unsigned short\nendian: big\nspace: right-anterior-superior\nsizes: 2 2 2\nspace directions: (-1,0,0) (0,-1,0) (0,0,1)\n"
	return map[string][]string{
		".nii":  {string(nii), packed(gzip.NewWriter, string(nii)), packed(gzip.NewWriter, string(nii[:360]), string(nii[360:]))},
		".mha":  {mha + "ElementDataFile = LOCAL\n" + bigEndian, mha + "CompressedData = True\nElementDataFile = LOCAL\n" + packed(zlib.NewWriter, bigEndian)},
		".nrrd": {nrrd + "encoding: raw\n\n" + bigEndian, nrrd + "encoding: gzip\nbyte skip: 1\n\n" + packed(gzip.NewWriter, "x"+bigEndian)},
	}
}

func TestSamplesReadWholeAndNeverCutShort(t *testing.T) {
	for extension, files := range samples(t) {
		for i, file := range files {
			frames, err := decode(t, extension, []byte(file))
			if err != nil || frames[0].Volume.Axes != volume.LPS() || !slices.Equal(frames[0].Volume.Field().Data, []float32{1, 2, 3, 4, 5, 6, 7, 8}) {
				t.Fatalf("%s %d: got %+v, %v", extension, i, frames, err)
			}
			for length := range len(file) {
				if _, err := decode(t, extension, []byte(file[:length])); err == nil {
					t.Errorf("%s %d: its first %d bytes passed for the image", extension, i, length)
				}
			}
		}
	}
}

func TestFaultyHeaders(t *testing.T) {
	files := samples(t)
	nii := func(offset int, value int16) string {
		file := []byte(files[".nii"][0])
		binary.LittleEndian.PutUint16(file[offset:], uint16(value))
		return string(file)
	}
	for want, c := range map[string][2]string{
		"cut short":           {".nii", nii(46, 900)},
		"the limit is 1 to":   {".nii", nii(42, 30000)},
		"not plain numbers":   {".nii", nii(70, 128)},
		"reads 2 to 4":        {".nii", nii(40, 1)},
		"one file beside it":  {".mha", strings.Replace(files[".mha"][0], "LOCAL", "../secret.raw", 1)},
		"written as text":     {".mha", "BinaryData = False\n" + files[".mha"][0]},
		"as raw or gzip":      {".nrrd", strings.Replace(files[".nrrd"][0], "raw", "bzip2", 1)},
		"between its axes":    {".nrrd", strings.NewReplacer("2 2 2", "2 1 2 2", "0) (0,-1", "0) none (0,-1").Replace(files[".nrrd"][0])},
		"are not millimetres": {".nrrd", strings.Replace(files[".nrrd"][0], "encoding", "space units: \"cm\" \"cm\" \"cm\"\nencoding", 1)},
	} {
		if _, err := decode(t, c[0], []byte(c[1])); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	frames, err := decode(t, ".nii", []byte(nii(382, 0x7FC0)))
	if err != nil || frames[0].Volume.Sum() != 28 || !strings.Contains(frames[0].Warning, "1 voxels") {
		t.Errorf("a NaN gave %+v, %v", frames, err)
	}
}

func fuzz(f *testing.F, extension string) {
	for _, file := range samples(f)[extension] {
		f.Add([]byte(file))
	}
	if second, err := os.ReadFile(filepath.Join(os.Getenv("BILAT_TESTDATA"), "formats/nifti/row_major.dconn.nii")); err == nil && extension == ".nii" {
		f.Add(second)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frames, err := decode(t, extension, data)
		if err == nil && len(frames)*frames[0].Volume.Len() > len(data)*source.BestDeflateRatio {
			t.Error("it read more voxels than the file can hold")
		}
	})
}

func FuzzNIfTI(f *testing.F)     { fuzz(f, ".nii") }
func FuzzMetaImage(f *testing.F) { fuzz(f, ".mha") }
func FuzzNRRD(f *testing.F)      { fuzz(f, ".nrrd") }
