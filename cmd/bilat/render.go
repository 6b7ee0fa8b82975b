package main

import (
	"cmp"
	"fmt"
	"image/png"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/internal/atomicfile"
	"bilat/preprocess/kinetics"
	"bilat/render"
	"bilat/study"
	"bilat/volume"
)

func (f *renderFlags) run(cmd *cobra.Command, paths []string) error {
	v, err := f.parse()
	if err != nil {
		return err
	}
	at, err := pointOf(f.at)
	if err != nil {
		return err
	}
	if err := f.openLibrary(onnx.Auto); err != nil {
		return err
	}
	plan, err := f.planOne(cmd, paths[0])
	if err != nil {
		return err
	}
	return load(cmd, plan, func(c *inference.Case) error {
		printWarnings(cmd, c.Study.Warnings)
		scene, focus := f.scene(cmd, c, v)
		if f.model != "" {
			r, err := f.Library.Analyze(cmd.Context(), c, inference.Options{Model: f.model})
			if err != nil {
				return err
			}
			scene = scene.WithResult(r)
		}
		if v.Companion, err = f.companion(cmd, c.Study); err != nil {
			return err
		}
		if v, err = f.place(cmd, scene, v, *cmp.Or(at, &focus)); err != nil {
			return err
		}
		across, down, _ := v.Plane.Axes()
		if v.Frame = render.FrameOf(c.Study.Grid()); scene.Has(v.Only) {
			v.Frame = scene.OnBreast(v.Only)
		} else if v.Only != 0 {
			return fmt.Errorf("no %v breast was found in it", v.Only)
		}
		scale := float64(f.size) / max(v.ExtentMM[across], v.ExtentMM[down])
		picture := scene.Picture(v, max(int(scale*v.ExtentMM[across]+0.5), minPicture), max(int(scale*v.ExtentMM[down]+0.5), minPicture))
		return atomicfile.Write(f.out, func(w io.Writer) error { return png.Encode(w, picture) })
	})
}

// companion reads the series that --series names, or gives nil without the flag.
func (f *renderFlags) companion(cmd *cobra.Command, s *study.Study) (*render.Companion, error) {
	if f.series == "" {
		return nil, nil
	}
	i := slices.IndexFunc(s.Other, func(other study.Series) bool { return other.Key == f.series })
	if i < 0 {
		return nil, fmt.Errorf("the study has no other series %q; `bilat inspect` lists those that it has", f.series)
	}
	return render.ReadCompanion(cmd.Context(), s, s.Other[i])
}

// scene computes the overlays that the view needs, and the point to look at.
func (f *renderFlags) scene(cmd *cobra.Command, c *inference.Case, v render.View) (*render.Scene, volume.Point) {
	scene, focus := render.NewScene(c.Study), c.Study.Grid().Centre()
	needsFindings := v.Heat || v.Kinetics || (v.Depth < render.MIP || f.series != "") && f.at == nil && !cmd.Flags().Changed("slice")
	if !needsFindings && !v.Masked && v.Mask == render.NoMask && v.Only == 0 && v.Depth != render.Rotating {
		return scene, focus
	}
	a, err := c.Anatomy(cmd.Context())
	if err != nil {
		printWarnings(cmd, []string{fmt.Sprintf("There are no overlays: %v.", err)})
		return scene, focus
	}
	if scene = scene.With(func(sc *render.Scene) { sc.Anatomy = a }); !needsFindings {
		return scene, focus
	}
	found, err := c.Enhancement(cmd.Context())
	if err != nil {
		printWarnings(cmd, []string{fmt.Sprintf("There is no heatmap: %v.", err)})
		return scene, focus
	}
	if len(found.Findings) > 0 {
		focus = found.Findings[0].Centre
	}
	return scene.With(func(sc *render.Scene) {
		if sc.Heat = render.AsymmetryHeat(found.Asymmetry); v.Kinetics {
			sc.Kinetics = kinetics.NewMap(c.Study, a.Mask, found.Rule)
		}
	}), focus
}

// place completes the view with its phase, slice and window.
func (f *renderFlags) place(cmd *cobra.Command, scene *render.Scene, v render.View, focus volume.Point) (render.View, error) {
	if v.Phase = scene.FirstPhase(); cmd.Flags().Changed("phase") {
		v.Phase = scene.Study.PhaseIndex(f.phase)
	}
	if v.Phase < 0 {
		return v, fmt.Errorf("the study has no phase %d; `bilat inspect` lists its phases", f.phase)
	}
	grid := scene.Study.Grid()
	_, _, through := v.Plane.Axes()
	if v.Slice = grid.ToIndex(focus).Nearest()[through]; cmd.Flags().Changed("slice") {
		v.Slice = f.slice - 1
	}
	if v.Slice < 0 || v.Slice >= grid.Size[through] {
		return v, fmt.Errorf("that is %v slice %d, and the study has 1 to %d", v.Plane, v.Slice+1, grid.Size[through])
	}
	phase, subtraction := scene.Windows()
	switch {
	case f.window != nil:
		v.Window = render.Window{Level: f.window[0], Width: f.window[1]}
	case v.Companion != nil:
		v.Window = v.Companion.Window
	case scene.Subtracts(v.Content):
		v.Window = subtraction
	default:
		v.Window = phase
	}
	return v, nil
}
