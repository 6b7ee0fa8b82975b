// Package formats finds the studies under a path. Each sub-package reads or writes one format.
package formats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bilat/formats/dicom"
	"bilat/formats/images"
	"bilat/formats/source"
	"bilat/study"
)

// Open finds the studies in a folder or a zip, or the study that a file belongs to. It reads no voxels.
// It returns at least one, in the order of their paths, or an error.
func Open(ctx context.Context, path string) ([]study.Entry, error) {
	return open(ctx, path, new(images.Finder))
}

func open(ctx context.Context, path string, finder *images.Finder) ([]study.Entry, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, errors.Unwrap(err))
	}
	var entries []study.Entry
	switch file := source.OnDisk(path); {
	case info.IsDir():
		entries, err = openFolder(ctx, path)
	case !info.Mode().IsRegular():
	case strings.EqualFold(file.Name(), "DICOMDIR"):
		entries, err = openFolder(ctx, filepath.Dir(path))
	case source.IsZip(path):
		entries, err = openZip(ctx, path)
	case images.Is(file):
		entries = append(entries, finder.Around(file))
	default:
		entries, err = dicom.FindAround(ctx, file)
	}
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("%s holds no study; Bilat opens DICOM, NIfTI, MetaImage and NRRD files, in a folder or in one zip", path)
	}
	slices.SortFunc(entries, func(a, b study.Entry) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.ID, b.ID)) })
	return entries, err
}

// OpenAll is Open for several paths. A study that two paths lead to is listed once, and two
// studies with one id are an error, as their results would overwrite each other.
func OpenAll(ctx context.Context, paths []string) ([]study.Entry, error) {
	var all []study.Entry
	var finder images.Finder
	seen := map[string]study.Entry{}
	for _, path := range paths {
		// Each of a series' files, dropped together, would have the whole study searched again.
		id, patient := dicom.Identify(path)
		if earlier, ok := seen[strings.ToLower(id)]; ok && earlier.Patient == patient {
			continue
		}
		entries, err := open(ctx, path, &finder)
		if err != nil {
			return nil, err
		}
		here := map[string]bool{}
		for _, entry := range entries {
			key := strings.ToLower(entry.ID) // ids name files, and many disks ignore case
			switch earlier, ok := seen[key]; {
			case !ok:
				all, seen[key] = append(all, entry), entry
			case earlier.Path != entry.Path || here[key]:
				return nil, fmt.Errorf("%s and %s hold different studies or patients with the id %q; open them separately", earlier.Path, entry.Path, entry.ID)
			}
			here[key] = true
		}
	}
	return all, nil
}

func openFolder(ctx context.Context, dir string) ([]study.Entry, error) {
	files, err := source.List(ctx, dir)
	if err != nil {
		return nil, err
	}
	entries, loose, err := find(ctx, files)
	unpacked := map[string]bool{}
	for _, entry := range entries {
		unpacked[entry.ID] = true
	}
	for _, file := range files {
		if !source.IsZip(file.Path) || ctx.Err() != nil {
			continue
		}
		zipped, fault := source.ListZip(file.Path)
		if fault != nil { // it may be a study, so it is listed, and says why it does not open
			entries = append(entries, study.Entry{ID: file.Name(), Path: file.Path, Static: true, Survey: func(context.Context) (*study.Survey, error) { return nil, fault }})
			continue
		}
		more, _, fault := find(ctx, zipped)
		entries, err = append(entries, slices.DeleteFunc(more, func(e study.Entry) bool { return unpacked[e.ID] })...), cmp.Or(err, fault)
	}
	return orElse(ctx, entries, loose, err)
}

func openZip(ctx context.Context, path string) ([]study.Entry, error) {
	files, err := source.ListZip(path)
	if err != nil {
		return nil, err
	}
	entries, loose, err := find(ctx, files)
	return orElse(ctx, entries, loose, err)
}

// orElse returns the studies. Only where there are none do loose images count, and after those a fault.
func orElse(ctx context.Context, entries, loose []study.Entry, fault error) ([]study.Entry, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(entries) > 0:
		return entries, nil
	case len(loose) > 0:
		return loose, nil
	}
	return nil, fault
}

func find(ctx context.Context, files []source.File) (entries, loose []study.Entry, err error) {
	var volumes, others []source.File
	for _, file := range files {
		if images.Is(file) {
			volumes = append(volumes, file)
		} else {
			others = append(others, file)
		}
	}
	exams, err := dicom.Find(ctx, others)
	entries, loose = images.Find(volumes)
	return append(exams, entries...), loose, err
}
