package metrics

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// sample is a breast's score for something that is, or is not, so.
type sample struct {
	score    float64
	breast   int32
	positive bool
}

// ranking is samples from the highest score down. A resample only weighs them anew, so it needs no sorting.
type ranking []sample

func rank(samples []sample) ranking {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(b.score, a.score) })
	return samples
}

// ROC is a curve from (0, 0) to (1, 1) with a point for every threshold.
type ROC struct{ FalsePositive, TruePositive []float64 }

// curve counts each breast as often as its weight says, in the memory of roc. Its rates are NaN unless
// both kinds occur.
func (r ranking) curve(weights []float64, roc *ROC) *ROC {
	falses, trues := roc.FalsePositive[:0], roc.TruePositive[:0]
	falses, trues = append(falses, 0), append(trues, 0)
	var negatives, positives float64
	for i, s := range r {
		if s.positive {
			positives += weights[s.breast]
		} else {
			negatives += weights[s.breast]
		}
		if last := len(trues) - 1; (i == len(r)-1 || r[i+1].score != s.score) && negatives+positives > falses[last]+trues[last] {
			falses, trues = append(falses, negatives), append(trues, positives)
		}
	}
	for i := range trues {
		falses[i], trues[i] = falses[i]/negatives, trues[i]/positives
	}
	roc.FalsePositive, roc.TruePositive = falses, trues
	return roc
}

// AUC returns the area under the curve, in which a tie counts half.
func (r *ROC) AUC() float64 {
	area := 0 * r.TruePositive[0] // NaN for a curve of no samples
	for i := 1; i < len(r.TruePositive); i++ {
		area += (r.FalsePositive[i] - r.FalsePositive[i-1]) * (r.TruePositive[i] + r.TruePositive[i-1]) / 2
	}
	return area
}

// sensitivityAt interpolates as the ODELIA challenge does. For 0.9, 1 - specificity is just under 0.1.
func (r *ROC) sensitivityAt(specificity float64) float64 {
	return interpolate(1-specificity, r.FalsePositive, r.TruePositive)
}

func (r *ROC) specificityAt(sensitivity float64) float64 {
	return 1 - interpolate(sensitivity, r.TruePositive, r.FalsePositive)
}

// interpolate is NumPy's interp, for an x from the first of xs up to the last: of equal xs, the last counts.
func interpolate(x float64, xs, ys []float64) float64 {
	i := sort.Search(len(xs), func(i int) bool { return xs[i] > x })
	if i == 0 || i == len(xs) {
		return math.NaN()
	}
	return ys[i-1] + (ys[i]-ys[i-1])/(xs[i]-xs[i-1])*(x-xs[i-1])
}
