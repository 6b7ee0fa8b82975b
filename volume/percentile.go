package volume

import (
	"math"
	"slices"
	"sync"

	"bilat/internal/parallel"
)

// Below this many values, sorting them all is quicker than counting first.
const sortAllBelow = 1 << 13

// Percentile returns the p-th percentile (0 to 100) as NumPy does, interpolating at rank
// p/100 * (n-1). It leaves values, which must hold no NaN, as they are, and gives 0 for none.
func Percentile(values []float32, p float64) float32 {
	if len(values) == 0 {
		return 0
	}
	rank := p / 100 * float64(len(values)-1)
	lo, hi := int(rank), min(int(rank)+1, len(values)-1)
	var near []float32
	var below int
	if len(values) < sortAllBelow {
		near = slices.Clone(values)
	} else {
		near, below = nearRanks(values, lo, hi)
	}
	slices.Sort(near)
	return float32(Lerp(float64(near[lo-below]), float64(near[hi-below]), rank-float64(lo)))
}

// nearRanks returns a subset of values that holds ranks lo to hi, and how many lie below it.
func nearRanks(values []float32, lo, hi int) (near []float32, below int) {
	const parts = 4
	var counts [parts][1 << 16]int32
	parallel.Ranges(parts, func(from, to int) {
		count := &counts[from]
		for _, value := range values[from*len(values)/parts : to*len(values)/parts] {
			count[bucket(value)]++
		}
	})
	var first, last uint16
	for b, seen := 0, 0; seen <= hi; b++ {
		if seen <= lo {
			first, below = uint16(b), seen
		}
		last = uint16(b)
		for part := range counts {
			seen += int(counts[part][b])
		}
	}
	var mu sync.Mutex
	parallel.Ranges(len(values), func(from, to int) {
		var found []float32
		for _, value := range values[from:to] {
			if bucket(value)-first <= last-first {
				found = append(found, value)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		near = append(near, found...)
	})
	return near, below
}

// bucket returns the leading bits of a value, in a form that sorts as the values do.
func bucket(value float32) uint16 {
	bits := math.Float32bits(value)
	return uint16((bits ^ (uint32(int32(bits)>>31) | 1<<31)) >> 16)
}
