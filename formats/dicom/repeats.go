package dicom

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// key is a number that can put the images of one slice in the order of time.
type key struct {
	name string
	of   func(*image) float64
}

var (
	counters = []key{
		{"temporal position", func(im *image) float64 { return im.temporalIndex }},
		{"temporal position", func(im *image) float64 { return im.temporalID }},
	}
	byAcquisition = key{"acquisition number", func(im *image) float64 { return im.acquisitionNumber }}
	byTime        = key{"acquisition time", func(im *image) float64 { return im.acquired }}
	byInstance    = key{"instance number", func(im *image) float64 { return im.instanceNumber }}
	bySeries      = key{"series number", func(im *image) float64 { return float64(im.kind.number) }}

	keys = append(slices.Clone(counters), byAcquisition, byTime,
		key{"trigger time", func(im *image) float64 { return im.trigger }},
		key{"content time", func(im *image) float64 { return im.content }},
		byInstance)
)

// compareImages goes by all keys in turn, and by the frame.
func compareImages(a, b *image) int {
	for _, k := range keys {
		if order := cmp.Compare(k.of(a), k.of(b)); order != 0 {
			return order
		}
	}
	return a.frame - b.frame
}

// findPasses splits the stack into its volumes.
func (s *stack) findPasses() {
	positions := s.byPosition(s.images)
	for z, images := range positions {
		slices.SortStableFunc(images, compareImages)
		// Exporting twice can give an image two UIDs.
		positions[z] = slices.CompactFunc(images, func(a, b *image) bool {
			return compareImages(a, b) == 0 && !math.IsNaN(a.acquired+a.instanceNumber) && a.bValue == b.bValue
		})
		s.copies += len(images) - len(positions[z])
	}
	volumes, problem := s.byCounter(positions), error(nil)
	if volumes == nil {
		volumes, problem = s.byRepeat(positions)
	}
	if problem != nil {
		p := &pass{stack: s, name: s.name(), images: s.images}
		s.passes, p.problem = []*pass{p}, cmp.Or(p.checkPixels(), problem)
		return
	}
	for t, images := range volumes {
		p := &pass{stack: s, name: s.name(), images: images}
		if len(volumes) > 1 {
			p.name += fmt.Sprintf(", volume %d", t+1)
		}
		p.problem = cmp.Or(p.checkPixels(), p.findGrid())
		s.passes = append(s.passes, p)
	}
	markShort(s.passes)
}

// byCounter groups the images by the time point that they state, unless one then has a slice twice.
func (s *stack) byCounter(positions [][]*image) (volumes [][]*image) {
	for _, counter := range counters {
		if math.IsNaN(earliest(s.images, counter.of)) || !separates(counter, positions) {
			continue
		}
		groups := map[float64][]*image{}
		for _, im := range slices.Concat(positions...) {
			groups[counter.of(im)] = append(groups[counter.of(im)], im)
		}
		if len(groups) > max(1, len(s.images)/minSlices) { // it counts slices
			continue
		}
		for _, count := range slices.Sorted(maps.Keys(groups)) {
			volumes = append(volumes, groups[count])
		}
		s.order = counter.name
		return volumes
	}
	return nil
}

// byRepeat takes each slice's images in the order of the first key that separates them everywhere.
func (s *stack) byRepeat(positions [][]*image) ([][]*image, error) {
	repeats := len(slices.MaxFunc(positions, func(a, b []*image) int { return len(a) - len(b) }))
	whole := slices.DeleteFunc(slices.Clone(positions), func(images []*image) bool { return len(images) < repeats })
	i := slices.IndexFunc(keys, func(k key) bool {
		return separates(k, whole) && (k.name != byInstance.name || regular(whole))
	})
	if i < 0 && repeats > 1 && s.noPhase == "" {
		return nil, fmt.Errorf("has %d images of each slice, and no time or number that puts them in order; export it again with its times", repeats)
	}
	volumes := make([][]*image, repeats)
	if i >= 0 {
		s.order = keys[i].name
		for _, images := range whole {
			sortStrictly(images, keys[i].of)
		}
	}
	for z, images := range positions {
		for t, im := range images {
			if len(images) < repeats {
				if t = -1; i >= 0 {
					t = place(im, whole, keys[i])
				}
				if t < 0 {
					return nil, fmt.Errorf("has %d phases, but only %d images of slice %d; export it again", repeats, len(images), z+1)
				}
			}
			volumes[t] = append(volumes[t], im)
		}
	}
	return volumes, nil
}

func separates(k key, positions [][]*image) bool {
	return !slices.ContainsFunc(positions, func(images []*image) bool { return !sortStrictly(slices.Clone(images), k.of) })
}

// ranges returns the lowest and highest key of each repeat, if those do not overlap.
func ranges(whole [][]*image, k key) (spans [][2]float64) {
	for t := range whole[0] {
		span := [2]float64{math.Inf(1), math.Inf(-1)}
		for _, images := range whole {
			span = [2]float64{min(span[0], k.of(images[t])), max(span[1], k.of(images[t]))}
		}
		if t > 0 && span[0] <= spans[t-1][1] {
			return nil
		}
		spans = append(spans, span)
	}
	return spans
}

// place returns the repeat that an image of an incomplete slice lies amid, or -1. One at the edge of a
// repeat's range belongs to it only if no other's is as near.
func place(im *image, whole [][]*image, k key) int {
	best, nearest, second := -1, math.Inf(1), math.Inf(1)
	for t, span := range ranges(whole, k) {
		if off := max(span[0]-k.of(im), k.of(im)-span[1], 0); off < nearest {
			best, nearest, second = t, off, nearest
		} else {
			second = min(second, off)
		}
	}
	if nearest >= second {
		return -1
	}
	return best
}

// regular reports whether instance numbers run through each volume or through each slice. Others are shuffled.
func regular(whole [][]*image) bool {
	sorted := make([][]*image, len(whole))
	for z, images := range whole {
		sorted[z] = slices.Clone(images)
		sortStrictly(sorted[z], byInstance.of)
	}
	return ranges(sorted, byInstance) != nil || !slices.ContainsFunc(sorted, func(images []*image) bool {
		return images[len(images)-1].instanceNumber-images[0].instanceNumber >= float64(len(images))
	})
}

// sortStrictly sorts by key, and reports whether all keys differ and, of several, are known.
func sortStrictly[T any](items []T, key func(T) float64) bool {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	for i := 1; i < len(items); i++ {
		if !(key(items[i]) > key(items[i-1])) {
			return false
		}
	}
	return true
}
