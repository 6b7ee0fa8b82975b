package nrrd

import (
	"errors"
	"slices"
	"strings"

	"bilat/formats/raster"
	"bilat/volume"
)

// signs turn the coordinates of each of the patient's spaces into LPS.
var signs = map[string][2]float64{
	"left-posterior-superior": {1, 1}, "lps": {1, 1}, "lpst": {1, 1},
	"left-anterior-superior": {1, -1}, "las": {1, -1}, "last": {1, -1},
	"right-anterior-superior": {-1, -1}, "ras": {-1, -1}, "rast": {-1, -1},
}

// place sets the grid and the frames.
func place(h *raster.Header, f raster.Fields) error {
	sizes, kinds := f.Numbers("sizes"), strings.ToLower(f["kinds"])
	h.Interleaved = strings.HasPrefix(f["spacedirections"], "none") || strings.HasPrefix(strings.ToLower(f["spacings"]), "nan")
	first := 0 // of the spatial axes
	switch {
	case strings.Contains(kinds, "color") || strings.Contains(kinds, "complex"):
		return raster.ErrNotScalar
	case len(sizes) == 3 && !h.Interleaved:
		h.Frames = 1
	case len(sizes) != 4:
		return errors.New("it does not have 3 or 4 dimensions")
	case strings.Contains(f["spacedirections"], "none") && !h.Interleaved && !strings.HasSuffix(f["spacedirections"], "none"):
		return errors.New("its phases lie between its axes in space; save it with them along the first or the last axis")
	case h.Interleaved:
		h.Frames, first = int(sizes[0]), 1
	default:
		h.Frames = int(sizes[3])
	}

	f["spacedirections"] = strings.ReplaceAll(f["spacedirections"], "none", "")
	steps, origin, spacings := f.Numbers("spacedirections"), f.Numbers("spaceorigin"), f.Numbers("spacings")
	sign, oriented := signs[strings.TrimSuffix(strings.ToLower(f["space"]), "-time")]
	width := map[int]int{9: 3, 12: 4, 16: 4}[len(steps)]
	if h.Unoriented = !oriented || width == 0; h.Unoriented {
		sign = signs["lps"]
	}
	point := func(xyz []float64) volume.Point {
		return volume.Point{L: sign[0] * xyz[0], P: sign[1] * xyz[1], S: xyz[2]}
	}
	for axis := range 3 {
		switch h.Grid.Size[axis] = int(sizes[first+axis]); {
		case width > 0:
			h.Grid.Axes[axis] = point(steps[axis*width:])
		case len(spacings) == len(sizes):
			h.Grid.Axes[axis] = volume.LPS()[axis].Scale(spacings[first+axis])
		default:
			return errors.New("it does not give the size of its voxels")
		}
	}
	if len(origin) >= 3 {
		h.Grid.Origin = point(origin)
	}
	if units := strings.Fields(f["spaceunits"]); slices.ContainsFunc(units[:min(len(units), 3)], func(u string) bool { return u != `"mm"` }) {
		return errors.New("its units are not millimetres")
	}
	return nil
}
