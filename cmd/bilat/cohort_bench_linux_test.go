//go:build !headless

package main

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"bilat/formats/odelia"
	"bilat/internal/fixture"
	"bilat/review/store"
)

// reportPeakSoFar reports a running program's peak memory, once it has done 20 studies and once it has done all.
func reportPeakSoFar(b *testing.B, program *os.Process, done, all int) {
	if done == 20 || done == all {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", program.Pid))
		fixture.Check(b, err)
		kB, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]), 64)
		b.ReportMetric(kB*1024/1e6, fmt.Sprintf("MB-after-%d", done))
	}
}

// BenchmarkOpenings opens and scores 100 studies in a row in the real window.
func BenchmarkOpenings(b *testing.B) {
	const studies = 100
	dir := fixture.Cohort(b, studies)
	for b.Loop() {
		d := newDesktop(b)
		d.launch(dir)
		d.xdotool("sleep", 3, "mousemove", 120, 204, "click", 1) // the worklist's first row
		for i := range studies {
			d.focus(fmt.Sprintf("^%02d - kinetic", i))
			reportPeakSoFar(b, d.bilat.Process, i+1, studies)
			d.xdotool("key", "bracketright")
		}
		d.quit()
	}
}

// BenchmarkBatch reports a batch's peak memory after 20 studies, and after 200.
func BenchmarkBatch(b *testing.B) {
	dir := fixture.Cohort(b, 201) // so that it is still running
	for b.Loop() {
		cmd := newUser(b).command("predict", dir, "--json")
		out, err := cmd.StdoutPipe()
		fixture.Check(b, err)
		fixture.Check(b, cmd.Start())
		for done, lines := 1, bufio.NewScanner(out); lines.Scan(); done++ {
			reportPeakSoFar(b, cmd.Process, done, 200)
		}
		fixture.Check(b, cmd.Wait())
	}
}

// BenchmarkNextMistake times the real window from a key until all its panes show the next study, which
// it has had time to fetch. The studies are duke-153, and its mirror image.
func BenchmarkNextMistake(b *testing.B) {
	const studies = 6
	duke, centre := fixture.Open(b, fixture.Data(b, "duke-153")), odelia.Centre(b.TempDir())
	var rows []odelia.Annotation
	for i := range studies {
		if rows = append(rows, odelia.Annotation{UID: strconv.Itoa(i), Patient: strconv.Itoa(i)}); i < 2 {
			fixture.Check(b, odelia.Write(b.Context(), centre.StudyDir(rows[i].UID), duke))
			duke = fixture.Move(duke, fixture.Mirror)
		} else {
			fixture.Check(b, os.CopyFS(centre.StudyDir(rows[i].UID), os.DirFS(centre.StudyDir(rows[i%2].UID))))
		}
	}
	fixture.Check(b, centre.WriteAnnotations(rows))
	scores := "id,side,score\n"
	for i := range studies {
		scores += fmt.Sprintf("%d,%s,0.9\n", i, []string{"right", "left"}[i%2])
	}
	table := filepath.Join(b.TempDir(), "mine.csv")
	fixture.Check(b, os.WriteFile(table, []byte(scores), 0o666))

	d := newDesktop(b)
	d.env = append(d.env, "BILAT_HOME="+d.home)
	d.run("evaluate", "--studies", string(centre), "--predictions", table, "--export", b.TempDir()) // which makes the pictures
	db, err := store.OpenDB(store.Home(d.home).DBPath())
	fixture.Check(b, err)
	fixture.Check(b, errors.Join(db.Put(store.Reviews, string(centre), map[string]any{"runs": []string{table}}), db.Close()))
	d.launch(string(centre))
	d.xdotool("sleep", 3, "mousemove", 200, 112, "click", 1, "sleep", 1, "mousemove", 120, 250, "click", 1)
	d.focus("mine")
	// The heatmap lies in one half of each of these, by turns.
	panes := []image.Rectangle{image.Rect(614, 110, 1044, 330), image.Rect(614, 410, 1044, 620)}
	for i := 1; b.Loop(); i++ {
		b.StopTimer()
		time.Sleep(5 * time.Second)
		b.StartTimer()
		d.xdotool("key", "--delay", 0, "bracketright")
		d.await("the next study", func() bool {
			return !slices.ContainsFunc(panes, func(pane image.Rectangle) bool {
				left, right := warmPixels(d, pane)
				return (left > right) != (i%2 == 0) || left == right
			})
		})
	}
	d.quit()
}
