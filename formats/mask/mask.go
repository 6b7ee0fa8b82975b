// Package mask holds regions that were drawn elsewhere, such as lesions, whichever format they came in.
package mask

import (
	"errors"
	"fmt"

	"bilat/study"
	"bilat/volume"
)

// Mask is a set of segments on a grid of their own.
type Mask struct {
	// Labels holds 1 for the first of Segments, 2 for the second, and so on. Where segments overlap
	// it holds the smallest, so that a breast hides no lesion.
	Labels   *volume.Labels
	Segments []string // their names, which are free text; empty segments are left out

	// Only DICOM says what a mask was drawn on. Other formats leave these empty.
	StudyID string // as in study.Study
	Space   string // the frame of reference, as in study.Series
	Patient study.Patient
}

// maxSegments is as many as Labels can tell apart.
const maxSegments = 255

// CheckCount reports why a mask cannot have this many segments, if it cannot.
func CheckCount(segments int) error {
	switch {
	case segments == 0:
		return errors.New("it marks nothing; choose a mask with something drawn in it")
	case segments > maxSegments:
		return fmt.Errorf("it has %d segments, and the limit is %d; save fewer of them", segments, maxSegments)
	}
	return nil
}
