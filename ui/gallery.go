package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"bilat/review/cohort"
	"bilat/study"
)

const (
	galleryTab = 2
	// The counts cover every mistake, so they follow pictures that fail at once no more often than this.
	followInterval = 200 * time.Millisecond
)

// selection is which of an evaluation's items the gallery shows.
type selection struct {
	title string
	keep  func(*cohort.Evaluation, cohort.Item) bool
}

func allMistakes() selection {
	return selection{"All mistakes", func(_ *cohort.Evaluation, i cohort.Item) bool { return i.Wrong() }}
}

func cellSelection(e *cohort.Evaluation, truth, call study.Class) selection {
	return selection{fmt.Sprintf("Truth %s, called %s", e.ClassName(truth), e.ClassName(call)), func(_ *cohort.Evaluation, i cohort.Item) bool {
		return i.Truth == truth && i.Call == call
	}}
}

func discordantSelection(e *cohort.Evaluation, own bool) selection {
	name := e.Against.Card.Name
	if own {
		name = e.Name
	}
	return selection{"Only " + name + " is correct", func(e *cohort.Evaluation, i cohort.Item) bool { return e.OnlyCorrect(i, own) }}
}

// breastOf names what a model said of a breast.
type breastOf struct {
	*cohort.Case
	side  study.Side
	model string
}

// gallery shows mistakes as cards, and steps through them in the workspace.
type gallery struct {
	r          *review
	object     fyne.CanvasObject
	evaluation *cohort.Evaluation
	selection  selection
	usual      selection // what another model begins with
	mistakes   []*cohort.Mistake
	known      map[breastOf]*cohort.Mistake
	unmade     map[*cohort.Mistake]string // why it has no picture

	title, causes *widget.Label
	all           *widget.Button
	grid          *widget.GridWrap

	filling, opening job
	next             *prepared // nil if nothing is being fetched ahead
}

func newGallery(r *review) *gallery {
	g := &gallery{r: r, selection: allMistakes(), usual: allMistakes(), title: heading(""), causes: widget.NewLabel("")}
	g.forget()
	g.all = widget.NewButton("Show all mistakes", func() { g.open(allMistakes()) })
	g.grid = widget.NewGridWrap(func() int { return len(g.mistakes) }, func() fyne.CanvasObject { return newCard() },
		func(i int, c fyne.CanvasObject) { c.(*card).show(g, g.mistakes[i]) })
	g.grid.OnSelected = func(i int) {
		g.grid.UnselectAll()
		g.openMistake(g.evaluation, slices.Clone(g.mistakes), i)
	}
	counts := container.NewBorder(container.New(tight(), heading("Causes"), quiet("tagged, and suggested in brackets")), nil, nil, nil, container.NewScroll(g.causes))
	g.object = container.NewBorder(container.NewHBox(g.title, g.all), nil, nil, fixedWidth(270, counts), g.grid)
	return g
}

func (g *gallery) forget() {
	g.known, g.unmade = map[breastOf]*cohort.Mistake{}, map[*cohort.Mistake]string{}
	g.dropNext()
}

// open goes to the gallery, with a selection.
func (g *gallery) open(s selection) {
	g.selection = s
	g.r.tabs.SelectIndex(galleryTab)
	g.show(g.evaluation)
	g.grid.ScrollToTop()
}

// show takes nil while there is no evaluation.
func (g *gallery) show(e *cohort.Evaluation) {
	if e == nil || g.evaluation != nil && g.evaluation.Name != e.Name {
		g.selection = g.usual
	}
	if g.evaluation, g.mistakes = e, nil; e != nil {
		g.mistakes = e.Mistakes(func(i cohort.Item) bool { return g.selection.keep(e, i) })
	}
	for i, m := range g.mistakes {
		key := breastOf{m.Case, m.Side, e.Name}
		if earlier := g.known[key]; earlier != nil {
			earlier.Item, g.mistakes[i] = m.Item, earlier
		}
		g.known[key] = g.mistakes[i]
	}
	g.title.SetText(fmt.Sprintf("%s: %d, the most confident first", g.selection.title, len(g.mistakes)))
	setVisible(g.all, g.selection.title != allMistakes().title)
	g.follow()
	g.fill()
}

// follow shows the mistakes' tags and pictures as they now are.
func (g *gallery) follow() {
	var lines []string
	for _, t := range cohort.Count(g.mistakes, g.evaluation != nil && g.evaluation.Set.Binary()) {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%d  %s (%d)", t.Tagged, t.Cause, t.Suggested), " (0)"))
	}
	g.causes.SetText(strings.Join(lines, "\n"))
	g.grid.Refresh()
}

// fill looks up the tags and pictures that are stored, and then makes the other pictures.
func (g *gallery) fill() {
	var wanted []*cohort.Mistake
	var copies []cohort.Mistake
	for _, m := range g.mistakes {
		if m.Picture == nil && g.unmade[m] == "" {
			wanted, copies = append(wanted, m), append(copies, *m)
		}
	}
	if g.filling.stop(); wanted == nil || g.r.tabs.SelectedIndex() != galleryTab {
		g.r.w.showActivity()
		return
	}
	model, reader, w := g.evaluation.Name, g.r.reader(), g.r.w
	w.run(&g.filling, "Making pictures", func(t *task) {
		db, _ := w.db() // the evaluation came from it
		take := func(i int, made cohort.Mistake) {
			if wanted[i].Picture = made.Picture; wanted[i].Key == "" { // or the user has been at its tag
				wanted[i].Key, wanted[i].Tag = made.Key, made.Tag
			}
		}
		w.saver.wait()
		for i := 0; i < len(copies) && t.Err() == nil; i++ {
			_, _ = copies[i].Recall(t, reader, db, model) // Complete reports what goes wrong
		}
		recalled := slices.Clone(copies)
		t.deliver(func() {
			for i, m := range recalled {
				take(i, m)
			}
			g.follow()
		})
		var followed time.Time
		defer t.deliver(g.follow)
		for i, m := range copies {
			if m.Picture != nil || t.Err() != nil {
				continue
			}
			t.progress("Making pictures", float64(i)/float64(len(copies)))
			err := m.Complete(t, reader, db, model)
			t.deliver(func() {
				if take(i, m); err != nil {
					g.unmade[wanted[i]] = sentence(err)
				}
				if time.Since(followed) > followInterval {
					g.follow()
					followed = time.Now()
				}
			})
		}
	})
}
