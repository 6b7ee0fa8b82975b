package main

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"bilat/internal/fixture"
)

func reportPeak(b *testing.B, usage any) {
	b.ReportMetric(float64(usage.(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
}

// stopwatch is a user whose commands are timed.
type stopwatch struct {
	*user
	b *testing.B
}

// time reports a command's seconds, and returns what else it used.
func (t stopwatch) time(name string, args ...string) (usage any) {
	cmd, start := t.command(args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", name, err, out)
	}
	t.b.ReportMetric(time.Since(start).Seconds(), name+"-s")
	return cmd.ProcessState.SysUsage()
}

func (t stopwatch) in(name string) string { return filepath.Join(t.home, name) }

// BenchmarkCommands runs each command for one study on three grids. The second has ten times the voxels of the
// first, and the third is the largest that real scanners make. It needs 6 GB of disk and 8 of memory.
func BenchmarkCommands(b *testing.B) {
	for _, size := range [][3]int{{320, 320, 120}, {640, 640, 300}, {1024, 1024, 300}} {
		b.Run(fmt.Sprintf("%dx%dx%dx8", size[0], size[1], size[2]), func(b *testing.B) {
			dir := fixture.Sized(b, size)
			for b.Loop() {
				t := stopwatch{newUser(b), b}
				t.time("inspect", "inspect", dir)
				t.time("manifest", "manifest", dir)
				reportPeak(b, t.time("predict", "predict", dir, "--model", "kinetic"))
				t.time("predict-again", "predict", dir, "--model", "kinetic")
				t.time("predict-swin-mip", "predict", dir, "--model", "swin-mip")
				t.time("predict-prism", "predict", dir, "--model", "prism")
				t.time("predict-scores-only", "predict", dir, "--model", "swin-mip", "--scores-only", "--no-store")
				t.time("predict-save", "predict", dir, "--model", "swin-mip", "--save", t.in("saved"))
				t.time("render", "render", dir, "--out", t.in("mip.png"))
				t.time("render-rotating", "render", dir, "--view", "subtraction-rotating", "--angle", "30", "--out", t.in("turned.png"))
				t.time("report", "report", dir, "--out", t.in("report.pdf"), "--dicom", t.in("report"))
				t.time("tensors", "tensors", dir, "--recipe", "prism", "--out", t.in("tensors"))
			}
		})
	}
}

// BenchmarkOtherCommands runs those that read no study.
func BenchmarkOtherCommands(b *testing.B) {
	for b.Loop() {
		t := stopwatch{newUser(b), b}
		t.time("doctor", "doctor")
		t.time("model-list", "model", "list")
		t.time("model-add", "model", "add", fixture.ModelFile(b))
		t.time("phantom-2", "phantom", "--count", "2", "--out", t.in("two"))
		t.time("phantom-20", "phantom", "--count", "20", "--out", t.in("twenty"))
	}
}
