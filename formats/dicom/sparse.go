package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"bilat/volume"
)

// placeFrames returns the smallest grid that holds frames which lie in any order and with slices left
// out, and the voxel at which each of them starts. statedMM is the header's slice spacing, or 0.
func placeFrames(frames []*image, statedMM float64) (grid volume.Grid, corners []volume.Voxel, err error) {
	k := frames[0].kind
	for _, im := range frames {
		if im.kind.unoriented {
			return grid, nil, errors.New("it does not say where its frames lie in the patient; save it again from the images that it was drawn on")
		} else if !im.kind.samePlane(k) {
			return grid, nil, errors.New("its frames differ in orientation or spacing; save each segment in a file of its own")
		}
	}
	var gaps []float64
	positions := k.byPosition(frames)
	for z := 1; z < len(positions); z++ {
		gaps = append(gaps, positions[z][0].position.Sub(positions[z-1][0].position).Dot(k.normal()))
	}
	for _, mm := range spacings(gaps, cmp.Or(statedMM, k.thickness)) {
		grid = volume.Grid{Origin: positions[0][0].position, Axes: [3]volume.Point{k.right, k.down, k.normal().Scale(mm)}}
		if corners = cornersOn(grid, frames); corners != nil {
			break
		}
	}
	if corners == nil {
		return grid, nil, errors.New("its frames do not lie on one even grid; save it again on the grid of the images")
	}
	var box volume.Box
	for _, corner := range corners {
		box = box.Union(volume.Box{Min: corner, Max: corner.Add(volume.Voxel{k.columns, k.rows, 1})})
	}
	for i, corner := range corners {
		corners[i] = corner.Sub(box.Min)
	}
	grid = grid.Crop(box)
	if err := grid.Validate(); err != nil {
		return grid, nil, fmt.Errorf("its grid cannot be used: %w", err)
	}
	return grid, corners, nil
}

// spacings returns the slice spacings that could explain the gaps between slices, the likeliest first.
// The stated one is only a hint: a segmentation of single slices can give 1 mm for any spacing.
func spacings(gaps []float64, statedMM float64) []float64 {
	if len(gaps) == 0 {
		return []float64{statedMM}
	}
	least := slices.Min(gaps)
	n := max(math.Round(least/statedMM), 1)
	guesses := []float64{statedMM, least / n, least / max(n-1, 1), least / (n + 1), least}
	for i, guess := range guesses { // the whole span evens out the rounding of positions
		var span, count float64
		for _, gap := range gaps {
			span, count = span+gap, count+max(math.Round(gap/guess), 1)
		}
		guesses[i] = span / count
	}
	return guesses
}

// cornersOn returns the voxel at which each frame starts, or nil if one starts between voxels.
func cornersOn(grid volume.Grid, frames []*image) (corners []volume.Voxel) {
	for _, im := range frames {
		at := grid.ToIndex(im.position)
		for _, index := range at.Array() {
			if !(math.Abs(index-math.Round(index)) <= unevenShare && math.Abs(index) < math.MaxInt32) {
				return nil
			}
		}
		corners = append(corners, at.Nearest())
	}
	return corners
}
