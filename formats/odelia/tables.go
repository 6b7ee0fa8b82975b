package odelia

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bilat/formats/table"
	"bilat/internal/atomicfile"
	"bilat/study"
)

// Annotation is one study's row in an annotation.csv.
type Annotation struct {
	UID     string
	Patient string // the UID, if the table names no patient
	Labels  study.Pair[study.Class]
}

// Annotations reads the centre's labels. A centre without the table has none, and a row that is repeated
// counts once. They are trained on and written back, so a row that is not as ODELIA has it is an error.
func (c Centre) Annotations() ([]Annotation, error) {
	t, err := table.ReadColumns(c.annotationPath(), "UID", "Lesion_Left", "Lesion_Right")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var annotations []Annotation
	seen := map[string]Annotation{}
	for _, row := range t.Rows {
		a := Annotation{UID: row.Get("UID"), Patient: cmp.Or(row.Get("PatientID"), row.Get("UID"))}
		if a.UID == "" {
			return nil, row.Errorf("the UID is empty")
		}
		for _, side := range study.Sides() {
			cell := row.Get("Lesion_" + side.String())
			label := slices.Index([]string{"0", "1", "2"}, strings.TrimSuffix(cell, ".0"))
			if label < 0 {
				return nil, row.Errorf("the %s label is %q, and must be 0, 1 or 2", side, cell)
			}
			*a.Labels.On(side) = study.Class(label)
		}
		if earlier, ok := seen[a.UID]; !ok {
			annotations, seen[a.UID] = append(annotations, a), a
		} else if earlier != a {
			return nil, row.Errorf("%s has other labels or another patient in an earlier row; keep one", a.UID)
		}
	}
	return annotations, nil
}

// Table returns the path of one of the centre's tables. That of the unilateral files serves where it has no other.
func (c Centre) Table(name string) string {
	path, unilateral := filepath.Join(string(c), "metadata", name), filepath.Join(string(c), "metadata_unilateral", name)
	if _, err := os.Stat(path); err != nil {
		if _, err := os.Stat(unilateral); err == nil {
			return unilateral
		}
	}
	return path
}

func (c Centre) annotationPath() string {
	return filepath.Join(string(c), "metadata", "annotation.csv")
}

// WriteAnnotations replaces the centre's labels. It gives the patients no age.
func (c Centre) WriteAnnotations(annotations []Annotation) error {
	rows := [][]string{{"UID", "PatientID", "Age", "Lesion_Left", "Lesion_Right"}}
	for _, a := range annotations {
		rows = append(rows, []string{a.UID, a.Patient, "", strconv.Itoa(int(a.Labels.Left)), strconv.Itoa(int(a.Labels.Right))})
	}
	return atomicfile.Write(c.annotationPath(), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// Place is where a split.csv puts a study.
type Place struct {
	Split string // train, val or test: in the lowest fold, as each fold can have its own test cases
	Fold  string // the one fold that lists it, or else that tests it, or else that validates on it; or ""
}

// Splits reads the centre's split.csv by UID. A centre without the table has none.
func (c Centre) Splits() (map[string]Place, error) {
	t, err := table.ReadColumns(c.Table("split.csv"), "UID", "Split")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	splits := map[string]map[float64]string{}
	for _, row := range t.Rows {
		uid, split := row.Get("UID"), strings.Replace(strings.ToLower(row.Get("Split")), "validation", "val", 1)
		fold, ok := table.Number(cmp.Or(row.Get("Fold"), "0"))
		switch earlier := splits[uid][fold]; {
		case !ok:
			return nil, row.Errorf("the fold is %q, and must be a number", row.Get("Fold"))
		case !slices.Contains([]string{"train", "val", "test"}, split):
			return nil, row.Errorf("the split is %q, and must be train, val or test", row.Get("Split"))
		case earlier != "" && earlier != split:
			return nil, row.Errorf("%s is in both %s and %s; keep one", uid, earlier, split)
		case splits[uid] == nil:
			splits[uid] = map[float64]string{}
		}
		splits[uid][fold] = split
	}
	places := map[string]Place{}
	for uid, byFold := range splits {
		folds := slices.Sorted(maps.Keys(byFold))
		place := Place{Split: byFold[folds[0]]}
		for _, split := range []string{"val", "test", ""} {
			own := slices.DeleteFunc(slices.Clone(folds), func(fold float64) bool { return split != "" && byFold[fold] != split })
			if len(own) == 1 && t.Find("Fold") != "" {
				place.Fold = strconv.FormatFloat(own[0], 'f', -1, 64)
			}
		}
		places[uid] = place
	}
	return places, nil
}
