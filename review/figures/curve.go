package figures

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"bilat/preprocess/kinetics"
	"bilat/study"
)

// Signal is the mean of some voxels in each phase.
type Signal struct {
	Name   string // for the legend, unless it is empty
	Values []float64
}

// Curves draws how signals rise over their value before contrast. Rings mark the phases that the rule reads.
func (s Style) Curves(of *study.Study, rule kinetics.Rule, signals ...Signal) Figure {
	p := s.plot("", "Phase (times unknown)", "Rise over pre, %")
	if of.Timed {
		p.X.Label.Text = "Time after post 1, min:s"
	}
	places, labels := kinetics.Timeline(of)
	var ticks plot.ConstantTicks
	for i, place := range places {
		ticks = append(ticks, plot.Tick{Value: place, Label: labels[i]})
	}
	p.X.Tick.Marker = ticks
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: color.Gray{0xdd}, Width: 0.4}})
	for i, signal := range slices.Backward(signals) { // the first lies on top
		points := make(plotter.XYs, len(places))
		for phase, place := range places {
			points[phase] = plotter.XY{X: place, Y: 100 * rule.Rise(signal.Values[0], signal.Values[phase])}
		}
		style := draw.LineStyle{Color: s.Ink, Width: 1.3}
		if i > 0 {
			style = draw.LineStyle{Color: colour(i - 1), Width: 1.1, Dashes: []vg.Length{4, 2}}
		}
		line := &plotter.Line{XYs: points[1:], LineStyle: style}
		p.Add(line,
			&plotter.Line{XYs: points[:2], Color: style.Color, Width: 0.7, Dashes: []vg.Length{1, 2}},
			&plotter.Scatter{XYs: points, Color: style.Color, Radius: 1.6, Shape: draw.CircleGlyph{}})
		if signal.Name != "" {
			p.Legend.Add(signal.Name, line)
		}
		if i == 0 {
			read := plotter.XYs{points[rule.Early], points[max(rule.Late, rule.Early)]}
			p.Add(&plotter.Scatter{XYs: read, Color: s.Ink, Radius: 3.6, Shape: draw.RingGlyph{}})
		}
	}
	p.Y.Max = max(1.08*p.Y.Max, 100) // so that noise looks flat
	f := s.figure("curves", p)
	f.width, f.height = 70*vg.Millimeter, 45*vg.Millimeter
	return f
}
