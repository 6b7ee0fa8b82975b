// Package tissue measures the normal tissue of a breast: how much of it is gland, and how that enhances.
package tissue

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"bilat/preprocess/lesion"
	"bilat/study"
	"bilat/volume"
)

const (
	voxelMM = 2
	stride  = 3 // so many voxels share one sample
	// Gland differs from fat by at least this factor before contrast, with or without fat suppression.
	minContrast = 1.8
	// Less gland than this shows no background enhancement worth a figure.
	minGlandML = 1
	// Fat that has escaped suppression is as bright as gland, but even at the end gains less than this share.
	minGain = 0.06
)

// Composition describes one breast, without its skin and its lesions.
type Composition struct {
	VolumeML  float64
	Glandular float64 // the share of the volume
	// Background is the median early rise of the gland, or NaN if there is next to none.
	Background float64
}

func (c Composition) String() string {
	text := fmt.Sprintf("%.0f%% gland", 100*c.Glandular)
	if !math.IsNaN(c.Background) {
		text += fmt.Sprintf(", which rises %.0f%%", 100*max(c.Background, 0))
	}
	return text
}

type sample struct {
	at         volume.Index // from -1 to 1 across the breast
	pre, early float64
	gain       float64 // by the last phase, over its surroundings
	contrast   float64 // the log of its signal over that of fat at its place, with gland on the positive side
}

// Measure describes the breast on a side that the anatomy has.
func Measure(t lesion.Tissue, side study.Side, lesions []*lesion.Lesion) Composition {
	samples, voxelML := gather(t, side, lesions)
	c := Composition{VolumeML: float64(len(samples)) * voxelML, Background: math.NaN()}
	if len(samples) == 0 {
		return c
	}
	edge := separate(samples, t.Anatomy.FatDark)
	var rises []float32
	for _, s := range samples {
		if s.contrast > edge && (!t.Anatomy.FatDark || s.gain > minGain) {
			rises = append(rises, float32(t.Rule.Rise(s.pre, s.early)))
		}
	}
	if c.Glandular = float64(len(rises)) / float64(len(samples)); float64(len(rises))*voxelML >= minGlandML {
		c.Background = float64(volume.Percentile(rises, 50))
	}
	return c
}

func gather(t lesion.Tissue, side study.Side, lesions []*lesion.Lesion) (samples []sample, voxelML float64) {
	a := t.Anatomy
	grid := t.Study.Grid().Crop(a.Box(side)).Isotropic(voxelMM)
	labels := a.Mask.Volume().Resample(grid, volume.Nearest)
	pre, early := t.Study.Phases[0].Volume.Resample(grid, volume.Average), t.Study.Phases[t.Rule.Early].Volume.Resample(grid, volume.Average)
	before, after := pre.Blur(3), t.Study.Phases[len(t.Study.Phases)-1].Volume.Resample(grid, volume.Average).Blur(3)
	for i, label := range labels.Data {
		v := grid.VoxelAt(i)
		if label != float32(side) || pre.Data[i] <= 0 || (v[0]+v[1]+v[2])%stride != 0 {
			continue
		}
		p := grid.ToPatient(v.Index())
		const belowSkin, muscleMM = 0.85, 4
		if a.Interior(p) < belowSkin || a.BehindWall(p) > -muscleMM || a.BehindSternum(p) > 25 || slices.ContainsFunc(lesions, func(l *lesion.Lesion) bool { return l.Holds(p) }) {
			continue
		}
		across := func(axis int) float64 { return 2*float64(v[axis])/float64(grid.Size[axis]) - 1 }
		samples = append(samples, sample{at: volume.Index{X: across(0), Y: across(1), Z: across(2)}, pre: float64(pre.Data[i]), early: float64(early.Data[i]),
			gain: float64(after.Data[i]/before.Data[i] - 1)})
	}
	return samples, stride * grid.VoxelML()
}

// separate sets each sample's contrast, and returns the contrast of a voxel that is half gland. Coils
// shade the image by more than gland differs from fat, so it finds the fat and its shading by turns.
func separate(samples []sample, fatDark bool) (edge float64) {
	sign := -1.0
	if fatDark {
		sign = 1
	}
	const enough = 15_000
	step := len(samples)/enough | 1
	var shading [terms]float64
	rate := func(s *sample) float32 {
		x := quadratic(s.at)
		s.contrast = sign * (math.Log(s.pre) - floats.Dot(shading[:], x[:]))
		return float32(s.contrast)
	}
	edge = math.Inf(1)
	for round := range 8 {
		var normal [terms * terms]float64
		var right [terms]float64
		for i := 0; i < len(samples); i += step {
			if x := quadratic(samples[i].at); samples[i].contrast <= edge {
				floats.AddScaled(right[:], math.Log(samples[i].pre), x[:])
				for row, term := range x {
					floats.AddScaled(normal[row*terms:][:terms], term, x[:])
				}
			}
		}
		if mat.NewVecDense(terms, shading[:]).SolveVec(mat.NewDense(terms, terms, normal[:]), mat.NewVecDense(terms, right[:])) != nil {
			break // the fat is too little to tell more
		}
		var contrasts []float32
		for i := 0; i < len(samples); i += step {
			contrasts = append(contrasts, rate(&samples[i]))
		}
		if round < 3 { // at first, trust only the fattier part
			edge = float64(volume.Percentile(contrasts, 40))
			continue
		}
		gland := math.Log(minContrast)
		if surely := slices.DeleteFunc(contrasts, func(c float32) bool { return float64(c) < gland }); len(surely) > 0 {
			gland = float64(volume.Percentile(surely, 60))
		}
		edge = sign * math.Log((1+math.Exp(sign*gland))/2)
	}
	for i := range samples {
		rate(&samples[i])
	}
	return edge
}

const terms = 10

func quadratic(p volume.Index) [terms]float64 {
	return [terms]float64{1, p.X, p.Y, p.Z, p.X * p.X, p.Y * p.Y, p.Z * p.Z, p.X * p.Y, p.X * p.Z, p.Y * p.Z}
}
