package metrics_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"bilat/formats/table"
	"bilat/internal/fixture"
	"bilat/review/metrics"
	"bilat/study"
)

// The Python tests hold the other metrics against scikit-learn. These figures are from pROC's own tests.
func TestDeLongOnASAH(t *testing.T) {
	patients, err := table.ReadColumns(fixture.Data(t, "statistics/aSAH.csv"), "outcome")
	fixture.Check(t, err)
	set := func(marker string) metrics.Set {
		s := metrics.Set{OneScore: true}
		for i, row := range patients.Rows {
			score, _ := table.Number(row.Get(marker))
			truth := map[string]study.Class{"Poor": study.Malignant}[row.Get("outcome")]
			s.Breasts = append(s.Breasts, metrics.Breast{Patient: strconv.Itoa(i), Truth: truth, Probabilities: [3]float64{2: score}})
		}
		return s
	}
	c := metrics.Compare(set("wfns"), set("s100b"))
	for want, got := range map[float64]metrics.Number{
		0.7313686: set("s100b").Measure()[metrics.MalignantAUC], 0.8236789: set("wfns").Measure()[metrics.MalignantAUC], 2.2089836: c.DeLongZ, 0.0271758: c.DeLongP,
	} {
		if !(math.Abs(float64(got)-want) < 1e-7) {
			t.Errorf("got %.8f, want %v", float64(got), want)
		}
	}
}

func drawn(patients int) (s metrics.Set) {
	dice := rand.New(rand.NewPCG(1, 2))
	for i := range 2 * patients {
		b := metrics.Breast{Patient: strconv.Itoa(i / 2), Truth: study.Class(dice.IntN(3)), Probabilities: [3]float64{dice.Float64(), dice.Float64(), dice.Float64()}}
		b.Probabilities[b.Truth] += 0.4
		s.Breasts = append(s.Breasts, b)
	}
	return s
}

func TestTheOrderOfTheBreastsChangesNothing(t *testing.T) {
	s := drawn(30)
	want := s.Estimate()
	if slices.Reverse(s.Breasts); s.Estimate() != want {
		t.Errorf("got %v, want %v", s.Estimate(), want)
	}
}

func TestWhatIsUndefinedSaysSo(t *testing.T) {
	s := drawn(30)
	same := metrics.Compare(s, s)
	if same.DeLongP.Defined() || same.McNemarP.Defined() || same.P[metrics.MicroAUC] != 1 {
		t.Errorf("a set against itself gives %+v", same)
	}
	for metric, e := range (metrics.Set{}).Estimate() {
		if e.String() != "undefined" {
			t.Errorf("%v of nothing is %v", metrics.Metric(metric), e)
		}
	}
	s.BinaryTruth = true
	for metric, value := range s.Measure() {
		if m := metrics.Metric(metric); value.Defined() != (m == metrics.MalignantAUC || m >= metrics.CalledSensitivity) {
			t.Errorf("%v of binary labels is %v", m, value)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	s := drawn(741)
	for b.Loop() {
		s.Estimate()
	}
}
