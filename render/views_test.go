package render_test

import (
	"image"
	"math"
	"testing"

	"bilat/inference"
	"bilat/internal/fixture"
	"bilat/preprocess/kinetics"
	"bilat/render"
	"bilat/study"
	"bilat/volume"
)

// centreOf returns the mean place of the pixels that pass a test.
func centreOf(picture *image.RGBA, counts func(r, g, b uint8) bool) (x, y float64) {
	var n float64
	for i := range width * height {
		if c := picture.RGBAAt(i%width, i/width); counts(c.R, c.G, c.B) {
			x, y, n = x+float64(i%width)+0.5, y+float64(i/width)+0.5, n+1
		}
	}
	return x / n, y / n
}

func TestAnOutlineLiesOnItsLesionAlsoWhenFlipped(t *testing.T) {
	scene, lesion := cancerScene(t)
	for _, plane := range []render.Plane{render.Axial, render.Coronal, render.Sagittal} {
		for _, flip := range []bool{false, true} {
			_, _, through := plane.Axes()
			v := render.View{Flip: flip, Outlines: true, Plane: plane, Slice: lesion.Nearest()[through], Window: render.Window{Level: 1e9, Width: 1}}
			x, y := centreOf(scene.Draw(v, width, height), func(r, _, b uint8) bool { return r != b })
			layout := scene.Layout(v, width, height)
			wantX, wantY := layout.Locate(layout.Grid.ToPatient(lesion))
			if off := math.Hypot(x-wantX, y-wantY) * layout.MMPerPixel; !(off < 2.5) {
				t.Errorf("%v, flipped %v: the outline lies %.1f mm off", plane, flip, off)
			}
			// Whichever way it is drawn, the lesion is nearer to the marker of its own side.
			if nearer := scene.Markers(v)[int(2*x/width)]; plane != render.Sagittal && nearer != "R" {
				t.Errorf("%v, flipped %v: the right breast's lesion lies by the marker %s", plane, flip, nearer)
			}
		}
	}
}

// A ball in the right breast, seen from the front, the left, the back and the right.
func TestTheRotatingMIPPutsThingsWhereItsMarkersSay(t *testing.T) {
	scene, lesion := cancerScene(t)
	grid := scene.Study.Grid()
	at := grid.ToPatient(lesion)
	ball := volume.NewField(grid)
	for v := range grid.Around(at, 4).Voxels {
		ball.Data[ball.Offset(v)] = 1
	}
	scene = scene.With(func(sc *render.Scene) { sc.Study = &study.Study{Phases: []study.Phase{{Volume: ball.Volume()}}} })
	off := at.Sub(scene.OnBreasts().Centre)
	for degrees, want := range map[float64]struct {
		rightMM float64
		marker  string
	}{0: {off.L, "L"}, 90: {off.P, "P"}, 180: {-off.L, "R"}, -90: {-off.P, "A"}, 30: {0.866*off.L + 0.5*off.P, "LP"}} {
		v := render.View{Depth: render.Rotating, Degrees: degrees, Window: render.Window{Level: 0.5, Width: 1}}
		layout := scene.Layout(v, width, height)
		x, y := centreOf(scene.Draw(v, width, height), func(r, _, _ uint8) bool { return r > 127 })
		if right, up := (x-width/2)*layout.MMPerPixel, (height/2-y)*layout.MMPerPixel; !(math.Hypot(right-want.rightMM, up-off.S) < 2.5) || scene.Markers(v)[1] != want.marker {
			t.Errorf("%v°: it is %.1f mm to the right and %.1f up, under %v; want %v and %.1f", degrees, right, up, scene.Markers(v), want, off.S)
		}
		across, down := layout.ToPlane(x, y)
		if picked, ok := scene.Pick(v, across, down); !ok || ball.At(picked) != 1 {
			t.Errorf("%v°: a click on it leads to %v", degrees, picked)
		}
		if v.Only = study.Left; !math.IsNaN(first(centreOf(scene.Draw(v, width, height), func(r, _, _ uint8) bool { return r > 127 }))) {
			t.Errorf("%v°: the left breast alone shows it", degrees)
		}
	}
}

