package formats_test

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats"
	"bilat/formats/dicom"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/study"
)

func bySeries(t *testing.T, dir string, s *study.Study) {
	fixture.Check(t, dicom.Write(t.Context(), dir, s))
}

func writeZip(t *testing.T, path string, add func(*zip.Writer) error) {
	fixture.Check(t, atomicfile.Write(path, func(w io.Writer) error {
		packer := zip.NewWriter(w)
		fixture.Check(t, add(packer))
		return packer.Close()
	}))
}

// zipped returns a layout in study.zip, whose names start with the prefix.
func zipped(prefix string, method uint16, write writer) writer {
	return func(t *testing.T, dir string, s *study.Study) {
		plain := t.TempDir()
		write(t, plain, s)
		writeZip(t, filepath.Join(dir, "study.zip"), func(packer *zip.Writer) error {
			return fs.WalkDir(os.DirFS(plain), ".", func(name string, d fs.DirEntry, err error) error {
				if err != nil || d.IsDir() {
					return err
				}
				data, _ := os.ReadFile(filepath.Join(plain, name))
				w, _ := packer.CreateHeader(&zip.FileHeader{Name: prefix + name, Method: method})
				_, err = w.Write(data)
				return err
			})
		})
	}
}

func TestContainers(t *testing.T) {
	odelia := named("Pre", "Post_1", "Post_2", "Post_3")
	disc := func(t *testing.T, dir string, s *study.Study) {
		bySeries(t, filepath.Join(dir, "DICOM"), s)
		fixture.Check(t, os.WriteFile(filepath.Join(dir, "DICOMDIR"), append(make([]byte, 128), "DICM\x04\x00\x30\x11CS\x00\x00"...), 0o444))
	}
	conform(t, map[string]layout{
		"a disc":            {write: disc},
		"a disc's DICOMDIR": {write: disc, open: "DICOMDIR"},
		"one DICOM file":    {write: disc, open: "DICOM/phase2/0004.dcm"},
		"read-only":         {write: then(bySeries, func(dir string) error { return os.Chmod(filepath.Join(dir, "phase1/0001.dcm"), 0o444) })},
		"a zip of DICOM":    {write: zipped(`Série\`, zip.Deflate, bySeries), open: "study.zip"},
		"a zip of frames":   {write: zipped("", zip.Deflate, through("dcmcjpeg", enhanced(false, none))), open: "study.zip"},
		"a zip of NIfTI":    {write: zipped("", zip.Store, odelia), open: "study.zip"},
		"a zip in a folder": {write: zipped("a/", zip.Deflate, odelia)},
		"a zip with a changed byte": {open: "study.zip", refusal: "checksum", write: then(zipped("", zip.Store, enhanced(false, none)), func(dir string) error {
			data, _ := os.ReadFile(filepath.Join(dir, "study.zip"))
			data[len(data)/2]++
			return os.WriteFile(filepath.Join(dir, "study.zip"), data, 0o666)
		})},
		"a zip cut short": {open: "study.zip", refusal: "is cut short", write: then(zipped("", zip.Deflate, odelia), func(dir string) error {
			return os.Truncate(filepath.Join(dir, "study.zip"), 5000)
		})},
	})
}

func TestAZipWritesNothing(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", root)
	dir := filepath.Join(root, "a", "b")
	zipped("../../", zip.Deflate, named("Pre", "Post_1"))(t, dir, small())
	s := fixture.Open(t, filepath.Join(dir, "study.zip"))
	var files []string
	fixture.Check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		files = append(files, name)
		return err
	}))
	if s.ID != "study" || !slices.Equal(files, []string{".", "a", "a/b", "a/b/study.zip"}) {
		t.Errorf("opening %s left %q", s.ID, files)
	}
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	raw := func(header zip.FileHeader) func(string) {
		return func(dir string) {
			writeZip(t, filepath.Join(dir, "a.zip"), func(packer *zip.Writer) error {
				_, err := packer.CreateRaw(&header)
				return err
			})
		}
	}
	for want, write := range map[string]func(dir string){
		"128 GB unpacked":     raw(zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: 1 << 40}),
		"32 nested folders; ": raw(zip.FileHeader{Name: strings.Repeat("a/", 40) + "a"}),
		"is encrypted":        raw(zip.FileHeader{Name: "a", Flags: 1}),
		"32 nested folders":   func(dir string) { fixture.Check(t, os.MkdirAll(filepath.Join(dir, strings.Repeat("a/", 40)), 0o777)) },
		"limit of 200 phases": func(dir string) { named("Pre", "Post_1", "Post_200")(t, dir, small()) },
		"holds no study":      func(dir string) { _ = os.Symlink(dir, filepath.Join(dir, "loop")) },
	} {
		dir := t.TempDir()
		write(dir)
		_, err := fixture.TryOpen(dir)
		contains(t, "refusal", text(err), want)
	}
}

func TestSeveralPatientsInOneFolder(t *testing.T) {
	dir, names := t.TempDir(), []string{"Müller^Anna", "山田^花子"}
	editing(func(f *slice) {
		f.number(tag.StudyInstanceUID, f.phase/2)
		f.number(tag.PatientID, f.phase/2)
		f.set(tag.PatientName, names[f.phase/2])
	})(t, dir, small())
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, given := range [][]string{{dir}, paths} {
		entries, err := formats.OpenAll(t.Context(), given)
		fixture.Check(t, err)
		for _, e := range entries {
			survey, err := e.Survey(t.Context())
			if err != nil || len(entries) != 2 || len(survey.Series) != 2 || e.Patient.Name != names[e.ID[0]-'0'] {
				t.Errorf("got %+v, %v", entries, err)
			}
		}
	}
}

func TestPatientsAreNeverMixedAndIDsAreSafeFileNames(t *testing.T) {
	dir := t.TempDir()
	editing(func(f *slice) {
		f.set(tag.StudyInstanceUID, "../../x")
		f.number(tag.PatientID, f.phase/2)
	})(t, dir, small())
	entries, err := formats.Open(t.Context(), dir)
	fixture.Check(t, err)
	if len(entries) != 2 || !filepath.IsLocal(entries[0].ID) || filepath.Base(entries[0].ID) != entries[0].ID {
		t.Errorf("got %+v", entries)
	}
	if _, err := formats.OpenAll(t.Context(), []string{dir}); err == nil {
		t.Error("two patients under one id were accepted")
	}
}

func TestTwoStudiesWithOneIDAreRefused(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "a", "0007"), filepath.Join(dir, "b", "0007")
	named("Pre", "Post_1")(t, first, small())
	if entries, err := formats.OpenAll(t.Context(), []string{dir, first}); err != nil || len(entries) != 1 || entries[0].ID != "0007" {
		t.Errorf("one study by two paths gave %v, %v", entries, err)
	}
	named("Pre", "Post_1")(t, second, small())
	if _, err := formats.OpenAll(t.Context(), []string{dir}); err == nil || !strings.Contains(err.Error(), second) {
		t.Errorf("got %v", err)
	}
}
