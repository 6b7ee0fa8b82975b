package motion

import (
	"bilat/preprocess/anatomy"
	"bilat/study"
	"bilat/volume"
)

const (
	// The search starts on coarse cells, which see far, and ends on fine ones, which tell the skin
	// from what lies under it.
	coarseMM, fineMM = 4.5, 1.5
	// Coarse patches at the skin need this much of the air around a breast.
	marginMM = 30
)

// template is a breast before contrast, to be looked for in later phases.
type template struct {
	overview     volume.Grid // of the coarse cells
	coarse, fine level
}

func newTemplate(pre *volume.Volume, a *anatomy.Anatomy, side study.Side) template {
	breast := a.Box(side)
	var margin volume.Voxel
	for axis, mm := range pre.Spacing() {
		margin[axis] = int(marginMM / mm)
	}
	overview := pre.Crop(breast.Grown(margin).Intersect(pre.Bounds())).Isotropic(coarseMM)
	inBreast := func(p volume.Point) bool { return a.Mask.AtPoint(p) == uint8(side) }
	return template{
		overview: overview,
		coarse:   newLevel(pre.Resample(overview, volume.Linear).Volume(), overview.Bounds(), coarseMM, inBreast),
		fine:     newLevel(pre, breast, fineMM, inBreast),
	}
}

// find returns where the breast has gone in a later phase, or zero and false if that cannot be told.
func (t template) find(post *volume.Volume) (shift volume.Point, ok bool) {
	roughly, _ := t.coarse.refine(post.Resample(t.overview, volume.Linear).Volume(), volume.Point{})
	return t.fine.refine(post, roughly)
}
