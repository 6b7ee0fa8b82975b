package main

import (
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bilat/internal/fixture"
)

func TestWithoutAGPU(t *testing.T) {
	u, dir := newUser(t), cancerFolder(t, "a", true)
	u.env = append(u.env, "VK_ICD_FILENAMES=/nowhere.json", "CUDA_VISIBLE_DEVICES=")
	if p := u.json("predict", dir); p.get("model.device") != "cpu" || !strings.Contains(p.get("warnings.0").(string), "ran on the CPU") {
		t.Errorf("auto gave %v", p)
	}
	u.fails("no GPU can run it", "predict", dir, "--device", "gpu")
}

func TestWebGPUEqualsTheCPU(t *testing.T) {
	driver := fixture.Lavapipe(t)
	u, dir := newUser(t), cancerFolder(t, "a", true)
	u.env = append(u.env, "VK_ICD_FILENAMES="+driver, "CUDA_VISIBLE_DEVICES=")
	auto, gpu := u.json("predict", dir, "--scores-only"), u.json("predict", dir, "--scores-only", "--device", "gpu")
	if auto.get("model.device") != "cpu" || gpu.get("model.provider") != "WebGPU" || gpu.get("model.software") != true {
		t.Errorf("auto ran on %v, and gpu on %v", auto.get("model"), gpu.get("model"))
	}
	var worst float64
	for _, key := range []string{"left.normal", "left.benign", "left.malignant", "right.normal", "right.benign", "right.malignant"} {
		worst = max(worst, math.Abs(auto.number(key)-gpu.number(key)))
	}
	if t.Logf("the largest difference is %.1e", worst); !(worst < 1e-3) {
		t.Fail()
	}
}

// isolate runs the user's commands in a network namespace of their own, with their calls traced.
// The function that it returns fails the test if any of them opened a network socket.
func isolate(u *user) (check func()) {
	need(u, "unshare", "strace")
	u.wrapper = []string{"unshare", "--net"}
	if os.Geteuid() != 0 {
		u.wrapper = append(u.wrapper, "--map-root-user")
	}
	trace := filepath.Join(u.TempDir(), "trace")
	u.wrapper = append(u.wrapper, "strace", "-f", "--seccomp-bpf", "-A", "-o", trace, "-e", "trace=socket,connect,execve")
	if out, err := exec.Command(u.wrapper[0], append(u.wrapper[1:], "true")...).CombinedOutput(); err != nil {
		u.Skipf("this system does not let users isolate and trace a program: %s", out)
	}
	return func() {
		calls, err := os.ReadFile(trace)
		fixture.Check(u, err)
		if !strings.Contains(string(calls), "bilat.test") || strings.Contains(string(calls), "AF_INET") {
			u.Errorf("the trace is empty or shows a network socket:\n%s", calls)
		}
	}
}

// files lists the files under a folder with their sizes and times.
func files(t *testing.T, dir string) (list []string) {
	fixture.Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			list = append(list, path+" "+fs.FormatFileInfo(info)+info.ModTime().String())
		}
		return err
	}))
	return list
}

func TestARunIsOfflineAndLeavesOnlyItsResults(t *testing.T) {
	u, dir, out := newUser(t), cancerFolder(t, "a", true), t.TempDir()
	before, temporary := files(t, dir), t.TempDir()
	u.env = append(u.env, "TMPDIR="+temporary) // and no ORT_DISABLE_TELEMETRY: Bilat must see to that itself
	check := isolate(u)
	if p := u.json("predict", dir, "--save", out); p.get("model.name") != "swin-mip" {
		t.Errorf("the network did not run: %v", p)
	}
	u.run("doctor")
	u.run("tensors", dir, "--recipe", "swin-mip", "--out", out)
	check()
	if left := append(files(t, u.home), files(t, temporary)...); len(left) != 1 || !strings.Contains(left[0], "/bilat.db -rw------- ") {
		t.Errorf("it wrote %q, want only a database that others cannot read", left)
	}
	if after := files(t, dir); strings.Join(after, "") != strings.Join(before, "") {
		t.Errorf("the study's files changed to %q", after)
	}
}
