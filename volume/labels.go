package volume

import "encoding/binary"

// Labels gives each voxel a small number, where 0 means none.
type Labels struct {
	Grid
	Data []uint8
}

// NewLabels returns labels that are all 0.
func NewLabels(grid Grid) *Labels { return &Labels{grid, Make[uint8](grid.Len())} }

// Volume returns a view of the same voxels.
func (l *Labels) Volume() *Volume { return New(l.Grid, l.Data) }

// AtPoint returns the label of the voxel that holds p, or 0 outside the grid.
func (l *Labels) AtPoint(p Point) uint8 {
	if v := l.ToIndex(p).Nearest(); l.Contains(v) {
		return l.Data[l.Offset(v)]
	}
	return 0
}

// Span returns the part of a row from its first label up to just past its last. It is empty for a row without any.
func Span(row []uint8) (from, to int) {
	for to = len(row); to >= 8 && binary.LittleEndian.Uint64(row[to-8:]) == 0; {
		to -= 8
	}
	for to > 0 && row[to-1] == 0 {
		to--
	}
	for from+8 <= to && binary.LittleEndian.Uint64(row[from:]) == 0 {
		from += 8
	}
	for from < to && row[from] == 0 {
		from++
	}
	return from, to
}

// Occupied returns the smallest box that holds every label.
func (l *Labels) Occupied() (box Box) {
	for offset := 0; offset < len(l.Data); offset += l.Size[0] {
		if from, to := Span(l.Data[offset:][:l.Size[0]]); from < to {
			box = box.Include(l.VoxelAt(offset + from)).Include(l.VoxelAt(offset + to - 1))
		}
	}
	return box
}

// Onto returns the labels on the part of another grid that they reach, at any angle. It returns
// nil if they lie outside that grid.
func (l *Labels) Onto(grid Grid) *Labels {
	occupied := l.Occupied()
	box := grid.spanning(l.Crop(occupied.Grown(Voxel{1, 1, 1}))).Intersect(grid.Bounds())
	if occupied.Empty() || box.Empty() {
		return nil
	}
	out := NewLabels(grid.Crop(box))
	l.rowsOf(out.Grid, func(offset int, line line) {
		for x := range out.Size[0] {
			if v := line.at(x).Nearest(); occupied.Contains(v) {
				out.Data[offset+x] = l.Data[l.Offset(v)]
			}
		}
	})
	return out
}

// Split returns, for each label but 0 that a voxel has, the smallest part of the grid that holds it.
// There, its voxels are 1 and the rest are 0.
func (l *Labels) Split() map[uint8]*Labels {
	var boxes [256]Box
	for offset := 0; offset < len(l.Data); offset += l.Size[0] {
		row, first := l.Data[offset:][:l.Size[0]], l.VoxelAt(offset)
		for x, to := Span(row); x < to; {
			label, from := row[x], x
			for x < to && row[x] == label {
				x++
			}
			boxes[label] = boxes[label].Union(Box{first.Add(Voxel{from, 0, 0}), first.Add(Voxel{x, 1, 1})})
		}
	}
	parts := map[uint8]*Labels{}
	for label, box := range boxes {
		if label != 0 && !box.Empty() {
			parts[uint8(label)] = l.only(uint8(label), box)
		}
	}
	return parts
}

func (l *Labels) only(label uint8, box Box) *Labels {
	out := NewLabels(l.Crop(box))
	for offset := 0; offset < len(out.Data); offset += out.Size[0] {
		for x, own := range l.Data[l.Offset(box.Min.Add(out.VoxelAt(offset))):][:out.Size[0]] {
			if own == label {
				out.Data[offset+x] = 1
			}
		}
	}
	return out
}
