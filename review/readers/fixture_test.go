package readers_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bilat/formats/dicom"
	"bilat/formats/nifti"
	"bilat/formats/odelia"
	"bilat/inference"
	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
	"bilat/review/batch"
	"bilat/review/readers"
	"bilat/review/readers/reading"
	"bilat/review/store"
	"bilat/study"
	"bilat/study/phantom"
	"bilat/volume"
)

type classes = study.Pair[study.Class]

// The cohort. Each folder is named as a careless export would be. The first study is for practice, the
// second is DICOM, and the last two are of one patient.
var labels = []classes{
	{Left: study.Benign}, {Right: study.Malignant}, {Left: study.Malignant, Right: study.Benign}, {}, {Right: study.Malignant}, {Left: study.Benign},
}

func folderOf(i int) string { return fmt.Sprintf("Kowalczyk_19540412_case%d", i) }

// shared is made once, as phantoms take a while. Tests must not change its files.
var shared struct {
	once    sync.Once
	dir     string
	centre  odelia.Centre
	lesions []study.Pair[*volume.Point] // a voxel in each breast's worst one
}

func TestMain(m *testing.M) {
	defer func() { _ = os.RemoveAll(shared.dir) }()
	m.Run()
}

func noProgress(float64) {}

func writeCase(t *testing.T, i int) {
	spec := phantom.Draw(3, uint64(i))
	spec.ID, spec.Labels, spec.Spacing, spec.Times = folderOf(i), labels[i], [3]float64{2.5, 2.5, 3}, []float64{90, 400}
	s, truth, err := spec.Build()
	fixture.Check(t, err)
	var places study.Pair[*volume.Point]
	for offset, class := range truth.LesionMask.Data {
		if side := study.Side(truth.Breasts.Data[offset]); class > 0 && side != 0 && study.Class(class) == *labels[i].On(side) {
			*places.On(side) = new(truth.LesionMask.ToPatient(truth.LesionMask.VoxelAt(offset).Index()))
		}
	}
	shared.lesions = append(shared.lesions, places)
	dir := shared.centre.StudyDir(s.ID)
	fixture.Check(t, shared.centre.WriteMask(s, odelia.Lesions, truth.LesionMask))
	t2 := s.Phases[0].Volume
	if i == 1 {
		s.Phases = append(s.Phases, study.Phase{Number: 9, Volume: t2})
		fixture.Check(t, dicom.Write(t.Context(), dir, s))
		disguise := strings.NewReplacer("Simulated^", "Lindqvist^", "20000101", "19870614", "dyn post 9", "t2 Dr Oyen", study.SimulatedMark, "biopsy proven cancer.")
		for path, content := range filesIn(t, dir) {
			fixture.Check(t, atomicfile.WriteBytes(path, []byte(disguise.Replace(string(content)))))
		}
		return
	}
	s.Simulated = false
	fixture.Check(t, errors.Join(
		odelia.Write(t.Context(), dir, s),
		nifti.Write(filepath.Join(dir, "T2.nii.gz"), nifti.Image{Frames: []*volume.Volume{t2.Oriented(volume.RAS())}, Description: "Dr Oyen"}),
		nifti.Write(filepath.Join(dir, "T2_tumour.nii.gz"), nifti.Image{Frames: []*volume.Volume{truth.LesionMask.Volume()}})))
}

func sharedDesign() readers.Design {
	d := readers.NewDesign()
	d.Cases, d.Labels = filepath.Join(string(shared.centre), "data"), filepath.Join(shared.dir, "truth.csv")
	d.Readers, d.Model, d.Practice, d.Margin = []string{"Ann Lee", "=1+1", "<b>Cy"}, "kinetic", []string{folderOf(0)}, new(0.05)
	return d
}

func tryCreate(ctx context.Context, d readers.Design, dir string) (*readers.Study, error) {
	return readers.Create(ctx, d, dir, batch.Reader{Home: store.Home(filepath.Join(shared.dir, "home")), Library: &inference.Library{}}, noProgress)
}