func TestASlabShowsOnlyWhatLiesInIt(t *testing.T) {
	grid := volume.Grid{Size: [3]int{21, 21, 21}, Axes: [3]volume.Point{{L: 2}, {P: 2}, {S: 2}}}
	f := volume.NewField(grid)
	f.Data[f.Offset(volume.Voxel{10, 10, 10})] = 1
	scene := render.NewScene(&study.Study{Phases: []study.Phase{{Volume: f.Volume()}}})
	for plane := range render.Sagittal + 1 {
		for slice := range 21 {
			v := render.View{Depth: render.Slab, SlabMM: 10, Plane: plane, Slice: slice, Window: render.Window{Level: 0.5, Width: 1}}
			if shown := scene.Draw(v, 21, 21).RGBAAt(10, 10).R == 255; shown != (slice >= 8 && slice <= 12) {
				t.Errorf("%v %d: shown is %v", plane, slice, shown)
			}
		}
	}
}

func TestEachCurveHasItsColour(t *testing.T) {
	grid := volume.Grid{Size: [3]int{40, 10, 3}, Axes: volume.LPS()}
	s, mask := &study.Study{}, volume.NewLabels(grid)
	for i := range mask.Data {
		mask.Data[i] = 1
	}
	// From the patient's right: under the threshold, persistent, plateau and washout.
	for number, signals := range [][4]float32{{100, 100, 100, 100}, {140, 200, 200, 200}, {100, 230, 210, 170}} {
		s.Phases = append(s.Phases, study.Phase{Number: number, Volume: volume.NewField(grid).Fill(func(i int) float32 { return signals[i%40/10] }).Volume()})
	}
	scene := render.NewScene(s).With(func(sc *render.Scene) {
		sc.Kinetics = kinetics.NewMap(s, mask, kinetics.Rule{Early: 1, Late: 2, Threshold: 0.5})
	})
	v := render.View{Kinetics: true, HeatOpacity: 1, Slice: 1, Window: render.Window{Level: 1e9, Width: 1}}
	picture := scene.Draw(v, 40, 10)
	none, blue, yellow, red := picture.RGBAAt(5, 5), picture.RGBAAt(15, 5), picture.RGBAAt(25, 5), picture.RGBAAt(35, 5)
	if none.R+none.B != 0 || blue.B < 200 || blue.R > 99 || min(yellow.R, yellow.G) < 200 || red.R < 200 || red.G > 99 {
		t.Errorf("the colours are %v, %v, %v and %v", none, blue, yellow, red)
	}
	if rule, _ := scene.KineticsLegend(v); rule != "50%+ rise at post 1, curve to post 2" {
		t.Errorf("the legend is %q", rule)
	}
}

