package volume_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bilat/internal/fixture"
	"bilat/volume"
)

// Each run tries the same cases, unless -rapid.seed gives others.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// drawField returns a small field of noise on a grid that lies any way in the patient.
func drawField(t *rapid.T) *volume.Field {
	number := func(lo, hi float64) float64 { return rapid.Float64Range(lo, hi).Draw(t, "number") }
	turn := fixture.Rotation(volume.Point{L: number(0.1, 1), P: number(-1, 1), S: number(-1, 1)}, number(-180, 180))
	grid := volume.Grid{Origin: volume.Point{L: number(-99, 99), P: number(-99, 99), S: number(-99, 99)}}
	for axis, direction := range volume.LPS() {
		grid.Size[axis] = rapid.IntRange(2, 9).Draw(t, "size")
		grid.Axes[axis] = turn(direction).Scale(number(0.5, 3) * rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign"))
	}
	f, r := volume.NewField(grid), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for i := range f.Data {
		f.Data[i] = r.Float32()
	}
	return f
}

func TestOrientingMovesNoVoxelInThePatient(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawField(t)
		turned := f.Volume().Oriented(volume.LPS())
		for v := range f.Bounds().Voxels {
			if got := turned.At(turned.ToIndex(f.ToPatient(v.Index())).Nearest()); got != f.At(v) {
				t.Fatalf("voxel %v reads %v, want %v", v, got, f.At(v))
			}
		}
		for axis, direction := range volume.LPS() {
			if turned.Axes[axis].Dot(direction) <= 0 {
				t.Fatalf("axis %d is %v", axis, turned.Axes[axis])
			}
		}
		if back := turned.Oriented(f.Axes); !back.Same(f.Grid) || !slices.Equal(back.Field().Data, f.Data) {
			t.Fatal("turning back gives another volume")
		}
		own := f.Volume().Field().Volume()
		if own.Orient(volume.LPS()); own.Grid != turned.Grid || !slices.Equal(own.Field().Data, turned.Field().Data) {
			t.Fatal("turning in place gives another volume")
		}
	})
}

func TestJoiningTwoPartsGivesTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, axis := drawField(t), rapid.IntRange(0, 2).Draw(t, "axis")
		a, b := f.Bounds(), f.Bounds()
		a.Min[axis], b.Max[axis] = f.Size[axis]/2, f.Size[axis]/2
		part := func(box volume.Box) *volume.Volume { return f.Volume().Resample(f.Crop(box), volume.Nearest).Volume() }
		if got := volume.Join(part(a), part(b).Oriented(volume.RAS())); !got.Same(f.Grid) || !slices.Equal(got.Field().Data, f.Data) {
			t.Fatal("the voxels differ")
		}
		if covered := f.CoveredBy(f.Crop(a).Oriented(volume.RAS())); covered != a {
			t.Fatalf("the part covers %v, want %v", covered, a)
		}
	})
}

func TestLinearResamplingEqualsSamplingEachVoxel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := drawField(t)
		v := f.Volume()
		v.Slope, v.Intercept = 3, -2
		onto := f.Isotropic(rapid.Float64Range(0.6, 4).Draw(t, "mm")).Oriented([3]volume.Point{f.Axes[0].Scale(-1), f.Axes[1], f.Axes[2]})
		onto = onto.Crop(volume.Box{Min: volume.Voxel{-2, 0, 0}, Max: onto.Size})
		got := v.Resample(onto, volume.Linear)
		for voxel := range onto.Bounds().Voxels {
			var want float32
			at := f.ToIndex(onto.ToPatient(voxel.Index()))
			if f.Contains(at.Nearest()) {
				want = 3*f.Sample(at) - 2
			}
			if onEdge := math.Abs(math.Mod(at.X+0.5+1e-6, 1)) < 2e-6; !onEdge && math.Abs(float64(got.At(voxel)-want)) > 1e-4 {
				t.Fatalf("voxel %v is %v, want %v", voxel, got.At(voxel), want)
			}
		}
	})
}

func TestReslicingAtAnyAngleEqualsSamplingEachVoxel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, onto := drawField(t), drawField(t).Grid
		onto.Origin = onto.Origin.Add(f.Centre().Sub(onto.Centre()))
		labels := volume.NewLabels(f.Grid)
		for i, value := range f.Data {
			labels.Data[i] = uint8(4 * value)
		}
		got, parts := f.Volume().Reslice(onto), map[uint8]*volume.Labels{}
		if placed := labels.Onto(onto); placed != nil {
			parts = placed.Split()
		}
		for voxel := range onto.Bounds().Voxels {
			p := onto.ToPatient(voxel.Index())
			at, want := f.ToIndex(p), float32(0)
			if indices := at.Array(); slices.ContainsFunc(indices[:], func(i float64) bool { return math.Abs(i-math.Floor(i)-0.5) < 0.01 }) {
				continue // it lies between two voxels
			} else if f.Holds(p) {
				want = f.Sample(at)
			}
			if math.Abs(float64(got.At(voxel)-want)) > 0.01 { // nearly parallel axes count as parallel
				t.Fatalf("voxel %v is %v, want %v", voxel, got.At(voxel), want)
			}
			for label := uint8(1); label < 4; label++ {
				if marked := parts[label] != nil && parts[label].AtPoint(p) == 1; marked != (labels.AtPoint(p) == label) {
					t.Fatalf("voxel %v has the label %d, and is in part %d: %v", voxel, labels.AtPoint(p), label, marked)
				}
			}
		}
		for label, part := range parts {
			if label == 0 || part.Occupied() != part.Bounds() {
				t.Fatalf("part %d takes up %v of %v", label, part.Occupied(), part.Bounds())
			}
		}
	})
}