// design returns a sequential study of the cohort, with three readers.
func design(t *testing.T) readers.Design {
	shared.once.Do(func() {
		var err error
		shared.dir, err = os.MkdirTemp("", "bilat") //nolint:usetesting // it outlives the first test
		fixture.Check(t, err)
		shared.centre = odelia.Centre(filepath.Join(shared.dir, "StMarys"))
		table := "UID,PatientID,Lesion_Left,Lesion_Right\n"
		for i, l := range labels {
			writeCase(t, i)
			table += fmt.Sprintf("%s,MRN88213%d,%d,%d\n", folderOf(i), min(i, 4), l.Left, l.Right)
		}
		fixture.Check(t, os.WriteFile(sharedDesign().Labels, []byte(table), 0o600))
		_, err = tryCreate(t.Context(), sharedDesign(), filepath.Join(shared.dir, "study"))
		fixture.Check(t, err)
	})
	return sharedDesign()
}

// sequential returns a copy of the study that design gives, with no answers yet.
func sequential(t *testing.T) *readers.Study {
	design(t)
	dir := t.TempDir()
	fixture.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(shared.dir, "study"))))
	s, err := readers.Open(dir)
	fixture.Check(t, err)
	return s
}

func makePacks(t *testing.T, s *readers.Study, reader string) []string {
	t.Helper()
	made, _, err := s.Pack(t.Context(), t.TempDir(), reader, noProgress)
	fixture.Check(t, err)
	return made
}

// indexOf returns the place in the cohort of the case behind an alias.
func indexOf(s *readers.Study, alias string) int {
	i := slices.IndexFunc(s.Sessions, func(session readers.Session) bool { return session.Key[alias] > 0 })
	return s.Sessions[i].Key[alias] - 1
}

// script answers for one breast of the cohort's case i.
type script func(i int, side study.Side, step reading.Step) reading.Answer

func answer(class study.Class, suspicion int) reading.Answer {
	return reading.Answer{Class: &class, Suspicion: &suspicion, BIRADS: "3"}
}

func truthful(i int, side study.Side, _ reading.Step) reading.Answer {
	class := *labels[i].On(side)
	a := answer(class, 10+40*int(class))
	a.Mark = *shared.lesions[i].On(side)
	return a
}

// read confirms up to so many steps of a pack, from a moment on. Each takes ten seconds.
func read(t *testing.T, s *readers.Study, dir string, now time.Time, steps int, say script) {
	t.Helper()
	session, err := reading.Open(dir, func() time.Time { return now })
	fixture.Check(t, err)
	for step, more := session.Current(); more && steps > 0; step, more = session.Current() {
		session.Activity()
		now, steps = now.Add(10*time.Second), steps-1
		i := indexOf(s, step.Alias)
		fixture.Check(t, session.Confirm(step, reading.Answers{Left: say(i, study.Left, step), Right: say(i, study.Right, step)}))
	}
	fixture.Check(t, session.Close())
}

const everything = 1000

func tryMerge(s *readers.Study, dir string, replace bool) (added int, err error) {
	for _, m := range s.Merge(context.Background(), replace, dir) {
		added, err = added+m.Added, errors.Join(err, m.Err)
	}
	return added, err
}

func merge(t *testing.T, s *readers.Study, dir string) int {
	t.Helper()
	added, err := tryMerge(s, dir, false)
	fixture.Check(t, err)
	return added
}

func filesIn(t *testing.T, dir string) map[string][]byte {
	files := map[string][]byte{}
	fixture.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

func rewrite(t *testing.T, path, old, with string) {
	content, err := os.ReadFile(path)
	fixture.Check(t, err)
	if !bytes.Contains(content, []byte(old)) {
		t.Fatalf("%s has no %q", path, old)
	}
	fixture.Check(t, os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(with), 1), 0o600))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
