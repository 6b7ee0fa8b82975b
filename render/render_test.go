package render_test

import (
	"image/color"
	"math"
	"strings"
	"testing"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/preprocess/kinetics"
	"bilat/render"
	"bilat/study"
	"bilat/volume"
)

const width, height = 500, 380

// cancerScene returns a scene, and the centre of its lesion, which is in the right breast.
func cancerScene(t *testing.T) (*render.Scene, volume.Index) {
	s, truth := fixture.Cancer()
	c := &inference.Case{Study: s}
	a, err := c.Anatomy(t.Context())
	fixture.Check(t, err)
	found, err := c.Enhancement(t.Context())
	fixture.Check(t, err)
	return render.NewScene(s).With(func(sc *render.Scene) {
		sc.Anatomy, sc.Heat, sc.Kinetics = a, render.AsymmetryHeat(found.Asymmetry), kinetics.NewMap(s, a.Mask, found.Rule)
		sc.Marks.Lesions = []render.Lesion{{Source: render.Reader, Mask: found.Findings[0].Outline.Mask}}
	}), s.Grid().ToIndex(truth.Lesions[0].Centre)
}

func TestTheHeatmapLiesOnTheLesion(t *testing.T) {
	scene, lesion := cancerScene(t)
	_, window := scene.Windows()
	for _, plane := range []render.Plane{render.Axial, render.Coronal, render.Sagittal} {
		for _, depth := range []render.Depth{render.Thin, render.Slab, render.MIP} {
			across, down, through := plane.Axes()
			v := render.View{
				Subtract: true, Depth: depth, Masked: true, Heat: true,
				HeatOpacity: 1, HeatThreshold: 0.4, SlabMM: 12,
				Zoom: 0.2, PanMM: [3]float64{9, -6, 4},
				Plane: plane, Phase: 1, Slice: lesion.Nearest()[through], Window: window,
			}
			picture := scene.Draw(v, width, height)
			var x, y, n float64
			for i := range width * height {
				if c := picture.RGBAAt(i%width, i/width); c.R != c.B {
					x, y, n = x+float64(i%width)+0.5, y+float64(i/width)+0.5, n+1
				}
			}
			layout := scene.Layout(v, width, height)
			wantX, wantY := layout.ToPicture(lesion.Array()[across], lesion.Array()[down])
			if off := math.Hypot(x/n-wantX, y/n-wantY) * layout.MMPerPixel; !(off < 2) {
				t.Errorf("%v, depth %v: the colour lies %.1f mm off the lesion", plane, depth, off)
			}
			if plane != render.Sagittal && (wantX > width/2 || scene.Markers(v)[0] != "R") {
				t.Errorf("%v: the right breast is not on the left, under its marker", plane)
			}
			if _, place := scene.Caption(v); plane == render.Sagittal && depth != render.MIP && !strings.Contains(place, "right side") {
				t.Errorf("the caption is %q", place)
			}
			for _, heat := range []bool{false, true} {
				v.Heat = heat
				if depth == render.MIP {
					v.Slice = 0
				}
				at, ok := scene.Pick(v, lesion.Array()[across], lesion.Array()[down])
				if grid := scene.Study.Grid(); !ok || grid.ToPatient(at.Index()).Sub(grid.ToPatient(lesion)).Norm() > 8 {
					t.Errorf("%v, depth %v: a click on the lesion leads to %v, not %v", plane, depth, at, lesion)
				}
			}
		}
	}
}

// A cube at the patient's left, back and head must be drawn square, and where the markers say.
func TestAspectAndDirections(t *testing.T) {
	grid := volume.Grid{Size: [3]int{120, 60, 30}, Axes: [3]volume.Point{{L: 1}, {P: 2}, {S: 4}}}
	f := volume.NewField(grid)
	for v := range (volume.Box{Min: volume.Voxel{80, 40, 20}, Max: volume.Voxel{100, 50, 25}}).Voxels {
		f.Data[f.Offset(v)] = 1
	}
	scene := render.NewScene(&study.Study{Phases: []study.Phase{{Volume: f.Volume()}}})
	for plane, corner := range map[render.Plane]volume.Voxel{render.Axial: {160, 160}, render.Coronal: {160, 40}, render.Sagittal: {160, 40}} {
		picture := scene.Draw(render.View{Depth: render.MIP, Plane: plane, Window: render.Window{Level: 0.5, Width: 1}}, 240, 240)
		var box volume.Box
		for i := range 240 * 240 {
			if picture.RGBAAt(i%240, i/240).R > 127 {
				box = box.Include(volume.Voxel{i % 240, i / 240})
			}
		}
		if want := (volume.Box{Min: corner, Max: volume.Voxel{corner[0] + 40, corner[1] + 40, 1}}); box != want {
			t.Errorf("%v: the cube is drawn at %v, want %v", plane, box, want)
		}
	}
}

