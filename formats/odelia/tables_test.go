package odelia_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bilat/formats/odelia"
	"bilat/internal/fixture"
	"bilat/study"
)

func centreWith(t *testing.T, table, content string) odelia.Centre {
	dir := t.TempDir()
	fixture.Check(t, os.Mkdir(filepath.Join(dir, "metadata"), 0o777))
	fixture.Check(t, os.WriteFile(filepath.Join(dir, "metadata", table), []byte(content), 0o666))
	return odelia.Centre(dir)
}

func TestAnnotationsAsPeopleSaveThem(t *testing.T) {
	want := []odelia.Annotation{{UID: "007", Patient: "01", Labels: study.Pair[study.Class]{Left: study.Benign, Right: study.Malignant}}}
	for _, content := range []string{
		"UID,PatientID,Age,Lesion_Left,Lesion_Right,__index_level_0__\n007,01,20000,1,2,5\n",
		"\ufefflesion_right, uid ,PATIENTID,Lesion_Left\r\n2.0,007,01,1.0\r\n,,,\r\n\r\n2,007,01,1",
	} {
		if got, err := centreWith(t, "annotation.csv", content).Annotations(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	for content, problem := range map[string]string{
		"UID,Lesion_Left,Lesion_Right\na,0,3":        "line 2: the right label",
		"UID,Lesion_Left,Lesion_Right\na,,0":         "line 2: the left label",
		"UID,Lesion_Left,Lesion_Right\na,0,0\na,0,2": "line 3: a has other labels",
		"UID,Lesion_Left,Lesion_Right\na,0,0,1":      "4 cells under 3 columns",
		"UID,Lesion\na,0":                            "names the columns UID, Lesion_Left",
	} {
		if _, err := centreWith(t, "annotation.csv", content).Annotations(); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("%q gave %v, want %q", content, err, problem)
		}
	}
}

func TestSplitsAreThoseOfTheLowestFold(t *testing.T) {
	got, err := centreWith(t, "split.csv", "Fold,UID,Split\n1,a,train\n0,a,Test\n0,b,validation\n1,b,test\n").Splits()
	if err != nil || !maps.Equal(got, map[string]odelia.Place{"a": {Split: "test", Fold: "0"}, "b": {Split: "val", Fold: "1"}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := centreWith(t, "split.csv", "UID,Split\na,train\na,test\n").Splits(); err == nil {
		t.Error("a study is both for training and for testing")
	}
}
