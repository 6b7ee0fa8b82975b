package dicom

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"bilat/formats/dicom/codec"
	"bilat/volume"
)

// A slice may lie this share of the slice spacing from where an even stack would have it.
const unevenShare = 0.1

// pass is one volume of a stack. One that cannot be used has a problem, and keeps its place in
// time so that the next is never taken for it.
type pass struct {
	*stack
	name    string
	images  []*image // along the normal
	grid    volume.Grid
	problem error
}

// findGrid takes the slice spacing from the positions, which must be even.
func (p *pass) findGrid() error {
	n := len(p.images)
	first, step := p.images[0].position, p.normal().Scale(p.thickness)
	if n > 1 {
		step = p.images[n-1].position.Sub(first).Scale(1 / float64(n-1))
	}
	widest := 1
	gap := func(z int) float64 { return p.images[z].position.Sub(p.images[z-1].position).Norm() }
	var uneven bool
	for z := 1; z < n; z++ {
		off := p.images[z].position.Sub(first.Add(step.Scale(float64(z)))).Norm()
		uneven = uneven || off > unevenShare*step.Norm()
		if gap(z) > gap(widest) {
			widest = z
		}
	}
	if uneven {
		return fmt.Errorf("has slices missing or unevenly spaced, with a gap of %.1f mm after slice %d; export it again", gap(widest), widest)
	}
	p.grid = volume.Grid{Size: [3]int{p.columns, p.rows, n}, Origin: first, Axes: [3]volume.Point{p.right, p.down, step}}
	return nil
}

func (p *pass) checkPixels() error {
	for _, im := range p.images {
		switch f := im.file; {
		case p.samples != 1:
			return errors.New("is in colour, which Bilat does not read")
		case f.bits != 16 && f.bits != 8 || f.bitsStored < 1 || f.bitsStored > f.bits:
			return fmt.Errorf("stores %d of %d bits for each pixel, which Bilat does not read", f.bitsStored, f.bits)
		case f.cutShort:
			return fmt.Errorf("has a file that is cut short, %s; export it again", f.Name())
		case f.encapsulated:
			if _, err := codec.For(f.syntax); err != nil {
				return err
			}
		}
	}
	return nil
}

// markShort gives a problem to each pass that is a part of another: its slices lie where that one's do, and are fewer.
func markShort(passes []*pass) {
	full := slices.MaxFunc(passes, func(a, b *pass) int { return a.grid.Size[2] - b.grid.Size[2] })
	for _, p := range passes {
		if len(p.images) >= full.grid.Size[2] || !p.samePlane(full.kind) || p.thickness != full.thickness || p.checkPixels() != nil {
			continue
		}
		if !slices.ContainsFunc(p.images, func(im *image) bool {
			at := full.grid.ToIndex(im.position)
			return !full.grid.Contains(at.Nearest()) || math.Abs(at.Z-math.Round(at.Z)) > unevenShare
		}) {
			p.problem = fmt.Errorf("has %d of %d slices; export it again", len(p.images), full.grid.Size[2])
		}
	}
}

// earliest returns the lowest key among images, or NaN if one of them has none.
func earliest(images []*image, key func(*image) float64) float64 {
	lowest := math.Inf(1)
	for _, im := range images {
		lowest = min(lowest, key(im))
	}
	return lowest
}