func TestPictureAndCaptionShowTheSamePhase(t *testing.T) {
	grid := volume.Grid{Size: [3]int{4, 4, 4}, Axes: volume.LPS()}
	s := &study.Study{}
	for _, number := range []int{0, 1, 3} {
		s.Phases = append(s.Phases, study.Phase{Number: number, Volume: volume.NewField(grid).Fill(func(int) float32 { return 10 + 20*float32(number) }).Volume()})
	}
	scene := render.NewScene(s)
	for _, c := range []struct {
		phase    int
		subtract bool
		caption  string
		grey     uint8
	}{{0, false, "pre", 10}, {2, false, "post 3", 70}, {2, true, "post 3 – pre", 60}, {0, true, "post 1 – pre", 20}} {
		for _, depth := range []render.Depth{render.Thin, render.Slab, render.MIP} {
			v := render.View{Subtract: c.subtract, Depth: depth, SlabMM: 3, Phase: c.phase, Window: render.Window{Level: 127.5, Width: 255}}
			if caption, _ := scene.Caption(v); caption != c.caption || scene.Draw(v, 8, 8).RGBAAt(4, 4).R != c.grey {
				t.Errorf("%+v: %q with grey %v", c, caption, scene.Draw(v, 8, 8).RGBAAt(4, 4).R)
			}
		}
	}
}

func TestTheFilledMaskCoversItsOwnVoxels(t *testing.T) {
	scene, lesion := cancerScene(t)
	mask := scene.Anatomy.Mask
	v := render.View{Mask: render.Fill, Slice: lesion.Nearest()[2], Window: render.Window{Level: 1e9, Width: 1}}
	picture, layout := scene.Draw(v, width, height), scene.Layout(v, width, height)
	tints := map[color.RGBA]uint8{}
	for i := range width * height {
		x, y := layout.ToPlane(float64(i%width)+0.5, float64(i/width)+0.5)
		label, c := mask.AtPoint(mask.ToPatient(volume.Index{X: x, Y: y, Z: float64(v.Slice)})), picture.RGBAAt(i%width, i/width)
		if known, ok := tints[c]; ok && known != label {
			t.Fatalf("pixel %d has the colour of label %d, and lies on %d", i, known, label)
		}
		tints[c] = label
	}
	if len(tints) != 3 {
		t.Errorf("the colours are %v", tints)
	}
}

func TestTheBoxIsDrawnOnlyOnTheSlicesThatItHolds(t *testing.T) {
	grid := volume.Grid{Size: [3]int{100, 100, 10}, Axes: volume.LPS()}
	box := func(x int) volume.Grid {
		return grid.Crop(volume.Box{Min: volume.Voxel{x, 20, 3}, Max: volume.Voxel{x + 30, 60, 6}}).Oriented(volume.RAS())
	}
	scene := render.NewScene(&study.Study{Phases: []study.Phase{{Volume: volume.NewField(grid).Volume()}}}).
		With(func(sc *render.Scene) { sc.Boxes = &study.Pair[volume.Grid]{Left: box(55), Right: box(10)} })
	whole := volume.Box{Min: volume.Voxel{20, 40, 0}, Max: volume.Voxel{171, 121, 1}}
	for slice, want := range map[int]volume.Box{2: {}, 3: whole, 5: whole, 6: {}} {
		picture := scene.Draw(render.View{Box: true, Slice: slice, Window: render.Window{Level: 1, Width: 1}}, 200, 200)
		var got volume.Box
		for i := range 200 * 200 {
			if picture.RGBAAt(i%200, i/200).R > 0 {
				got = got.Include(volume.Voxel{i % 200, i / 200})
			}
		}
		if got != want {
			t.Errorf("slice %d: the dashes span %v, want %v", slice, got, want)
		}
	}
}
