//go:build !headless

package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bilat/internal/atomicfile"
	"bilat/internal/fixture"
)

// desktop is an X server without a window manager, so Bilat's window lies at its corner.
type desktop struct {
	*user
	display string
	screen  []byte // the server's frame buffer, as an XWD image
	bilat   *exec.Cmd
	log     bytes.Buffer
}

const screenWidth, screenHeight = 1366, 768

// Places in the window at its first size.
var (
	topLeftPane     = image.Rect(180, 90, 610, 315)
	topRightPane    = image.Rect(614, 90, 1044, 335)
	bottomRightPane = image.Rect(614, 400, 1044, 635)
	rightBars       = image.Rect(1050, 180, 1200, 280)
	leftBars        = image.Rect(1208, 180, 1356, 280)
	motionFigures   = image.Rect(1185, 35, 1275, 52)
	sampleButton    = image.Pt(680, 463)
)

func newDesktop(t testing.TB) *desktop {
	need(t, "Xvfb", "xdotool")
	d, dir := &desktop{user: newUser(t)}, t.TempDir()
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", dir, "-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight))
	out, err := server.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	fixture.Check(t, err)
	d.display = "DISPLAY=:" + strings.TrimSpace(number)
	d.env = append(d.env, d.display, "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory", "DBUS_SESSION_BUS_ADDRESS=unix:path=/nowhere")

	file, err := os.Open(filepath.Join(dir, "Xvfb_screen0"))
	fixture.Check(t, err)
	defer file.Close()
	info, err := file.Stat()
	fixture.Check(t, err)
	d.screen, err = syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	fixture.Check(t, err)
	const headerSize, colours, colourSize = 0, 76, 12
	d.screen = d.screen[binary.BigEndian.Uint32(d.screen[headerSize:])+colourSize*binary.BigEndian.Uint32(d.screen[colours:]):]
	return d
}

func (d *desktop) ColorModel() color.Model { return color.RGBAModel }
func (d *desktop) Bounds() image.Rectangle { return image.Rect(0, 0, screenWidth, screenHeight) }
func (d *desktop) At(x, y int) color.Color {
	p := d.screen[4*(y*screenWidth+x):]
	return color.RGBA{p[2], p[1], p[0], 0xff}
}

// pixels returns a copy of what an area shows.
func (d *desktop) pixels(area image.Rectangle) string {
	var out strings.Builder
	for y := area.Min.Y; y < area.Max.Y; y++ {
		out.Write(d.screen[4*(y*screenWidth+area.Min.X):][:4*area.Dx()])
	}
	return out.String()
}

func (d *desktop) launch(args ...string) {
	cmd := d.command(args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &d.log, &d.log, &syscall.SysProcAttr{Setpgid: true}
	fixture.Check(d, cmd.Start())
	d.bilat = cmd
	d.Cleanup(func() {
		if cmd.ProcessState == nil {
			_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait()
			d.Log(d.log.String())
		}
	})
}

// quit interrupts Bilat, which must end cleanly.
func (d *desktop) quit() {
	fixture.Check(d, syscall.Kill(-d.bilat.Process.Pid, syscall.SIGINT))
	if err := d.bilat.Wait(); err != nil || strings.Contains(d.log.String(), "Fyne error") {
		d.Errorf("it ended with %v:\n%s", err, d.log.String())
	}
	d.await("an empty screen", func() bool { return d.At(5, 5) == color.RGBA{A: 0xff} })
}

func (d *desktop) xdotool(args ...any) string {
	cmd := exec.Command("xdotool")
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	cmd.Env = append(os.Environ(), d.display)
	out, _ := cmd.Output() // a search that finds nothing fails, and await reports the rest
	return strings.TrimSpace(string(out))
}

func (d *desktop) click(p image.Point) { d.xdotool("mousemove", p.X, p.Y, "sleep", 0.1, "click", 1) }

func (d *desktop) await(what string, done func() bool) {
	d.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("waited in vain for %s; `go test -artifacts` keeps the screen, in %s", what, d.screenshot())
		}
	}
}

func (d *desktop) screenshot() string {
	path := filepath.Join(d.ArtifactDir(), "screen.png")
	fixture.Check(d, atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, d) }))
	return path
}

// focus waits for a window whose title matches, and gives it the keyboard.
func (d *desktop) focus(title string) {
	d.Helper()
	var id string
	d.await("the window "+title, func() bool {
		time.Sleep(50 * time.Millisecond)
		id = d.xdotool("search", "--onlyvisible", "--limit", 1, "--name", title)
		return id != ""
	})
	d.xdotool("windowfocus", "--sync", id)
}

func (d *desktop) awaitStartScreen() {
	d.focus("^Bilat$")
	d.await("the start screen", func() bool { return d.At(5, 300) != color.RGBA{A: 0xff} })
}

// firstRecent is where the start screen lists the one study that was opened before.
var firstRecent = image.Pt(680, 527)
