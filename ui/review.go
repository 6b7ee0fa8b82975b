package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"bilat/review/batch"
	"bilat/review/cohort"
	"bilat/review/store"
	"bilat/study"
)

const (
	noRival  = "(nothing)"
	anyValue = "(any)"
)

// review is the screen for a cohort: its worklist, its figures and its mistakes.
type review struct {
	w       *window
	object  fyne.CanvasObject
	root    string // what the cohort's setup is kept under
	entries []study.Entry

	setup    setup
	cohort   *cohort.Cohort // nil until it has been read
	external []*cohort.Run
	runs     map[string]*cohort.Run // those that are at hand, by name
	failures map[string]map[*cohort.Case]string
	question cohort.Question
	remark   func(cohort.Item) string // what a reader study says of an item; nil for other cohorts

	models, rivals, columns, values *widget.Select
	filters, status                 *widget.Label
	score                           *widget.Button
	tabs                            *container.AppTabs
	worklist                        *worklist
	dashboard                       *dashboard
	gallery                         *gallery

	reading, recalling, evaluating, scoring, exporting job
	// Evaluations take turns, so that of those that a drag of the threshold asks for, only the last starts.
	resampling sync.Mutex
}

func newReview(w *window, root string, entries []study.Entry) *review {
	r := &review{w: w, root: root, entries: entries, filters: clipped(""), status: quiet(""), question: cohort.Question{Where: map[string]string{}}}
	r.worklist, r.dashboard, r.gallery = newWorklist(r), newDashboard(r), newGallery(r)
	r.models = widget.NewSelect(nil, func(name string) { r.choose(name, r.setup.Against) })
	r.rivals = widget.NewSelect(nil, func(name string) { r.choose(r.setup.Model, strings.TrimPrefix(name, noRival)) })
	r.values = widget.NewSelect(nil, r.filter)
	r.columns = widget.NewSelect(nil, r.offerValues)
	r.columns.PlaceHolder, r.values.PlaceHolder = "a column", anyValue
	r.score = &widget.Button{Text: "Run the model", Importance: widget.HighImportance, OnTapped: r.runBatch}
	r.tabs = container.NewAppTabs(
		container.NewTabItem("Worklist", r.worklist.object), container.NewTabItem("Dashboard", r.dashboard.object), container.NewTabItem("Mistakes", r.gallery.object))
	r.tabs.OnSelected = func(*container.TabItem) { r.gallery.fill() }

	first := container.NewHBox(quiet("Model"), fixedWidth(190, r.models), r.score, quiet("against"), fixedWidth(190, r.rivals), layout.NewSpacer(),
		widget.NewButton("Labels…", r.chooseLabels), widget.NewButton("Add a run…", r.chooseRun), widget.NewButton("Export…", r.chooseExport),
		widget.NewButton("Images (R)", w.toggleReview))
	second := container.NewBorder(nil, nil, container.NewHBox(quiet("Only"), fixedWidth(198, r.columns), fixedWidth(160, r.values)), r.status, r.filters)
	r.object = container.NewPadded(container.NewBorder(container.NewVBox(first, second), nil, nil, nil, r.tabs))
	return r
}

func (r *review) reader() batch.Reader { return batch.Reader{Home: r.w.Home, Library: r.w.Library} }

func (r *review) jobs() []*job {
	return []*job{&r.gallery.opening, &r.reading, &r.exporting, &r.recalling, &r.scoring, &r.evaluating, &r.gallery.filling}
}

// close ends the review's work. What was saved stays.
func (r *review) close() {
	for _, j := range r.jobs() {
		j.stop()
	}
	r.gallery.dropNext()
}

// choose takes a model, and one to compare it with or "", and looks up their results.
func (r *review) choose(model, against string) {
	names := r.w.Library.Names()
	if !slices.Contains(names, model) {
		model = r.w.Library.DefaultFor(&study.Study{})
	}
	if !slices.Contains(names, against) || against == model {
		against = ""
	}
	r.setup.Model, r.setup.Against = model, against
	offer(r.models, names, model)
	offer(r.rivals, append([]string{noRival}, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == model })...), cmp.Or(against, noRival))
	r.w.keep(store.Reviews, r.root, r.setup, func() {})
	r.w.Canvas().Unfocus()
	r.refresh()

	c, reader := r.cohort, r.reader()
	wanted := slices.DeleteFunc([]string{model, against}, func(name string) bool { return name == "" || r.runs[name] != nil })
	r.w.run(&r.recalling, "Looking up results", func(t *task) {
		for _, name := range wanted {
			db, err := r.w.db()
			var run *cohort.Run
			if err == nil {
				run, err = c.Stored(t, reader, db, name, func(done float64) { t.progress("Looking up results", done) })
			}
			t.deliver(func() {
				if r.runs[name] = run; err != nil {
					r.w.tell("The results cannot be read", sentence(err))
				}
				r.refresh()
			})
		}
	})
}

