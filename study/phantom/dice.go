package phantom

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"

	"bilat/volume"
)

// dice is a seeded source of the kinds of chance that anatomy needs. Each part of a study has its
// own, so that changing one part of a Spec leaves the others as they were.
type dice struct{ *rand.Rand }

func newDice(seed, index uint64, purpose string) dice {
	return dice{rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, index, purpose))))}
}

func (r dice) between(lo, hi float64) float64 { return volume.Lerp(lo, hi, r.Float64()) }

func (r dice) within(reach float64) float64 { return r.between(-reach, reach) }

func (r dice) chance(p float64) bool { return r.Float64() < p }

// normal draws from a normal distribution that is cut off at lo and hi.
func (r dice) normal(mean, deviation, lo, hi float64) float64 {
	for {
		if x := mean + deviation*r.NormFloat64(); x >= lo && x <= hi {
			return x
		}
	}
}

// pick returns an index, with the given probability for each.
func (r dice) pick(probabilities ...float64) int {
	x := r.Float64()
	for i, p := range probabilities {
		if x -= p; x < 0 {
			return i
		}
	}
	return len(probabilities) - 1
}

func (r dice) direction() volume.Point {
	return volume.Point{L: r.NormFloat64(), P: r.NormFloat64(), S: r.NormFloat64()}.Unit()
}

const textureCells = 32

// texture is smooth noise that repeats every textureCells units, with a deviation near 1.
type texture [textureCells * textureCells * textureCells]float32

func (r dice) texture() *texture {
	var t texture
	for i := range t {
		t[i] = float32(1.55 * r.NormFloat64()) // interpolation takes the excess away
	}
	return &t
}

func (t *texture) at(x, y, z float64) float64 {
	x0, x1, fx := cell(x)
	y0, y1, fy := cell(y + 0.37)
	z0, z1, fz := cell(z + 0.71)
	row := func(y, z int) float32 {
		first := (z*textureCells + y) * textureCells
		return volume.Lerp(t[first+x0], t[first+x1], fx)
	}
	return float64(volume.Lerp(volume.Lerp(row(y0, z0), row(y1, z0), fy), volume.Lerp(row(y0, z1), row(y1, z1), fy), fz))
}

// sized samples the texture at p, with features about mm across. Its lattice is turned against
// the patient's axes, so that it leaves no boxes in the image.
func (t *texture) sized(p volume.Point, mm float64) float64 {
	p = p.Scale(1 / mm)
	return t.at(0.8*p.L+0.6*p.P, -0.48*p.L+0.64*p.P+0.6*p.S, 0.36*p.L-0.48*p.P+0.8*p.S)
}

func cell(x float64) (before, after int, share float32) {
	floor := math.Floor(x)
	f := float32(x - floor)
	return int(floor) & (textureCells - 1), (int(floor) + 1) & (textureCells - 1), f * f * (3 - 2*f)
}
