package phantom

import (
	"math"

	"bilat/study"
	"bilat/volume"
)

// Lesion is a simulated mass or region of non-mass enhancement.
type Lesion struct {
	Side       study.Side
	Class      study.Class
	Centre     volume.Point
	DiameterMM float64 // the longest, leaving out spicules
	Mass       bool
	Curve      Curve

	axis       volume.Point // of the longest diameter
	slender    float64      // the other diameters, as a share of the longest
	ragged     float64      // how far the margin strays from an ellipsoid
	rim        float64      // how much less the core enhances than the rim
	mottled    float64
	spicules   []Shape
	grain      *texture
	clumpShare float64
	exact      Shape // of a Mass, which has none of the above
}

// Mass returns an even ellipsoid with the given diameters along L, P and S.
func Mass(class study.Class, centre, diametersMM volume.Point, curve Curve) Lesion {
	return Lesion{
		Class: class, Centre: centre, DiameterMM: max(diametersMM.L, diametersMM.P, diametersMM.S), Mass: true, Curve: curve,
		exact: ellipsoid(centre, diametersMM.Scale(0.5)),
	}
}

// DrawLesion returns a lesion of the given class and size. Its shape and curve come from the seed.
func DrawLesion(seed uint64, class study.Class, centre volume.Point, diameterMM float64) Lesion {
	return newLesion(newDice(seed, 0, "lesion"), class, centre, diameterMM)
}

func newLesion(r dice, class study.Class, centre volume.Point, diameterMM float64) Lesion {
	l := Lesion{
		Class: class, Centre: centre, DiameterMM: diameterMM, axis: r.direction(), grain: r.texture(),
		Mass:    diameterMM < 12 || r.chance(0.72),
		slender: r.between(0.68, 1),
	}
	// The shares of persistent, plateau and washout curves are those of Kuhl et al., 1999.
	var kind int
	if class == study.Malignant {
		kind = r.pick(0.089, 0.336, 0.574)
		l.Curve.Rise = r.normal(1.6, 0.45, 0.8, 2.8)
	} else {
		kind = r.pick(0.83, 0.115, 0.055)
		l.Curve.Rise = r.normal(1.1, 0.45, 0.55, 2.3)
	}
	// One lesion in five has the other class's looks.
	if looksMalignant := (class == study.Malignant) == r.chance(0.8); looksMalignant {
		l.ragged, l.mottled = r.between(0.1, 0.2), r.between(0.1, 0.2)
		l.rim = r.between(0, 0.7) * volume.Ramp(diameterMM, 10, 22)
		for range r.IntN(9) {
			l.spicules = append(l.spicules, Tube(centre, centre.Add(r.direction().Scale(diameterMM*r.between(0.55, 0.8))), r.between(0.3, 0.7)))
		}
	} else {
		l.ragged, l.mottled = r.between(0.01, 0.07), r.between(0.02, 0.12)
	}
	if !l.Mass {
		l.slender, l.spicules, l.rim, l.clumpShare = r.between(0.45, 0.7), nil, 0, r.between(0.3, 1)
		l.axis = l.axis.Add(volume.Point{P: 1.5}).Unit() // along the ducts
		l.Curve.Rise = max(0.85*l.Curve.Rise, 0.6)
		kind = max(kind-r.IntN(2), 0) // half of DCIS is persistent
	}
	l.Curve.Late = [...]float64{r.between(0.12, 0.45), r.within(0.08), r.between(-0.3, -0.12)}[kind]
	return l
}

// ReachMM returns how far from its centre the lesion can extend.
func (l Lesion) ReachMM() float64 { return 0.8*l.DiameterMM + 1 }

// depth returns 0 at the centre and 1 at the margin.
func (l Lesion) depth(p volume.Point) float64 {
	d := p.Sub(l.Centre)
	along := d.Dot(l.axis)
	across := d.Sub(l.axis.Scale(along)).Norm() / l.slender
	return math.Sqrt(along*along+across*across) / (l.DiameterMM / 2)
}

// Share is the lesion's Shape.
func (l Lesion) Share(p volume.Point) float64 {
	if l.exact != nil {
		return l.exact(p)
	}
	depth := l.depth(p)
	if depth > 2 {
		return 0
	}
	d := p.Sub(l.Centre)
	share := inside((depth - 1 - l.ragged*l.grain.sized(d, l.DiameterMM/4)) * l.slender * l.DiameterMM / 2)
	if !l.Mass {
		return share * volume.Ramp(l.grain.sized(d, 3.5)+l.clumpShare, -0.3, 0.3)
	}
	for _, spicule := range l.spicules {
		share = max(share, spicule(p))
	}
	return share
}

// uptake returns how strongly the tissue at p enhances, where 1 is the lesion's Curve.
func (l Lesion) uptake(p volume.Point) float64 {
	if l.exact != nil {
		return 1
	}
	return (1 - l.rim*volume.Ramp(l.depth(p), 0.7, 0.35)) * (1 + l.mottled*l.grain.sized(p, 3))
}

// drawLesions places a breast's lesions: usually one, sometimes with a smaller one elsewhere.
func (b *body) drawLesions(side study.Side, class study.Class, r dice) []Lesion {
	var lesions []Lesion
	for i := range b.breasts {
		if b.breasts[i].side != side || class == study.Normal {
			continue
		}
		median := [...]float64{study.Benign: 11, study.Malignant: 18}[class]
		diameter := math.Exp(r.normal(math.Log(median), 0.55, math.Log(4), math.Log(50)))
		for more := true; more; more = len(lesions) == 1 && diameter >= 4 && r.chance(0.15) {
			lesion := newLesion(r, class, b.toPatient(b.lesionSite(&b.breasts[i], diameter/2, r)), diameter)
			lesion.Side = side
			lesions = append(lesions, lesion)
			diameter *= r.between(0.3, 0.7)
		}
	}
	return lesions
}

// lesionSite returns any place in the breast with room for most of a lesion. One in eight
// lies against the chest wall.
func (b *body) lesionSite(breast *breast, radius float64, r dice) volume.Point {
	deep := r.chance(0.125)
	for room := 0.8 * radius; ; room *= 0.999 {
		u := volume.Point{L: r.within(0.85), P: -r.Float64(), S: r.within(0.85)}
		at := breast.place(u)
		l := b.layersAt(at)
		if u.Norm() < 0.95 && min(l.wall, l.implant) > room && l.skin < -room-b.skin-1 && (!deep || l.wall < radius+1) {
			return at
		}
	}
}

// addLesion paints a lesion between the skin and the chest wall or an implant, and marks it in the mask.
func (b *body) addLesion(m *tissueMap, lesion Lesion, mask *volume.Labels) {
	t := lesion.Curve.tissue(0.95)
	Cover(m.Grid, lesion.Centre, lesion.ReachMM(), lesion.Share, func(v volume.Voxel, share float64) {
		p, i := m.ToPatient(v.Index()), m.Offset(v)
		share *= b.layersAt(b.fromPatient(p)).soft()
		m.voxels[i] = m.voxels[i].mix(t.enhanced(lesion.uptake(p)), share)
		if share >= 0.5 {
			mask.Data[i] = uint8(lesion.Class)
		}
	})
}
