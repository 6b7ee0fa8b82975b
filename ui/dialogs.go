package ui

import (
	"errors"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"
	native "github.com/sqweek/dialog"
)

// choose runs a native dialog, which blocks, beside the UI goroutine.
func (w *window) choose(ask func() (string, error), use func(paths ...string)) {
	if w.choosing {
		return
	}
	w.choosing = true
	go func() {
		runtime.LockOSThread() // toolkits expect a dialog to stay on one thread
		defer runtime.UnlockOSThread()
		path, err := w.browse(ask)
		w.do(func() {
			w.choosing = false
			if err == nil {
				use(path)
			} else if !errors.Is(err, native.ErrCancelled) {
				w.tell("The dialog failed", sentence(err))
			}
		})
	}()
}

// chooseFor is choose for the open study. If another has been opened by the time the dialog closes, the choice lapses.
func (w *window) chooseFor(ask func() (string, error), use func(paths ...string)) {
	s := w.workspace.current.Study
	w.choose(ask, func(paths ...string) {
		if c := w.workspace.current; c != nil && c.Study == s {
			use(paths...)
		}
	})
}

// tell shows a message that the user must dismiss, or answer with one of the offers.
func (w *window) tell(title, message string, offers ...*widget.Button) {
	text := widget.NewLabel(message)
	text.Wrapping, text.Selectable = fyne.TextWrapWord, true
	d := dialog.NewCustomWithoutButtons(title, text, w)
	buttons := []fyne.CanvasObject{widget.NewButton("Close", d.Hide)}
	for _, offer := range offers {
		buttons = append(buttons, widget.NewButton(offer.Text, func() {
			d.Hide()
			offer.OnTapped()
		}))
	}
	d.SetButtons(buttons)
	d.Resize(fyne.NewSize(620, 0))
	d.Show()
	d.Resize(fyne.NewSize(620, d.MinSize().Height)) // only now is the wrapped text's height known
}

// sentence turns an error into something to read in the window.
func sentence(err error) string {
	text := err.Error()
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, `-/\.:_`) { // not a name or a path
		text = capitalised(text)
	}
	return text + "."
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
