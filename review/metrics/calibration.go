package metrics

import "bilat/study"

// Bin is the breasts whose probability of malignancy lies in one tenth of the range.
type Bin struct {
	Count     int     `json:"n"`
	Predicted float64 `json:"predicted"` // their mean probability
	Observed  float64 `json:"observed"`  // the share of them that is malignant
}

// Calibration returns the bins that hold any breast. A bin includes its upper edge, as scikit-learn's do.
func (s Set) Calibration() (filled []Bin) {
	var bins [10]Bin
	for _, b := range s.Breasts {
		p, i := b.Probabilities[study.Malignant], 0
		for i < len(bins)-1 && p > float64(i+1)*0.1 {
			i++
		}
		bins[i].Count, bins[i].Predicted = bins[i].Count+1, bins[i].Predicted+p
		if b.Truth == study.Malignant {
			bins[i].Observed++
		}
	}
	for _, bin := range bins {
		if n := float64(bin.Count); n > 0 {
			filled = append(filled, Bin{bin.Count, bin.Predicted / n, bin.Observed / n})
		}
	}
	return filled
}
