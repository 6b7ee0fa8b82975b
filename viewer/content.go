package viewer

import (
	"strings"

	"fyne.io/fyne/v2"

	"bilat/render"
	"bilat/study"
)

// Offer is what a pane may be made to show. A reader study can withhold any of it.
type Offer struct{ Subtractions, Projections, Kinetics, Heat bool }

// Everything returns the offer that withholds nothing.
func Everything() Offer { return Offer{true, true, true, true} }

// Within returns the nearest slot that the offer allows.
func (o Offer) Within(s Slot) Slot {
	if s.Heat && !o.Heat && s.Depth == render.MIP && s.Turn == 0 {
		s.Turn = 1 // without its heatmap, it would repeat the plain MIP
	}
	s.Subtract, s.Kinetics, s.Heat = s.Subtract && o.Subtractions, s.Kinetics && o.Kinetics, s.Heat && o.Heat
	if !o.Projections {
		s.Depth, s.Masked = render.Thin, false
	}
	return s
}

// isHeatmap reports whether a pane is named for its heatmap.
func isHeatmap(c render.Content) bool {
	return c.Heat && c.Depth == render.MIP && c.Subtract && c.Companion == nil
}

// contentName is the short name that a pane's chooser shows.
func contentName(c render.Content) string {
	if c.Companion != nil {
		return "Other series"
	}
	name := "Phase"
	if isHeatmap(c) {
		name = "Heatmap"
	} else if c.Subtract {
		name = "Subtraction"
	}
	return name + [...]string{render.Slab: " slab", render.MIP: " MIP", render.Rotating: ", rotating"}[c.Depth]
}

// ContentItems returns the menu that chooses what a pane shows.
func (v *Viewer) ContentItems(pane int) (items []*fyne.MenuItem) {
	state := &v.State
	now := state.Slot(pane)
	add := func(label string, checked bool, change func(*Slot)) {
		wanted := now
		if change(&wanted); state.Offer.Within(wanted) == wanted {
			items = append(items, &fyne.MenuItem{Label: label, Checked: checked, Action: func() { v.Change(func(s *State) { change(&s.Slots[pane]) }) }})
		}
	}
	group := func(label string, fill func()) {
		before := len(items)
		fill()
		child := fyne.NewMenu("", append([]*fyne.MenuItem(nil), items[before:]...)...)
		items = append(items[:before], &fyne.MenuItem{Label: label, ChildMenu: child})
	}
	for depth := range render.Rotating + 1 {
		for _, subtract := range []bool{false, true} {
			add(contentName(render.Content{Subtract: subtract, Depth: depth}), now.Subtract == subtract && now.Depth == depth && now.Companion == nil, func(s *Slot) {
				s.Subtract, s.Depth, s.Companion = subtract, depth, nil
			})
		}
	}
	if state.Scene != nil && len(state.Scene.Study.Other) > 0 {
		group("Other series", func() {
			for _, series := range state.Scene.Study.Other {
				item := fyne.NewMenuItem(v.NameSeries(series), func() { v.OnSeriesWanted(pane, series) })
				item.Checked, item.Disabled = now.Companion != nil && now.Companion.Key == series.Key, series.Problem != nil && series.MaskFile == ""
				items = append(items, item)
			}
		})
	}
	items = append(items, fyne.NewMenuItemSeparator())
	group("Plane", func() {
		for plane := range render.Sagittal + 1 {
			name := plane.String()
			add(strings.ToUpper(name[:1])+name[1:], plane == state.PlaneOf(pane), func(s *Slot) { s.Turn = int(plane-state.Plane+3) % 3 })
		}
	})
	group("Breast", func() {
		for side, name := range []string{"Both", study.Left: "Left", study.Right: "Right"} {
			add(name, now.Only == study.Side(side), func(s *Slot) { s.Only = study.Side(side) })
		}
	})
	add("Flipped", now.Flip, func(s *Slot) { s.Flip = !s.Flip })
	add("Only inside the breast mask", now.Masked, func(s *Slot) { s.Masked = !s.Masked })
	add("With kinetic colours", now.Kinetics, func(s *Slot) { s.Kinetics = !s.Kinetics })
	add("With the heatmap", now.Heat, func(s *Slot) { s.Heat = !s.Heat })
	if state.Prior.Scene != nil {
		add("From the prior study", now.Prior, func(s *Slot) { s.Prior, s.Companion = !s.Prior, nil })
	}
	return items
}
