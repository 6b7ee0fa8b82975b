package volume

import "math"

// Kernel says how a new voxel is made from the old ones along one axis. It is given the new
// centre and the signed step between new voxels, both in old voxels, and the old length. It
// calls add for each old voxel that contributes; indices past the edge repeat the edge.
type Kernel func(centre, step float64, n int, add func(index int, weight float64))

// Positions that are exact in theory come out of the geometry off by about this many voxels.
const roundoff = 1e-6

func outside(centre float64, n int) bool { return centre < -0.5 || centre >= float64(n)-0.5 }

// Linear interpolates as ITK does: without smoothing, and giving 0 outside the field of view.
func Linear(centre, _ float64, n int, add func(int, float64)) {
	if !outside(centre, n) {
		before := math.Floor(centre)
		add(int(before), 1-(centre-before))
		add(int(before)+1, centre-before)
	}
}

// Nearest takes the closest voxel, or 0 outside the field of view. Halves round in the direction
// that the new axis runs, as they do in ITK when both images lie the same way.
func Nearest(centre, step float64, n int, add func(int, float64)) {
	if !outside(centre, n) {
		add(int(math.Round(centre+math.Copysign(roundoff, step))), 1)
	}
}

// Average takes the mean of what the new voxel covers, and interpolates linearly where the new
// voxels are the smaller.
func Average(centre, step float64, _ int, add func(int, float64)) {
	width := max(math.Abs(step), 1)
	lo, hi := centre-width/2, centre+width/2
	for i := math.Floor(lo + 0.5); i-0.5 < hi; i++ {
		add(int(i), (min(hi, i+0.5)-max(lo, i-0.5))/width)
	}
}

// gaussian smooths with a deviation of sigma old voxels.
func gaussian(sigma float64) Kernel {
	return func(centre, _ float64, _ int, add func(int, float64)) {
		middle, reach := int(math.Round(centre)), int(math.Round(2*sigma+0.25))
		weight := func(d int) float64 { return math.Exp(-float64(d*d) / (2 * sigma * sigma)) }
		var total float64
		for d := -reach; d <= reach; d++ {
			total += weight(d)
		}
		for d := -reach; d <= reach; d++ {
			add(middle+d, weight(d)/total)
		}
	}
}