// The panes have their size in a window of 1920 x 1080, and every overlay is on.
func BenchmarkRedraw(b *testing.B) {
	c := &inference.Case{Study: fixture.Open(b, fixture.Data(b, "duke-153"))}
	r, err := new(inference.Library).Analyze(b.Context(), c, inference.Options{Model: "kinetic"})
	fixture.Check(b, err)
	scene := render.NewScene(c.Study).WithResult(r).With(func(sc *render.Scene) {
		sc.Kinetics = kinetics.NewMap(c.Study, r.Anatomy.Mask, r.Enhancement.Rule)
		for _, f := range r.Enhancement.Findings {
			sc.Marks.Lesions = append(sc.Marks.Lesions, render.Lesion{Source: render.Suggested, Name: "1", Mask: f.Outline.Mask})
		}
	})
	picture := image.NewRGBA(image.Rect(0, 0, 712, 488))
	v := render.View{Style: render.DefaultStyle(), Phase: 1}
	_, v.Window = scene.Windows()
	tumour := c.Study.Grid().ToIndex(r.Enhancement.Findings[0].Centre).Nearest()
	run := func(name string, contents []render.Content, step func(i int)) {
		b.Run(name, func(b *testing.B) {
			draw := func(i int) {
				step(i)
				for _, v.Content = range contents {
					scene.DrawInto(picture, v)
				}
			}
			draw(0) // a projection is made once
			for i := 1; b.Loop(); i++ {
				draw(i)
			}
		})
	}
	four := []render.Content{{Kinetics: true}, {Subtract: true, Heat: true}, {Subtract: true, Depth: render.MIP, Masked: true}, {Subtract: true, Depth: render.MIP, Masked: true, Heat: true}}
	for v.Plane = range render.Sagittal + 1 {
		_, _, through := v.Plane.Axes()
		run("scroll/"+v.Plane.String(), four, func(i int) { v.Slice = tumour[through] - 20 + i%40 })
		run("window/"+v.Plane.String(), four, func(i int) { v.Window.Level += float64(i%2*2 - 1) })
		run("slab/"+v.Plane.String(), []render.Content{{Subtract: true, Depth: render.Slab}}, func(i int) { v.Slice = tumour[through] - 20 + i%40 })
	}
	picture = image.NewRGBA(image.Rect(0, 0, 1426, 978))
	run("rotating", []render.Content{{Subtract: true, Depth: render.Rotating}}, func(i int) { v.Degrees = float64(3 * i % 360) })
}

func first(x, _ float64) float64 { return x }

// Three lesions lie behind one another, so their names have one favourite place.
func TestNamesDoNotCoverEachOther(t *testing.T) {
	grid := volume.Grid{Size: [3]int{100, 76, 9}, Axes: volume.LPS()}
	bare := render.NewScene(&study.Study{Phases: []study.Phase{{Volume: volume.NewField(grid).Volume()}}})
	lit := func(names ...string) (pixels int) {
		picture := bare.With(func(sc *render.Scene) {
			for i, name := range names {
				mask := volume.NewLabels(grid.Crop(volume.Box{Min: volume.Voxel{40, 40, 3 * i}, Max: volume.Voxel{44, 44, 3*i + 2}}))
				sc.Marks.Lesions = append(sc.Marks.Lesions, render.Lesion{Source: render.Suggested, Name: name, Mask: mask})
			}
		}).Draw(render.View{Depth: render.MIP, Outlines: true, Window: render.Window{Level: 1, Width: 1}}, width, height)
		for i := 0; i < len(picture.Pix); i += 4 {
			pixels += min(int(picture.Pix[i]), 1)
		}
		return pixels
	}
	if one, three := lit("8"), lit("8", "8", "8"); one == 0 || three != 3*one {
		t.Errorf("one name has %d pixels, and three have %d", one, three)
	}
}

func TestTheBoxLeavesTheCaptionsClear(t *testing.T) {
	grid := volume.Grid{Size: [3]int{width, height, 1}, Axes: volume.LPS()}
	box := grid.Crop(volume.Box{Min: volume.Voxel{30, 14, 0}, Max: volume.Voxel{width - 40, height - 12, 1}})
	scene := render.NewScene(&study.Study{Phases: []study.Phase{{Volume: volume.NewField(grid).Volume()}}}).
		With(func(sc *render.Scene) { sc.Boxes = &study.Pair[volume.Grid]{Left: box, Right: box} })
	v := render.View{Window: render.Window{Level: 1, Width: 1}}
	text := scene.Picture(v, width, height)
	v.Box = true
	dashes, count := scene.Draw(v, width, height), 0
	for i := range width * height {
		if x, y := i%width, i/width; dashes.RGBAAt(x, y).R > 0 {
			count++
			for near := range 25 {
				if text.RGBAAt(x-2+near%5, y-2+near/5).R > 0 {
					t.Fatalf("the dash at %d, %d touches a caption", x, y)
				}
			}
		}
	}
	if around := box.Size[0] + box.Size[1]; count < around*8/10 { // dashes fill half of the way
		t.Errorf("the dashes have %d pixels of %d", count, around)
	}
}
