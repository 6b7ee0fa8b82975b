package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bilat/formats/odelia"
	"bilat/internal/fixture"
)

// asProgram makes the test binary act as Bilat, so that tests run the real program unbuilt.
const asProgram = "BILAT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// user is someone with a home folder of their own, and no display.
type user struct {
	testing.TB
	home    string
	env     []string
	wrapper []string // a command that runs Bilat
}

func newUser(t testing.TB) *user {
	fixture.Runtime(t)
	u := &user{TB: t, home: t.TempDir()}
	u.env = []string{asProgram + "=1", "HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "BILAT_ORT_LIB=" + os.Getenv("BILAT_ORT_LIB")}
	return u
}

func (u *user) command(args ...string) *exec.Cmd {
	program, err := os.Executable()
	fixture.Check(u, err)
	line := append(append(u.wrapper[:len(u.wrapper):len(u.wrapper)], program), args...)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Env = u.env
	return cmd
}

func (u *user) try(args ...string) (stdout, stderr string, code int) {
	var out, errOut bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.Fatal(err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func (u *user) run(args ...string) string {
	u.Helper()
	stdout, stderr, code := u.try(args...)
	if code != 0 {
		u.Fatalf("bilat %q exits %d: %s", args, code, stderr)
	}
	return stdout
}

func (u *user) fails(want string, args ...string) {
	u.Helper()
	if stdout, stderr, code := u.try(args...); code != 1 || stdout != "" || !strings.Contains(stderr, want) {
		u.Errorf("bilat %q exits %d with %q and %q, want %q", args, code, stdout, stderr, want)
	}
}

// object is decoded JSON, read by the names that the docs give.
type object map[string]any

func (u *user) json(args ...string) (o object) {
	u.Helper()
	fixture.Check(u, json.Unmarshal([]byte(u.run(append(args, "--json")...)), &o))
	return o
}

// get follows a path such as "findings.0.side". It panics on a key that is not there.
func (o object) get(path string) any {
	var value any = map[string]any(o)
	for key := range strings.SplitSeq(path, ".") {
		var index int
		var found bool
		if _, err := fmt.Sscan(key, &index); err == nil {
			value = value.([]any)[index]
		} else if value, found = value.(map[string]any)[key]; !found {
			panic("the JSON has no " + path)
		}
	}
	return value
}

func (o object) number(path string) float64 { return o.get(path).(float64) }

// cancerFolder writes a study with a cancer on the right, and returns its folder.
func cancerFolder(t testing.TB, id string, simulated bool) string {
	s, _ := fixture.Cancer()
	s.Simulated = simulated
	dir := filepath.Join(t.TempDir(), id)
	fixture.Check(t, odelia.Write(t.Context(), dir, s))
	return dir
}

func need(t testing.TB, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("this test needs %s; `make test` installs it", program)
		}
	}
}
