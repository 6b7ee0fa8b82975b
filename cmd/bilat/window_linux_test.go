//go:build !headless

package main

import (
	"image"
	"regexp"
	"strings"
	"testing"
	"time"
)

// awaitCancerOnTheRight waits until the images and the bars both put the cancer on the screen's left.
func (d *desktop) awaitCancerOnTheRight() {
	d.Helper()
	d.xdotool("key", "semicolon") // the findings' outlines are warm too
	d.await("the heatmap on the right breast", func() bool {
		slice, _ := warmPixels(d, topRightPane)
		left, right := warmPixels(d, bottomRightPane)
		return slice > 30 && left > 30 && left > 2*right
	})
	d.await("a longer malignant bar for the right breast", func() bool {
		sum := func(area image.Rectangle) int { a, b := warmPixels(d, area); return a + b }
		return sum(rightBars) > 100+sum(leftBars)
	})
}

// settled returns what an area shows, once that has stayed the same for a while.
func (d *desktop) settled(area image.Rectangle) string {
	shown, since := "", time.Now()
	d.await("a still picture", func() bool {
		if now := d.pixels(area); now != shown {
			shown, since = now, time.Now()
		}
		return time.Since(since) > 2*time.Second
	})
	return shown
}

// changes does something, and waits until an area shows something else.
func (d *desktop) changes(area image.Rectangle, action ...any) {
	d.Helper()
	before := d.pixels(area)
	d.xdotool(action...)
	d.await("a change after "+action[len(action)-1].(string), func() bool { return d.pixels(area) != before })
}

func TestTheWindowOpensAStudyThroughTheNativeDialog(t *testing.T) {
	d, dir := newDesktop(t), cancerFolder(t, "0153", false)
	d.launch()
	d.awaitStartScreen()
	d.xdotool("mousemove", 20, 300, "key", "ctrl+o")
	d.focus("^Open Folder")
	d.await("the dialog to close", func() bool {
		open := d.xdotool("search", "--onlyvisible", "--name", "^Open Folder") != ""
		if open { // GTK starts in its recent files, where it takes no typed path
			d.xdotool("sleep", 1, "key", "alt+Home", "sleep", 1, "key", "ctrl+l", "sleep", 0.5, "key", "ctrl+a", "type", dir+"/")
			d.xdotool("sleep", 1, "key", "Return", "sleep", 2)
		}
		return !open
	})
	d.focus("^" + regexp.QuoteMeta("0153 - kinetic - Bilat"))
	d.awaitCancerOnTheRight()

	d.await("the motion, which comes with the kinetic colours", func() bool {
		shown := d.pixels(motionFigures)
		return strings.ReplaceAll(shown, shown[:4], "") != ""
	})
	first := d.settled(topLeftPane)
	same := func() bool { return d.pixels(topLeftPane) == first }
	d.changes(topLeftPane, "key", "Right")
	d.xdotool("key", "Left")
	d.await("the first phase again", same)
	d.changes(topLeftPane, "mousemove", 800, 500, "click", "4") // the wheel, over another pane
	d.xdotool("key", "Down")
	d.await("the first slice again", same)
	for _, button := range []string{"1", "2", "3"} { // window, pan and zoom
		d.changes(topLeftPane, "mousemove", 400, 200, "sleep", 0.4, "mousedown", button, "mousemove", 420, 180, "sleep", 0.1, "mousemove", 440, 160, "sleep", 0.1, "mouseup", button)
		d.xdotool("mousemove", 20, 650, "key", "space")
		d.await("the view to be reset", same)
	}
	d.xdotool("key", "h")
	d.await("the heatmap to go", func() bool { left, _ := warmPixels(d, bottomRightPane); return left == 0 })
	d.quit()

	d.launch()
	d.awaitStartScreen()
	d.click(firstRecent)
	d.focus("^0153 - kinetic")
	d.quit()
}

func TestTheSampleIsScoredByTheNetworkOffline(t *testing.T) {
	d := newDesktop(t)
	check := isolate(d.user)
	d.launch()
	d.awaitStartScreen()
	d.click(sampleButton)
	d.focus("^sample - swin-mip")
	d.awaitCancerOnTheRight()
	d.quit()
	check()
	for _, file := range files(t, d.home) {
		if lower := strings.ToLower(file); strings.Contains(lower, "microsoft") || strings.Contains(lower, "onnx") {
			t.Errorf("it wrote %s", file)
		}
	}
}