func TestAveragingAndBlurringKeepAConstant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, mm := drawField(t).Fill(func(int) float32 { return 7 }), rapid.Float64Range(0.4, 6).Draw(t, "mm")
		for _, value := range slices.Concat(f.Volume().Resample(f.Isotropic(mm), volume.Average).Data, f.Blur(mm).Data) {
			if math.Abs(float64(value-7)) > 1e-4 {
				t.Fatalf("got %v", value)
			}
		}
	})
}

func TestDilationAndErosionEqualASearchOfTheBox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, mm := drawField(t), rapid.Float64Range(0, 5).Draw(t, "mm")
		f.Fill(func(i int) float32 { return f.Data[i] - 0.5 })
		dilated, eroded := f.Dilate(mm), f.Erode(mm)
		for v := range f.Bounds().Voxels {
			var box volume.Box
			for axis, spacing := range f.Spacing() {
				reach := int(math.Round(mm / spacing))
				box.Min[axis], box.Max[axis] = v[axis]-reach, v[axis]+reach+1
			}
			lo, hi := f.At(v), f.At(v)
			for other := range box.Voxels {
				lo, hi = min(lo, f.At(f.Clamp(other))), max(hi, f.At(f.Clamp(other)))
			}
			if eroded.At(v) != lo || dilated.At(v) != hi {
				t.Fatalf("voxel %v: %v to %v, want %v to %v", v, eroded.At(v), dilated.At(v), lo, hi)
			}
		}
	})
}

func TestPercentileFollowsNumPy(t *testing.T) {
	// np.percentile([15, 20, 35, 40, 50], [0, 40, 90, 100]) is 15, 29, 46, 50.
	for p, want := range map[float64]float32{0: 15, 40: 29, 90: 46, 100: 50} {
		if got := volume.Percentile([]float32{50, 15, 40, 20, 35}, p); got != want {
			t.Errorf("percentile %v is %v, want %v", p, got, want)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 20_001) // enough to be counted rather than sorted
	for i := range values {
		values[i] = float32(math.Round(r.NormFloat64()*300) / 7)
	}
	sorted := slices.Sorted(slices.Values(values))
	for p := range 101 {
		if got := volume.Percentile(values, float64(p)); math.Abs(float64(got-sorted[200*p])) > 1e-4 {
			t.Errorf("percentile %d is %v, want %v", p, got, sorted[200*p])
		}
	}
}

func TestValidateRefusesImpossibleGrids(t *testing.T) {
	for name, spoil := range map[string]func(*volume.Grid){
		"no slices":     func(g *volume.Grid) { g.Size[2] = 0 },
		"too many":      func(g *volume.Grid) { g.Size = [3]int{990, 990, 990} },
		"metres across": func(g *volume.Grid) { g.Axes[0].L = 500 },
		"flat":          func(g *volume.Grid) { g.Axes[2] = g.Axes[0] },
		"NaN origin":    func(g *volume.Grid) { g.Origin.P = math.NaN() },
		"NaN axis":      func(g *volume.Grid) { g.Axes[1].S = math.NaN() },
	} {
		grid := volume.Grid{Size: [3]int{9, 9, 9}, Axes: volume.LPS()}
		fixture.Check(t, grid.Validate())
		if spoil(&grid); grid.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestALineLessAnotherEqualsSubtractingEachVoxel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		grid := drawField(t).Grid
		draw := func() *volume.Volume {
			v := volume.New(grid, rapid.SliceOfN(rapid.Uint16(), grid.Len(), grid.Len()).Draw(t, "voxels"))
			if rapid.Bool().Draw(t, "signed") {
				v = volume.New(grid, rapid.SliceOfN(rapid.Int16(), grid.Len(), grid.Len()).Draw(t, "voxels"))
			}
			v.Slope, v.Intercept = float64(rapid.IntRange(1, 2).Draw(t, "slope")), float64(rapid.IntRange(-1, 0).Draw(t, "intercept"))
			return v
		}
		post, pre := draw(), draw()
		for axis, stride := range grid.Strides() {
			line, at := make([]float32, grid.Size[axis]), volume.Voxel{1, 1, 1}
			at[axis] = 0
			post.LineLess(pre, line, grid.Offset(at), stride)
			for ; at[axis] < len(line); at[axis]++ {
				if want := post.At(at) - pre.At(at); line[at[axis]] != want {
					t.Fatalf("voxel %v is %v, want %v", at, line[at[axis]], want)
				}
			}
		}
	})
}
