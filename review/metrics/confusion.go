package metrics

import "bilat/study"

// Confusion counts breasts by their true class, and then by the one that they are called.
type Confusion [3][3]int

// Confusion counts the set's breasts.
func (s Set) Confusion() Confusion { return s.gauge().confusion(s.ones()) }

func (g *gauge) confusion(weights []float64) (c Confusion) {
	for i, outcome := range g.outcomes {
		c[outcome[0]][outcome[1]] += int(weights[i])
	}
	return c
}

// Row returns how many breasts are truly of a class.
func (c Confusion) Row(truth study.Class) int { return c[truth][0] + c[truth][1] + c[truth][2] }

// qwk returns Cohen's kappa with quadratic weights.
func (c Confusion) qwk() float64 {
	var m moments
	for truth, row := range c {
		for called, count := range row {
			m.add(float64(truth), float64(called), float64(count))
		}
	}
	return m.kappa()
}
