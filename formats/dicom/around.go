package dicom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bilat/formats/source"
	"bilat/study"
)

// Bounds on the search around one file, which may lie in a home folder or among thousands of studies.
const (
	levelsUp, levelsDown = 3, 2
	maxFolders           = 2000
	peeksInFolder        = 4
)

// FindAround returns the study that a file belongs to. Its other files may be in the same folder, or in
// folders nearby. It returns nothing for a file that is not DICOM.
func FindAround(ctx context.Context, named source.File) ([]study.Entry, error) {
	first, err := readFile(named)
	switch {
	case errors.Is(err, errNotDICOM):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", named.Path, err)
	case first.images == nil && first.study == "":
		return nil, fmt.Errorf("%s holds no image", named.Path)
	}
	s := search{study: first.study, files: []source.File{named}, seen: map[string]bool{}}
	dir := filepath.Dir(named.Path)
	for level, before := 0, 0; level <= levelsUp && first.study != "" && ctx.Err() == nil; level++ {
		if s.visit(dir, min(level+1, levelsDown), level == 0); len(s.files) == before && level > 1 {
			break
		}
		dir, before = filepath.Dir(dir), len(s.files)
	}
	exams, err := findExams(ctx, s.files)
	i := slices.IndexFunc(exams, func(e *exam) bool {
		return e.files[0].study == first.study && e.files[0].patient.ID == first.patient.ID
	})
	if err != nil || i < 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s holds no image", named.Path))
	}
	e := exams[i]
	if !e.runs[0].dynamic() && first.images != nil && !slices.ContainsFunc(e.runs, func(r *run) bool { return r.holds(named.Path) }) {
		e.files = []*file{first} // its series makes no volume, but the image can be shown
		e.findRuns()
	}
	e.named = named.Path
	return []study.Entry{e.entry()}, nil
}

// search gathers the files of the folders that hold a study.
type search struct {
	study string
	files []source.File
	seen  map[string]bool
}

func (s *search) visit(dir string, depth int, known bool) {
	if s.seen[dir] || len(s.seen) >= maxFolders {
		return
	}
	s.seen[dir] = true
	files, folders, _ := source.Children(dir) // a folder that is closed to the user is not part of the study
	if known || s.holdsStudy(files) {
		s.files = append(s.files, slices.DeleteFunc(files, func(f source.File) bool { return f == s.files[0] })...)
	}
	for i := 0; depth > 0 && i < len(folders); i++ {
		s.visit(folders[i], depth-1, false)
	}
}

// holdsStudy looks at a few files, spread over the folder.
func (s *search) holdsStudy(files []source.File) bool {
	for i := 0; i < len(files); i += max(1, len(files)/peeksInFolder) {
		if f, err := readFile(files[i]); err == nil && f.study == s.study {
			return true
		}
	}
	return false
}

// Identify returns the id and patient of the study that a file belongs to, or nothing if it is no DICOM file.
func Identify(path string) (string, study.Patient) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := readFile(source.OnDisk(path)); err == nil && f.study != "" {
			return f.id(), f.patient
		}
	}
	return "", study.Patient{}
}
