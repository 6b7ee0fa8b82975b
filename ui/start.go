package ui

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"bilat/assets"
	"bilat/review/document"
)

const recentOnStart = 6

// startScreen is what the window shows until a study is open.
type startScreen struct {
	w      *window
	object fyne.CanvasObject
	recent *fyne.Container
}

func newStartScreen(w *window) *startScreen {
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("icon.png", assets.Icon))
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSquareSize(96))
	title := &canvas.Text{Text: "Bilat", TextSize: 30, Alignment: fyne.TextAlignCenter, Color: theme.Color(theme.ColorNameForeground)}
	open := widget.NewButtonWithIcon("Open a folder…", theme.FolderOpenIcon(), w.chooseFolder)
	open.Importance = widget.HighImportance

	column := container.NewVBox(
		icon, title, centred("Breast DCE-MRI review with on-device AI"),
		open,
		widget.NewButtonWithIcon("Open a file or zip…", theme.FileIcon(), w.chooseFile),
		widget.NewButtonWithIcon("Try a simulated study", theme.MediaPlayIcon(), w.openSample),
		centred("or drop a folder or a file on this window"),
	)
	s := &startScreen{w: w, recent: container.NewVBox()}
	column.Add(s.recent)
	s.object = container.NewBorder(nil, centred(document.Disclaimer), nil, nil, container.NewCenter(fixedWidth(380, column)))
	s.showRecent()
	return s
}

func (s *startScreen) showRecent() {
	s.recent.RemoveAll()
	recent := s.w.recent()
	for i, path := range recent[:min(len(recent), recentOnStart)] {
		if i == 0 {
			s.recent.Add(heading("Recent"))
		}
		button := widget.NewButtonWithIcon(shortPath(path), theme.HistoryIcon(), func() { s.w.open(path) })
		button.Alignment, button.Importance = widget.ButtonAlignLeading, widget.LowImportance
		s.recent.Add(button)
	}
	setVisible(s.recent, len(recent) > 0)
}

// recent returns the paths that were last opened, unless identities are hidden, as paths can name patients.
func (w *window) recent() []string {
	if w.liked.Anonymous {
		return nil
	}
	settings, _ := w.Home.Settings() // the program does not start with settings that it cannot read
	return settings.Recent
}

// shortPath keeps the end of a path, which tells studies apart.
func shortPath(path string) string {
	const longest = 44
	short := []rune(filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
	if len(short) > longest {
		return "…" + string(short[len(short)-longest:])
	}
	return string(short)
}

func centred(text string) *widget.Label {
	label := quiet(text)
	label.Alignment = fyne.TextAlignCenter
	return label
}
