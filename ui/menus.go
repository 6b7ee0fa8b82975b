package ui

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/render"
	"bilat/review/document"
	"bilat/review/store"
	"bilat/study"
	"bilat/viewer"
)

// paneChoices is all that the panes' menus depend on.
type paneChoices struct {
	survey *study.Survey
	slots  [viewer.Panes]viewer.Slot
	offer  viewer.Offer
	plane  render.Plane
	prior  bool
}

func (w *window) paneChoices() paneChoices {
	s := &w.workspace.viewer.State
	c := paneChoices{slots: s.Slots, offer: s.Offer, plane: s.Plane, prior: s.Prior.Scene != nil}
	if s.Scene != nil {
		c.survey = s.Scene.Study.Survey
	}
	return c
}

// buildMenus makes the main menu anew, for when its lists or check marks have changed.
func (w *window) buildMenus() {
	extras := map[string][]*fyne.MenuItem{viewMenu: w.paneItems()}
	if w.menusOf = w.paneChoices(); w.may.opening {
		extras[fileMenu] = []*fyne.MenuItem{submenu("Open recent", w.recentItems())}
	}
	if w.may.models {
		extras[modelMenu] = w.modelItems()
	}
	var menus []*fyne.Menu
	offered := w.offered()
	for _, name := range []string{fileMenu, editMenu, goMenu, viewMenu, overlaysMenu, modelMenu, answerMenu, helpMenu} {
		menu := fyne.NewMenu(name)
		for _, a := range offered {
			if a.menu == name {
				menu.Items = append(menu.Items, w.item(a))
			}
		}
		if menu.Items = append(menu.Items, extras[name]...); menu.Items != nil {
			menus = append(menus, menu)
		}
	}
	w.SetMainMenu(fyne.NewMainMenu(menus...))
}

// item has no Shortcut, as a menu would take that even from a text field.
func (w *window) item(a action) *fyne.MenuItem {
	item := &fyne.MenuItem{Label: a.label, Checked: a.label == readFirst && w.liked.ReadFirst, Action: func() { w.perform(a) }}
	if a.key != "" {
		item.Label += "  (" + a.keys() + ")"
	}
	return item
}

// keys returns what to press.
func (a action) keys() string {
	name := strings.NewReplacer(string(fyne.KeyPageUp), "Page Up", string(fyne.KeyPageDown), "Page Down").Replace(string(a.key))
	switch {
	case a.flags&control == 0:
		return name
	case runtime.GOOS == "darwin":
		return "Cmd+" + name
	}
	return "Ctrl+" + name
}

func (w *window) bindShortcuts() {
	// Fyne reports these under names of their own.
	named := map[fyne.KeyName]fyne.Shortcut{fyne.KeyZ: &fyne.ShortcutUndo{}, fyne.KeyY: &fyne.ShortcutRedo{}, fyne.KeyC: &fyne.ShortcutCopy{}}
	for _, a := range append(slices.Clone(w.actions), action{key: fyne.KeyEnter, flags: control}) {
		if a.flags&control != 0 {
			shortcut := cmp.Or[fyne.Shortcut](named[a.key], &desktop.CustomShortcut{KeyName: a.key, Modifier: fyne.KeyModifierShortcutDefault})
			w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { w.press(a.key, control) })
		}
	}
}

func submenu(label string, items []*fyne.MenuItem) *fyne.MenuItem {
	if len(items) == 0 {
		return &fyne.MenuItem{Label: label, Disabled: true}
	}
	return &fyne.MenuItem{Label: label, ChildMenu: fyne.NewMenu("", items...)}
}

func (w *window) recentItems() (items []*fyne.MenuItem) {
	for _, path := range w.recent() {
		items = append(items, fyne.NewMenuItem(shortPath(path), func() { w.open(path) }))
	}
	return items
}

func (w *window) paneItems() []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItemSeparator()}
	for pane, name := range [viewer.Panes]string{"Top left", "Top right", "Bottom left", "Bottom right"} {
		items = append(items, submenu(name+" pane", w.workspace.viewer.ContentItems(pane)))
	}
	return items
}

func (w *window) modelItems() []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItemSeparator()}
	for _, name := range w.Library.Names() {
		items = append(items, fyne.NewMenuItem("Score with "+name, func() {
			if w.workspace.current != nil {
				w.workspace.scores.choose(inference.Options{Model: name})
			}
		}))
	}
	items = append(items, fyne.NewMenuItemSeparator())
	for _, device := range []struct {
		choice onnx.Choice
		label  string
	}{{onnx.Auto, "Run on a GPU if there is one"}, {onnx.GPU, "Run only on a GPU"}, {onnx.CPU, "Run on the CPU"}} {
		items = append(items, &fyne.MenuItem{Label: device.label, Checked: w.Library.Device == device.choice, Action: func() { w.useDevice(device.choice) }})
	}
	return items
}

func (w *window) useDevice(choice onnx.Choice) {
	w.reopenLibrary(func(l *inference.Library) { l.Device = choice })
	w.save(func(s *store.Settings) { s.Device = string(choice) })
	w.analyseAgain()
}

func (w *window) showKeys() {
	rows := [][2]string{
		{"Wheel", "Slices; turns a rotating MIP"}, {"Click", "Move the crosshair; on a MIP, jump there"}, {"Left drag", "Window and level"},
		{"Middle or Shift drag", "Pan"}, {"Right drag", "Zoom"}, {"Double click", "Maximise or restore the pane"},
	}
	for _, a := range w.offered() {
		if a.key != "" {
			rows = append(rows, [2]string{a.keys(), a.label})
		}
	}
	columns := container.NewHBox()
	for part := range slices.Chunk(rows, (len(rows)+2)/3) {
		var keys, labels []string
		for _, row := range part {
			keys, labels = append(keys, row[0]), append(labels, row[1])
		}
		columns.Objects = append(columns.Objects, heading(strings.Join(keys, "\n")), widget.NewLabel(strings.Join(labels, "\n")))
	}
	dialog.ShowCustom("Mouse and keys", "Close", columns, w)
}

func (w *window) showAbout() {
	w.tell("About Bilat", fmt.Sprintf("Bilat %s reviews breast DCE-MRI with on-device AI. It never changes a study's files, "+
		"and makes no network connection.\n\n%s", w.Version, document.Disclaimer))
}
