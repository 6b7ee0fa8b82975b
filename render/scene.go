package render

import (
	"math"
	"sync"

	"bilat/preprocess/anatomy"
	"bilat/preprocess/kinetics"
	"bilat/study"
	"bilat/volume"
)

// Scene is a study with the overlays that are ready. It does not change, and is safe for concurrent use.
type Scene struct {
	Study    *study.Study
	Remark   string                   // stands under each caption, for a study that is not as it was opened
	Anatomy  *anatomy.Anatomy         // nil until found
	Heat     Heat                     // without a Map until found, or if there is none
	Boxes    *study.Pair[volume.Grid] // what a network saw, or nil
	Kinetics *kinetics.Map            // nil until found
	Marks    Marks

	opened  *study.Study
	caches  *caches
	windows func() (phase, subtraction Window)
}

// NewScene returns a scene without overlays.
func NewScene(s *study.Study) *Scene {
	return &Scene{Study: s, opened: s, caches: newCaches(), windows: sync.OnceValues(func() (Window, Window) { return firstWindows(s.Phases) })}
}

// With returns a changed copy of the scene. Its Study may only be replaced with one on the same grid,
// such as itself with the motion corrected.
func (sc *Scene) With(change func(*Scene)) *Scene {
	out := *sc
	if change(&out); out.Study != sc.Study {
		out.caches = newCaches()
	}
	return &out
}

// Shares reports whether two scenes are of one study. Other may be nil.
func (sc *Scene) Shares(other *Scene) bool { return other != nil && sc.opened == other.opened }

// FirstPhase returns the place of the phase to begin with, which is post 1 if there is one.
func (sc *Scene) FirstPhase() int { return max(sc.Study.PhaseIndex(1), 0) }

// Windows returns the first windows for phases and for subtractions. They reach high, so that
// the inside of a lesion is not all white.
func (sc *Scene) Windows() (phase, subtraction Window) { return sc.windows() }

func firstWindows(phases []study.Phase) (phase, subtraction Window) {
	before, after := sample(phases[0].Volume), sample(phases[min(1, len(phases)-1)].Volume)
	for i, value := range after {
		before[i] = value - before[i]
	}
	return windowOf(after), span(0, 1.15*volume.Percentile(before, 99.99))
}

func sample(v *volume.Volume) []float32 { return v.Some(200_000) }

func windowOf(values []float32) Window {
	return span(volume.Percentile(values, 1), volume.Percentile(values, 99.97))
}

func span(lo, hi float32) Window { return Window{float64(lo+hi) / 2, max(float64(hi-lo), 1e-6)} }

// Subtracts reports whether content is drawn as a subtraction.
func (sc *Scene) Subtracts(c Content) bool {
	return c.Subtract && c.Companion == nil && len(sc.Study.Phases) > 1
}

// OnBreasts returns the frame that the breasts fill. The scene must have its anatomy.
func (sc *Scene) OnBreasts() Frame {
	return FrameOf(sc.Study.Grid().Crop(sc.Anatomy.Box(0))).wider(1.04)
}

// OnBreast returns the frame of one breast that the scene has. Those of a pair are of one size, and on matched places.
func (sc *Scene) OnBreast(side study.Side) Frame {
	grid := sc.Study.Grid()
	f := FrameOf(grid.Crop(sc.Anatomy.Box(side)))
	if sc.Anatomy.Bilateral() {
		other := FrameOf(grid.Crop(sc.Anatomy.Box(side.Other())))
		f.Centre = f.Centre.Add(grid.ToPatient(sc.Anatomy.Mirror(grid)(grid.ToIndex(other.Centre), side.Other()))).Scale(0.5)
		for axis, extent := range other.ExtentMM {
			f.ExtentMM[axis] = max(f.ExtentMM[axis], extent)
		}
	}
	return f.wider(1.16) // with room for the captions
}

func (f Frame) wider(by float64) Frame {
	for axis := range f.ExtentMM {
		f.ExtentMM[axis] *= by
	}
	return f
}

// Has reports whether the scene knows of a breast on that side.
func (sc *Scene) Has(side study.Side) bool {
	return side != 0 && sc.Anatomy != nil && *sc.Anatomy.Breasts.On(side) != nil
}

// AcquiredPlane returns the plane in which the study's files hold their slices.
func (sc *Scene) AcquiredPlane() Plane {
	normal := sc.Study.Stored.Axes[2].Unit()
	switch {
	case math.Abs(normal.L) > math.Sqrt2/2:
		return Sagittal
	case math.Abs(normal.P) > math.Sqrt2/2:
		return Coronal
	default:
		return Axial
	}
}

// resolve drops from a view what the scene cannot show, so that picture and caption agree.
func (sc *Scene) resolve(v View) View {
	if v.Subtract = sc.Subtracts(v.Content); v.Subtract {
		v.Phase = max(v.Phase, 1)
	}
	if v.Companion != nil {
		v.Depth, v.Masked = Thin, false
	}
	if !sc.Has(v.Only) {
		v.Only = 0
	}
	if v.Depth == Rotating {
		v.Plane, v.Masked, v.Flip, v.Heat, v.Style = Coronal, true, false, false, Style{}
	}
	if sc.Anatomy == nil {
		v.Depth, v.Masked, v.Mask = min(v.Depth, MIP), false, NoMask
	}
	v.Flip = v.Flip && v.Plane != Sagittal // there, both breasts point the same way already
	v.Heat, v.Box = v.Heat && sc.Heat.Map != nil && sc.Anatomy != nil, v.Box && sc.Boxes != nil
	v.Kinetics = v.Kinetics && sc.Kinetics != nil && v.Depth == Thin
	return v
}

// seen returns the voxels that a resolved view looks through.
func (sc *Scene) seen(v View) volume.Box {
	grid := sc.Study.Grid()
	box := grid.Bounds()
	if _, _, through := v.Plane.Axes(); v.Depth == Thin {
		box.Min[through], box.Max[through] = v.Slice, v.Slice+1
		return box
	} else if v.Depth == Slab {
		reach := int(math.Round((v.SlabMM/grid.Spacing()[through] - 1) / 2))
		box.Min[through], box.Max[through] = max(v.Slice-reach, 0), min(v.Slice+reach+1, grid.Size[through])
	}
	if v.Only != 0 && v.Depth != Slab {
		own := sc.Anatomy.Box(v.Only)
		box.Min[0], box.Max[0] = own.Min[0], own.Max[0]
	}
	return box
}
