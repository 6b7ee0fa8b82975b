package ui

import (
	"image"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bilat/review/export"
	"bilat/review/figures"
)

// A plot is this high on the screen, and on paper.
const plotPoints, plotInches = 330, 3.5

// drawPlots runs in the background.
func drawPlots(scale float32, plots ...figures.Figure) (images []image.Image) {
	for _, plot := range plots {
		images = append(images, plot.Image(int(scale*plotPoints/plotInches)))
	}
	return images
}

func screenStyle() figures.Style {
	return figures.Style{Paper: readingRoom{}.Color(theme.ColorNameBackground, 0), Ink: readingRoom{}.Color(theme.ColorNameForeground, 0)}
}

func tableOf(t export.Table) fyne.CanvasObject {
	columns := container.NewHBox()
	for i, name := range t.Columns {
		var cells []string
		for _, row := range t.Rows {
			cells = append(cells, row[i])
		}
		addColumn(columns, name, cells)
	}
	title := heading(t.Title)
	title.Importance = widget.HighImportance
	out := container.New(tight(), title, container.NewHScroll(columns))
	if len(t.Notes) > 0 {
		out.Add(small(strings.Join(t.Notes, " ")))
	}
	return out
}

// addColumn adds a column of a table as two labels, which is far quicker than one for each cell.
func addColumn(table *fyne.Container, title string, cells []string) {
	table.Add(container.New(tight(), heading(title), widget.NewLabel(strings.Join(cells, "\n"))))
}
