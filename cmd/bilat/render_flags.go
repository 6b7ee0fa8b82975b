package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bilat/render"
	"bilat/study"
)

const minPicture, maxPicture = 64, 8192

type renderFlags struct {
	render.Style
	studies
	out, view, plane, mask          string
	model, series, side             string
	degrees                         float64
	phase, slice, size              int
	masked, heatmap, kinetics, flip bool
	at, window                      []float64
}

func renderCommand() *cobra.Command {
	f := renderFlags{Style: render.DefaultStyle()}
	cmd := &cobra.Command{
		Use:   "render PATH --out FILE.png",
		Short: "Draw any view of a study, with its overlays",
		Args:  cobra.ExactArgs(1),
		RunE:  f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the PNG `FILE` to write")
	flags.StringVar(&f.view, "view", "subtraction-mip", "phase or subtraction, alone or with -slab, -mip or -rotating")
	flags.StringVar(&f.plane, "plane", "axial", "axial, coronal or sagittal")
	flags.IntVar(&f.phase, "phase", 1, "0 for pre, 1 for post 1 and so on")
	flags.IntVar(&f.slice, "slice", 0, "counted from 1 as in the window (default: through the first finding)")
	flags.Float64SliceVar(&f.at, "at", nil, "the slice through this point, as `L,P,S` in millimetres")
	flags.Float64SliceVar(&f.window, "window", nil, "the grey scale, as `LEVEL,WIDTH`")
	flags.BoolVar(&f.masked, "masked", false, "show only what is inside the breast mask")
	flags.StringVar(&f.mask, "mask", f.Mask.String(), "off, outline or fill")
	flags.BoolVar(&f.heatmap, "heatmap", true, "draw the heatmap")
	flags.BoolVar(&f.kinetics, "kinetics", false, "colour a slice by its curves")
	flags.StringVar(&f.side, "side", "both", "the breast to show: left, right or both")
	flags.BoolVar(&f.flip, "flip", false, "draw it as in a mirror")
	flags.Float64Var(&f.SlabMM, "slab", f.SlabMM, "a slab's thickness, in `MM`")
	flags.Float64Var(&f.degrees, "angle", 0, "from which a rotating MIP is seen: 0 is the front, and 90 the patient's left")
	flags.StringVar(&f.model, "model", "", "draw the box of the network of this `NAME`, and its heatmap in place of the asymmetry map")
	f.addFlags(cmd)
	flags.StringVar(&f.series, "series", "", "draw the other series of this `KEY`, which 'bilat inspect' lists, in place of a phase")
	flags.Float64Var(&f.HeatOpacity, "opacity", f.HeatOpacity, "of the heatmap, from 0 to 1")
	flags.Float64Var(&f.HeatThreshold, "threshold", f.HeatThreshold, "the least heat that is drawn, from 0 to 1")
	flags.IntVar(&f.size, "size", 1024, "the picture's longer side, in pixels")
	cmd.MarkFlagsMutuallyExclusive("slice", "at")
	return require(cmd, "out")
}

// option returns the place of a flag's value among those that it can have.
func option(flag, value string, values ...string) (int, error) {
	if i := slices.Index(values, value); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("--%s is %q; choose from %s", flag, value, strings.Join(values, ", "))
}

// parse returns as much of the view as needs no study.
func (f *renderFlags) parse() (render.View, error) {
	kind, errView := option("view", f.view, "phase", "subtraction", "phase-slab", "subtraction-slab", "phase-mip", "subtraction-mip", "phase-rotating", "subtraction-rotating")
	side, errSide := option("side", f.side, "both", study.Left.String(), study.Right.String())
	plane, errPlane := option("plane", f.plane, render.Axial.String(), render.Coronal.String(), render.Sagittal.String())
	mask, errMask := option("mask", f.mask, render.NoMask.String(), render.Outline.String(), render.Fill.String())
	f.Mask = render.MaskStyle(mask)
	if kind/2 == int(render.Rotating) {
		plane = int(render.Coronal)
	}
	v := render.View{
		Subtract: kind%2 == 1, Depth: render.Depth(kind / 2), Masked: f.masked, Heat: f.heatmap, Kinetics: f.kinetics, Only: study.Side(side), Flip: f.flip,
		Degrees: f.degrees,
		Style:   f.Style,
		Plane:   render.Plane(plane),
	}
	switch {
	case !strings.EqualFold(filepath.Ext(f.out), ".png"):
		return v, errors.New("--out must name a .png file")
	case f.size < minPicture || f.size > maxPicture:
		return v, fmt.Errorf("--size must be from %d to %d", minPicture, maxPicture)
	case !(min(f.HeatOpacity, f.HeatThreshold) >= 0 && max(f.HeatOpacity, f.HeatThreshold) <= 1):
		return v, errors.New("--opacity and --threshold must be from 0 to 1")
	case f.window != nil && (len(f.window) != 2 || !(f.window[1] > 0)):
		return v, errors.New("--window needs a level and a width above 0")
	case !(f.SlabMM >= 1 && f.SlabMM <= 500 && math.Abs(f.degrees) <= 360):
		return v, errors.New("--slab must be from 1 to 500, and --angle from -360 to 360")
	case v.Subtract && f.phase == 0:
		return v, errors.New("a subtraction needs --phase 1 or later")
	}
	return v, errors.Join(errView, errSide, errPlane, errMask)
}
