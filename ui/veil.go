package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"bilat/viewer"
)

// newVeil returns what stands in place of the scores while they are hidden.
func newVeil(ws *workspace) fyne.CanvasObject {
	return container.NewPadded(container.NewVBox(
		small("Read first is on. Enter your assessment, which is kept as it stands when you look at the AI."),
		widget.NewButton("Show the AI (Return)", ws.reveal)))
}

// hideAI hides or shows all that a model or the rules say about the open study.
func (ws *workspace) hideAI(hidden bool) {
	ws.hidden = hidden
	setVisible(ws.ai, !hidden)
	setVisible(ws.veil, hidden && ws.w.may.hiding)
	setVisible(ws.toolbar.heatControls, !hidden)
	ws.fitSide()
	may := ws.w.may
	ws.viewer.Change(func(s *viewer.State) {
		s.Offer = viewer.Offer{Subtractions: may.Subtraction, Projections: may.MIP, Kinetics: may.KineticColours, Heat: !hidden}
	})
}

// reveal shows the AI's output, and keeps what the reader had entered before.
func (ws *workspace) reveal() {
	if !ws.hidden {
		return
	}
	ws.noteSeen(true)
	ws.hideAI(false)
	ws.follow()
	ws.form.show()
	ws.showFindingsTab()
}

func (ws *workspace) noteSeen(wasHidden bool) {
	if m := ws.marking; m.SeeAI(wasHidden) {
		m.save()
	}
}

func (w *window) toggleReadFirst() {
	w.like(func(l *liked) { l.ReadFirst = !l.ReadFirst })
	if ws := w.workspace; ws.current != nil && w.liked.ReadFirst {
		ws.hideAI(true)
		ws.follow()
	} else if ws.current != nil {
		ws.reveal()
	}
	w.leaveCohort()
	w.buildMenus()
}

// cohortBarred returns why the cohort's screens, which list names and scores, may not be shown now, or "".
func (w *window) cohortBarred() string {
	switch {
	case w.liked.ReadFirst:
		return "The cohort's screens show the AI's results. Turn off Read first, in the Model menu, to see them."
	case w.liked.Anonymous:
		return "The cohort's screens name patients. Press I to show identities again."
	}
	return ""
}

func (w *window) leaveCohort() {
	if w.review == nil || w.cohortBarred() == "" {
		return
	}
	w.review.gallery.opening.stop()
	w.workspace.tagging.hide()
	if w.review.object.Visible() {
		w.goBack()
		w.showCohortImages()
	}
}
