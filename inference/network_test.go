package inference_test

import (
	"flag"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/internal/fixture"
	"bilat/study"
)

var device = flag.String("device", "cpu", "where the networks' tests and benchmark run")

func networks(t testing.TB, dir string) (networks []inference.Network) {
	fixture.Runtime(t)
	l := &inference.Library{Dir: dir, Device: onnx.Choice(*device)}
	t.Cleanup(l.Close)
	for _, name := range l.Names() {
		model, err := l.Model(name)
		fixture.Check(t, err)
		if n, ok := model.(inference.Network); ok {
			networks = append(networks, n)
		}
	}
	return networks
}

// A card's test output is PyTorch's, recorded at export.
func TestTheNetworksEqualPyTorch(t *testing.T) {
	for _, n := range networks(t, *installed) {
		got, err := n.Run(t.Context(), n.TestInput())
		fixture.Check(t, err)
		var worst float64
		for i, want := range slices.Concat(n.Card().TestOutput...) {
			worst = max(worst, math.Abs(float64(got[i]-want)))
		}
		t.Logf("%s, in %s, differs by %.1e", n.Card().Name, n.Card().Precision, worst)
		if worst > 0.02 || worst > 1e-4 && n.Card().Precision != "int8" {
			t.Fail()
		}
	}
}

func TestAFindingOutsideTheBoxIsNamedAndCanBeScored(t *testing.T) {
	l := library(t)
	s, truth := fixture.Cancer()
	usual, err := analyze(t, l, s, "swin-mip")
	fixture.Check(t, err)
	// The box is centred on the image, and reaches 48 mm down. Air above the patient moves it off the lesion.
	box := s.Grid().Bounds()
	box.Max[2] += int(2 * (60 + truth.Lesions[0].Centre.S - s.Grid().Centre().S) / s.Grid().Spacing()[2])
	s = fixture.Crop(s, box)
	r, err := analyze(t, l, s, "swin-mip")
	fixture.Check(t, err)
	if usual.Unseen(study.Right) != -1 || r.Unseen(study.Right) != 0 || !strings.Contains(strings.Join(r.Warnings(), ""), "outside the box") {
		t.Fatalf("the warnings are %q, for %+v", r.Warnings(), r.Enhancement.Findings)
	}
	r, err = l.Analyze(t.Context(), l.NewCase(s), inference.Options{Model: "swin-mip", Focus: &r.Enhancement.Findings[0].Centre})
	fixture.Check(t, err)
	if r.Unseen(study.Right) == 0 || r.Scores.Sides.Right.Normal > 0.5 {
		t.Errorf("around the finding it gave %+v", r.Scores.Sides.Right)
	}
}

// BenchmarkNetwork times the graphs alone, once they are loaded. Noise has no blank windows to share.
func BenchmarkNetwork(b *testing.B) {
	for _, n := range networks(b, *installed) {
		run := func(b *testing.B, input [][]float32) {
			_, err := n.Run(b.Context(), input)
			for err == nil && b.Loop() {
				_, err = n.Run(b.Context(), input)
			}
			fixture.Check(b, err)
		}
		b.Run(n.Card().Name+"/noise", func(b *testing.B) { run(b, n.TestInput()) })
		b.Run(n.Card().Name+"/study", func(b *testing.B) {
			input, err := n.Input(b.Context(), &inference.Case{Study: fixture.Open(b, fixture.Data(b, "duke-153"))})
			fixture.Check(b, err)
			run(b, input)
		})
	}
}

// BenchmarkScores times the way from a DICOM folder to the probabilities and, apart from it, loading the network.
func BenchmarkScores(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(15)) // as the program does
	duke := fixture.Data(b, "duke-153")
	for _, n := range networks(b, *installed) {
		b.Run(n.Card().Name+"/load", func(b *testing.B) {
			for b.Loop() {
				n.Reload()
			}
		})
		b.Run(n.Card().Name+"/study", func(b *testing.B) {
			n.Reload()
			for b.Loop() {
				_, err := n.Score(b.Context(), &inference.Case{Study: fixture.Open(b, duke)}, inference.Options{ScoresOnly: true})
				fixture.Check(b, err)
			}
		})
	}
}
