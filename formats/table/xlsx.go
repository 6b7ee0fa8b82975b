package table

import (
	"fmt"
	"iter"

	"github.com/xuri/excelize/v2"
)

// sheets yields the rows of each sheet, with numbers as they are stored and not as they are shown.
func sheets(path string) iter.Seq2[[]Row, error] {
	return func(yield func([]Row, error) bool) {
		// With equal limits, the library keeps everything in memory and writes no temporary file.
		book, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes})
		if err != nil {
			yield(nil, fmt.Errorf("%s cannot be read as xlsx (%w); save it again, or as CSV", path, err))
			return
		}
		defer book.Close()
		for _, sheet := range book.GetSheetList() {
			lines, _ := book.GetRows(sheet, excelize.Options{RawCellValue: true}) // a chart's sheet has none
			var rows []Row
			for i, cells := range lines {
				rows = appendRow(rows, i+1, cells)
			}
			if !yield(rows, nil) {
				return
			}
		}
	}
}
