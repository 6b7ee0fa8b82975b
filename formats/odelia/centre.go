package odelia

import (
	"path/filepath"

	"bilat/study"
	"bilat/volume"
)

// Centre is the folder that holds one hospital's studies and their labels.
type Centre string

// CentreOf returns the centre that a study's folder would belong to.
func CentreOf(studyDir string) Centre { return Centre(filepath.Dir(filepath.Dir(studyDir))) }

// StudyDir returns the folder of a study's images.
func (c Centre) StudyDir(uid string) string { return filepath.Join(string(c), "data", uid) }

// Mask names one of the masks that Bilat keeps in a centre. ODELIA itself has none.
type Mask string

// The masks.
const (
	Breasts Mask = "breasts" // 1 left, 2 right
	Lesions Mask = "lesions" // 1 benign, 2 malignant
)

// MaskPath returns where one of a study's masks would be.
func (c Centre) MaskPath(uid string, mask Mask) string {
	return filepath.Join(string(c), "masks", uid, string(mask)+".nii.gz")
}

// WriteMask stores one of a study's masks, on the axes that Write uses.
func (c Centre) WriteMask(s *study.Study, mask Mask, labels *volume.Labels) error {
	return writeVolume(c.MaskPath(s.ID, mask), s, labels.Volume(), 0)
}
