package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const smallText = theme.SizeNameCaptionText

func heading(text string) *widget.Label {
	return widget.NewLabelWithStyle(text, fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
}

func quiet(text string) *widget.Label {
	return &widget.Label{Text: text, Importance: widget.LowImportance, SizeName: smallText}
}

func paragraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

func small(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord, SizeName: smallText}
}

func caution(text string) *widget.Label {
	label := small(text)
	label.Importance = widget.WarningImportance
	return label
}

func clipped(text string) *widget.Label {
	return &widget.Label{Text: text, Truncation: fyne.TextTruncateEllipsis}
}

// tight stacks labels with their padding overlapping.
func tight() fyne.Layout { return layout.NewCustomPaddedVBoxLayout(-theme.InnerPadding()) }

func setVisible(o fyne.CanvasObject, visible bool) {
	if visible && !o.Visible() {
		o.Show()
		o.Refresh()
	} else if !visible {
		o.Hide()
	}
}

func setEnabled(w fyne.Disableable, enabled bool) {
	if enabled {
		w.Enable()
	} else {
		w.Disable()
	}
}

// setText and highlight spare a refresh where nothing changes. Fyne is slow to refresh a clipped label.
func setText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
	}
}

func highlight(button *widget.Button, on bool) {
	want := widget.MediumImportance
	if on {
		want = widget.HighImportance
	}
	if button.Importance != want {
		button.Importance = want
		button.Refresh()
	}
}

// offer sets a list's options and its choice, without reporting that as the user's.
func offer(list *widget.Select, options []string, chosen string) {
	list.Selected = chosen
	list.SetOptions(options)
}

func offerChoice(list *widget.Select, chosen string) {
	if list.Selected != chosen {
		offer(list, list.Options, chosen)
	}
}

// chooser returns a list in which nothing need be chosen. It gives the keys back to the images after a choice.
func (w *window) chooser(placeholder string, options []string, chosen string, choose func(string)) *widget.Select {
	const nothing = "(none)"
	return &widget.Select{PlaceHolder: placeholder, Options: append(options, nothing), Selected: chosen, OnChanged: func(option string) {
		w.Canvas().Unfocus()
		choose(strings.TrimPrefix(option, nothing))
	}}
}

// floating puts something on a plate in the middle, some points above the bottom.
func floating(o fyne.CanvasObject, above float32) fyne.CanvasObject {
	plate := canvas.NewRectangle(theme.Color(theme.ColorNameOverlayBackground))
	plate.CornerRadius = 6
	return container.NewVBox(layout.NewSpacer(),
		container.New(layout.NewCustomPaddedLayout(0, above, 0, 0), container.NewCenter(container.NewStack(plate, container.NewPadded(o)))))
}

func fixedWidth(width float32, o fyne.CanvasObject) *fyne.Container {
	return container.New(widthLayout(width), o)
}

// widthLayout gives its one object a set width, whatever the object would like.
type widthLayout float32

func (l widthLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(float32(l), objects[0].MinSize().Height)
}

func (widthLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }
