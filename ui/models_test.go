package ui

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"bilat/internal/fixture"
)

func TestTwoModelsSideBySide(t *testing.T) {
	d := drive(t, threeStudies(t))
	ws := d.workspace
	d.settle()
	d.press("V", 0)
	d.settle()
	scene := func() string { return ws.viewer.State.Scene.Heat.Source }
	if ws.scores.result.Card.Name != "kinetic" || ws.second.result.Card.Name != "prism" || scene() != "Local contrast, prism" || ws.viewer.State.Scene.Boxes == nil {
		t.Fatalf("the second panel says %q, and the heatmap is %q", ws.second.basis.Text, scene())
	}
	if last := ws.findings.object; last.Position().Y+last.Size().Height > ws.results.Size().Height || !strings.Contains(d.words(), "simulated studies only") {
		t.Errorf("the findings begin at %v, and are out of view", last.Position().Y)
	}
	d.press("]", 0)
	if d.settle(); ws.second.result.Study != ws.current.Study || ws.viewer.State.Scene.Heat.Map != ws.second.result.Scores.Heatmap.Map {
		t.Error("the second panel or its heatmap stayed with the study before")
	}
	d.press("V", 0)
	if d.settle(); !strings.HasPrefix(scene(), "Asymmetry") || ws.viewer.State.Scene.Boxes != nil || !strings.Contains(d.words(), "Rule-based estimate") {
		t.Errorf("with the network's bars gone, the heatmap is %q", scene())
	}
}

func TestADroppedModelIsAddedPreferredAndRemoved(t *testing.T) {
	dir := threeStudies(t)
	d := drive(t, dir)
	ws := d.workspace
	d.settle()
	d.open(fixture.ModelFile(t, `"trained_on": "simulated"`, `"trained_on": "patients" `))
	d.settle()
	dialog := d.models()
	if dialog.chosen.Card.Name != "my-model" || !slices.Contains(ws.scores.models.Options, "my-model") {
		t.Fatalf("the dialog shows %q, and the choices are %q", dialog.chosen.Card.Name, ws.scores.models.Options)
	}
	dialog.prefer.OnTapped()
	d.press(fyne.KeyEscape, 0)
	d.open(filepath.Join(dir, "a"))
	if d.settle(); d.Title() != "a - my-model - Bilat" {
		t.Errorf("the title is %q", d.Title())
	}
	d.removeModel(dialog.chosen.Card)
	d.settle()
	if settings, err := d.Home.Settings(); err != nil || settings.DefaultModel != "" || d.Title() != "a - kinetic - Bilat" {
		t.Errorf("the title is %q, with the settings %+v, %v", d.Title(), settings, err)
	}
}
