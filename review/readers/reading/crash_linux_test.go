package reading_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bilat/internal/fixture"
	"bilat/review/readers/pack"
	"bilat/review/readers/reading"
)

// With these set, the test binary is a reader who gives every breast one score.
const packVariable, scoreVariable = "BILAT_TEST_PACK", "BILAT_TEST_SCORE"

func TestMain(m *testing.M) {
	if dir := os.Getenv(packVariable); dir != "" {
		fmt.Fprintln(os.Stderr, readUntilKilled(dir))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// A reader rests after this many, so that no disk is fast enough to finish the pack.
const stepsInALife = 6

// readUntilKilled prints how many steps are done whenever it has been told that one more is.
func readUntilKilled(dir string) error {
	fmt.Println(0)
	score, _ := strconv.Atoi(os.Getenv(scoreVariable))
	s, err := reading.Open(dir, time.Now)
	for i := 0; i < stepsInALife && err == nil; i++ {
		if err = errors.Join(s.Save(current(s), reading.Answers{Left: whole(score).Left}), s.Confirm(current(s), whole(score))); err == nil {
			fmt.Println(confirmed(s))
		}
	}
	if err == nil {
		time.Sleep(time.Minute)
	}
	return err
}

func startReader(t *testing.T, p *pack.Pack, score int) (*exec.Cmd, *bufio.Scanner) {
	program, err := os.Executable()
	fixture.Check(t, err)
	child := exec.CommandContext(t.Context(), program)
	child.Env, child.Stderr = []string{packVariable + "=" + p.Dir, fmt.Sprint(scoreVariable, "=", score)}, os.Stderr
	out, err := child.StdoutPipe()
	fixture.Check(t, errors.Join(err, child.Start()))
	lines := bufio.NewScanner(out)
	lines.Scan()
	return child, lines
}

func kill(t *testing.T, child *exec.Cmd, lines *bufio.Scanner) (told int) {
	fixture.Check(t, child.Process.Kill())
	for more := true; more; more = lines.Scan() {
		told, _ = strconv.Atoi(lines.Text())
	}
	if _ = child.Wait(); child.ProcessState.Exited() {
		t.Fatal("the reader ended before it was killed")
	}
	return told
}

func TestAHundredKillsLoseNothingAndReopenNothing(t *testing.T) {
	p, dice := newPack(t, 100*stepsInALife/2), rand.New(rand.NewPCG(1, 2))
	before := reading.NewLog(&p.Manifest)
	for round := range 100 {
		child, lines := startReader(t, p, round)
		if round%4 > 0 { // the others can die as they open the pack
			lines.Scan()
		}
		time.Sleep(time.Duration(dice.IntN(3000)) * time.Microsecond)
		told := kill(t, child, lines)

		log, _, err := reading.ParseLog("", readFile(t, logPath(p)), &p.Manifest)
		fixture.Check(t, err)
		if len(log.Confirmed) < told || !bytes.HasPrefix(log.Text, before.Text) {
			t.Fatalf("after kill %d, the log has %d of %d confirmed answers, or has changed", round, len(log.Confirmed), told)
		}
		for _, r := range log.Confirmed[len(before.Confirmed):] {
			if !reflect.DeepEqual(r.Answers, whole(round)) {
				t.Fatalf("kill %d left the answer %v", round, r.Answers)
			}
		}
		before = log
	}
	s := open(t, p)
	defer s.Close()
	if done := confirmed(s); done != len(before.Confirmed) || done < 75 {
		t.Fatalf("%d steps are done, and the log has %d", done, len(before.Confirmed))
	}
	for _, step := range before.Steps[:len(before.Confirmed)] {
		if err := s.Confirm(reading.Step{Step: step}, whole(0)); !errors.Is(err, reading.ErrLocked) {
			t.Fatalf("a second answer for %v gives %v", step, err)
		}
	}
	t.Logf("%d answers were confirmed", len(before.Confirmed))
}

func TestASecondCopyIsTurnedAwayUntilTheFirstIsGone(t *testing.T) {
	p := newPack(t, stepsInALife)
	child, lines := startReader(t, p, 0)
	lines.Scan()
	if _, err := reading.Open(p.Dir, time.Now); !errors.Is(err, reading.ErrInUse) || !strings.Contains(err.Error(), p.Dir) {
		t.Errorf("a second copy gets %v", err)
	}
	kill(t, child, lines)
	fixture.Check(t, open(t, p).Close())
}

// A limit on the size of files cuts a write short and then fails it, just as a full disk does.
func TestAFullDiskLosesNothing(t *testing.T) {
	p, _, two := twoAnswers(t)
	var limit syscall.Rlimit
	fixture.Check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	s := open(t, p)
	defer s.Close()
	step := current(s)

	fixture.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(len(two) + 40), Max: limit.Max}))
	err := s.Confirm(step, whole(33))
	fixture.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	if !errors.Is(err, reading.ErrNotSaved) || !strings.Contains(err.Error(), "free some space") || !strings.Contains(err.Error(), logPath(p)) {
		t.Errorf("the message is %v", err)
	}
	if current(s).Arm != pack.Unaided || !bytes.Equal(readFile(t, logPath(p)), two) {
		t.Error("an answer that was not saved has changed the session or its log")
	}
	fixture.Check(t, s.Confirm(step, whole(33)))
	if log, _, err := reading.ParseLog("", readFile(t, logPath(p)), &p.Manifest); err != nil || len(log.Confirmed) != 3 {
		t.Errorf("the second try leaves %+v and %v", log, err)
	}
}
