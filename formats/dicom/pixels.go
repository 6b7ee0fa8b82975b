package dicom

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"bilat/formats/dicom/codec"
	"bilat/internal/parallel"
	"bilat/study"
	"bilat/volume"
)

// readPasses reads each file once, however many of the passes have frames in it.
func readPasses(ctx context.Context, passes []*pass, progress study.Progress) []study.Scan {
	var files []*file
	var total int
	slots, stored := map[*file]map[int]codec.Frame{}, make([][]uint16, len(passes))
	for i, p := range passes {
		stored[i], total = volume.Make[uint16](p.grid.Len()), total+len(p.images)
		for z, im := range p.images {
			if slots[im.file] == nil {
				slots[im.file], files = map[int]codec.Frame{}, append(files, im.file)
			}
			slots[im.file][im.frame] = codec.Frame{Columns: p.columns, Rows: p.rows, Pixels: stored[i][z*p.columns*p.rows:][:p.columns*p.rows]}
		}
	}
	var done atomic.Int64
	var faults sync.Map
	// A file of many frames hands them to these, so that one such file keeps every core busy.
	decoders := new(errgroup.Group)
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	cancelled := parallel.Each(ctx, len(files), func(i int) error {
		f := files[i]
		run := func(frame int, decode func(codec.Frame) error) {
			work := func() error {
				if err := decode(slots[f][frame]); err != nil {
					faults.Store(f, err)
				}
				f.keepStoredBits(slots[f][frame].Pixels, f.images[frame].kind.signed)
				progress(float64(done.Add(1)) / float64(total))
				return nil
			}
			if len(f.images) == 1 || !f.encapsulated {
				_ = work() // it keeps its error
			} else {
				decoders.Go(work)
			}
		}
		if err := f.readFrames(ctx, slots[f], run); err != nil {
			faults.Store(f, err)
		}
		return nil
	})
	cancelled = cmp.Or(cancelled, decoders.Wait())

	scans := make([]study.Scan, len(passes))
	for i, p := range passes {
		scans[i].Err = cancelled
		for _, im := range p.images {
			if fault, ok := faults.Load(im.file); ok {
				scans[i].Err = fmt.Errorf("cannot be read: %s: %w; export it again", im.file.Name(), fault.(error))
			} else if im.file.isLossy() {
				scans[i].Warning = "was compressed with loss, which adds to the noise in subtractions"
			}
		}
		if scans[i].Err == nil {
			scans[i].Volume, stored[i] = p.scaled(stored[i], passes[0].images[0].gain()), nil
		}
	}
	return scans
}

func (f *file) isLossy() bool {
	c, _ := codec.For(f.syntax) // nil for a file that is not compressed
	return f.lossy || c != nil && c.Lossy
}

// keepStoredBits clears the unused high bits, or fills them with the sign. It takes four pixels at a time.
func (f *file) keepStoredBits(pixels []uint16, signed bool) {
	const inAllFour = 0x0001_0001_0001_0001
	unused := uint(16-f.bitsStored) & 15
	if unused == 0 {
		return
	}
	stored, sign := uint64(0xFFFF)>>unused*inAllFour, uint64(0x8000)>>unused*inAllFour
	var spread uint64 // times a sign bit, it is every bit above that
	if signed {
		spread = (1<<unused - 1) << 1
	}
	keep := func(word uint64) uint64 { return word&stored | word&sign*spread }
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		four := volume.Bytes(pixels[:4])
		binary.LittleEndian.PutUint64(four, keep(binary.LittleEndian.Uint64(four)))
	}
	for i, value := range pixels {
		pixels[i] = uint16(keep(uint64(value)))
	}
}

// gain returns what the image's values have been multiplied by on their way from the scanner, or 0.
// Philips chooses that for each series, so subtraction needs it undone.
func (im *image) gain() float64 { return im.slope * im.philipsScale }

// scaled returns the pass's volume, with Philips' gain made the one given.
func (p *pass) scaled(stored []uint16, gain float64) *volume.Volume {
	v := volume.New(p.grid, stored)
	if p.signed {
		v = volume.New(p.grid, unsafe.Slice((*int16)(unsafe.Pointer(&stored[0])), len(stored)))
	}
	scales := make([][2]float64, len(p.images))
	for z, im := range p.images {
		factor := 1.0
		if gain > 0 && im.gain() > 0 {
			factor = gain / im.gain()
		}
		scales[z] = [2]float64{im.slope * factor, im.intercept * factor}
	}
	if !slices.ContainsFunc(scales, func(scale [2]float64) bool { return scale != scales[0] }) {
		v.Slope, v.Intercept = scales[0][0], scales[0][1]
		return v
	}
	out, area := v.Field(), p.columns*p.rows
	return out.Fill(func(i int) float32 { return float32(float64(out.Data[i])*scales[i/area][0] + scales[i/area][1]) }).Volume()
}
