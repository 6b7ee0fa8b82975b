package document

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"io/fs"
	"os"
	"slices"

	"bilat/internal/atomicfile"
	"bilat/study"
)

const (
	// A picture's captions have a size in pixels, so this also decides how large they print.
	pixelsPerMM = 5.5
	figureDPI   = 240
	thirdWidth  = (fullWidth - 2*gutter) / 3
)

// printer puts a report on pages.
type printer struct {
	*sheet
	album
}

// WritePDF writes the report for people to read. It replaces no file but a PDF.
func (r Report) WritePDF(path string) error {
	if err := errors.Join(r.check(), replaceable(path)); err != nil {
		return err
	}
	p := printer{newSheet(), newAlbum(r)}
	p.pdf.SetTitle("Breast MRI report", true)
	p.pdf.SetCreator("Bilat "+r.Version, true)
	p.pdf.SetCreationDate(r.made())
	p.pdf.SetModificationDate(r.made())

	p.printTitle()
	p.printAssessment()
	p.printOverview()
	p.printFindings()
	p.printMeasures()
	if r.WithAI {
		p.printAI()
	}
	p.printTechnique()
	p.printMargins()
	return atomicfile.Write(path, p.pdf.Output)
}

// replaceable keeps a mistaken path from costing a study's file, or any other.
func replaceable(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	const magic = "%PDF-"
	if start, err := io.ReadAll(io.LimitReader(file, int64(len(magic)))); err != nil || len(start) > 0 && string(start) != magic {
		return fmt.Errorf("%s exists and is no PDF, so it is not overwritten; choose another name", path)
	}
	return nil
}

func (p printer) printTitle() {
	p.paragraph(face{17, "B", black}, "Breast MRI report")
	if p.Workup.Study.Simulated {
		p.paragraph(strong(), simulated)
	}
	for i, fact := range p.identity() {
		value := plain()
		if i == 0 {
			value = strong()
		}
		p.row(cell{nameWidth, quiet(), fact[0]}, cell{fullWidth - nameWidth, value, fact[1]})
		p.y -= padding
	}
}

func (p printer) printTechnique() {
	s, widths := p.Workup.Study, []float64{nameWidth, 30, 26, 26, 70}
	p.begin("Technique", color.Gray{pale}, min(40+6*float64(len(s.Phases)), 100))
	p.ruled(widths, quiet(), quiet(), "Phase", "Time after post 1", "Shift, right", "Shift, left", "Source")
	for i, phase := range s.Phases {
		when := "unknown"
		if seconds, known := s.TimeOf(phase); known {
			when = study.Clock(seconds)
		}
		p.ruled(widths, plain(), plain(), phase.Name(), when, p.shift(i, study.Right), p.shift(i, study.Left), p.source(phase))
	}
	p.y += 2
	p.facts(fullWidth, p.technique())
	if a := p.Workup.Assessment; len(a.Findings)+len(a.Regions) > 0 {
		p.facts(fullWidth, [][2]string{{"Plots", "Rings mark the phases that are read. The dotted step from pre is not to scale."}})
	}
	for _, warning := range slices.Concat(p.studyWarnings(), p.Workup.Anatomy.Warnings) {
		p.facts(fullWidth, [][2]string{{"Warning", warning}})
	}
}

// printMargins comes last, when the pages can be counted.
func (p printer) printMargins() {
	const head, foot, right = top - 11, bottom + 4, left + fullWidth
	who, which := p.banner()
	who, which = p.shorten(who, strong(), 0.5*fullWidth), p.shorten(which, plain(), 0.46*fullWidth)
	notice, pages := Disclaimer, p.pdf.PageCount()
	if p.Workup.Study.Simulated {
		notice += " " + simulated
	}
	for page := 1; page <= pages; page++ {
		p.pdf.SetPage(page)
		p.put(left, head, strong(), who)
		p.putRight(right, head, plain(), which)
		p.line(left, head+5.5, right, head+5.5, muted)
		p.line(left, foot-1, right, foot-1, faint)
		p.put(left, foot, small(), notice)
		p.putRight(right, foot, small(), fmt.Sprintf("Bilat %s · Page %d of %d", p.Version, page, pages))
		if p.spelled {
			p.put(left, foot+small().leading(), small(), spelledNote)
		}
	}
}

// keyImages prints images in rows of three, each with a caption.
func (p printer) keyImages(images []keyImage, captions []string) {
	for first := 0; first < len(images); first += 3 {
		p.need(thirdWidth + 7)
		var row []cell
		for i, k := range images[first:min(first+3, len(images))] {
			p.picture(left+float64(i)*(thirdWidth+gutter), p.y, thirdWidth, k.printed(thirdWidth))
			row = append(row, cell{thirdWidth + gutter, small(), captions[first+i]})
		}
		p.y += thirdWidth
		p.row(row...)
	}
}