// forgetResults follows a change that stored results can depend on.
func (r *review) forgetResults() {
	if r.cohort == nil {
		return
	}
	r.scoring.stop()
	r.runs, r.failures = map[string]*cohort.Run{}, map[string]map[*cohort.Case]string{}
	for _, run := range r.external {
		r.runs[run.Card.Name] = run
	}
	r.gallery.forget()
	r.choose(r.setup.Model, r.setup.Against)
}

func (r *review) offerValues(column string) {
	const most = 200 // a list builds every row as it opens
	values := r.cohort.Values(column)
	if r.values.PlaceHolder = anyValue; len(values) > most {
		r.values.PlaceHolder, values = "too many values", nil
	}
	offer(r.values, append([]string{anyValue}, values...), r.question.Where[column])
}

func (r *review) filter(value string) {
	if r.question.Where = maps.Clone(r.question.Where); value == anyValue {
		delete(r.question.Where, r.columns.Selected)
	} else {
		r.question.Where[r.columns.Selected] = value
	}
	r.w.Canvas().Unfocus()
	r.refresh()
}

// refresh makes the three tabs follow the question and the results.
func (r *review) refresh() {
	if r.cohort == nil {
		return
	}
	var filters []string
	for _, column := range slices.Sorted(maps.Keys(r.question.Where)) {
		filters = append(filters, column+" = "+r.question.Where[column])
	}
	r.filters.SetText(strings.Join(filters, ", "))
	c, q, run := r.cohort, r.question, r.runs[r.setup.Model]
	setEnabled(r.score, run != nil && r.scoring.cancel == nil && !slices.Contains(r.external, run) && len(run.Predictions) < len(c.Cases))
	if run == nil {
		r.evaluating.stop()
		r.status.SetText(fmt.Sprintf("%d studies", len(c.Cases)))
		r.worklist.show(c.Lines(nil, nil, nil))
		r.dashboard.show(nil, nil)
		r.gallery.show(nil)
		return
	}
	r.status.SetText(fmt.Sprintf("%s. %d of %d studies scored", run.Card.Basis(), len(run.Predictions), len(c.Cases)))
	if q.Run = run.Copy(); r.runs[r.setup.Against] != nil {
		q.Against = r.runs[r.setup.Against].Copy()
	}
	failures, scale := maps.Clone(r.failures[r.setup.Model]), r.w.Canvas().Scale()
	r.w.run(&r.evaluating, "Evaluating", func(t *task) {
		lines := c.Lines(q.Run, q.Threshold, failures)
		t.deliver(func() { r.worklist.show(lines) })
		r.resampling.Lock()
		e, err := c.Evaluate(t, q)
		if r.resampling.Unlock(); err != nil { // it was cancelled
			return
		}
		plots := drawPlots(scale, screenStyle().ROC(e), screenStyle().Calibration(e))
		t.deliver(func() {
			r.dashboard.show(e, plots)
			r.gallery.show(e)
		})
	})
}

// toggleReview goes from the images to the cohort's screen, and back.
func (w *window) toggleReview() {
	switch r := w.review; {
	case r == nil:
		w.tell("There is no cohort", "Open a folder of several studies to review a model's results on them.")
	case r.object.Visible():
		w.showCohortImages()
	case w.cohortBarred() != "":
		w.tell("The cohort is not shown", w.cohortBarred())
	default:
		w.showScreen(r.object)
		if r.cohort == nil && r.reading.cancel == nil {
			r.start()
		}
		r.gallery.follow()
	}
}

// showCohortImages shows the open study if it is the cohort's, and otherwise its first.
func (w *window) showCohortImages() {
	if ws := w.workspace; ws.current != nil && &ws.studies.entries[0] == &w.review.entries[0] {
		w.showScreen(ws.object)
	} else {
		w.openEntry(w.review.entries, 0)
	}
}

// setCohort replaces the review with one of these studies, or with none for a single study.
func (w *window) setCohort(root string, entries []study.Entry) {
	if w.review != nil {
		w.review.close()
		w.workspace.tagging.hide() // its mistakes are the old cohort's
		w.screens.Remove(w.review.object)
		w.review = nil
		w.useExternal(nil)
	}
	if len(entries) > 1 {
		w.review = newReview(w, root, entries)
		w.review.object.Hide()
		w.screens.Add(w.review.object)
	}
}
