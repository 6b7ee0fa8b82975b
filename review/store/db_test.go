package store_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"bilat/internal/fixture"
	"bilat/review/store"
)

func TestAKillDuringASaveLosesNothingThatWasSaved(t *testing.T) {
	const variable = "BILAT_TEST_SAVE_INTO"
	note := func(key string) string { return strings.Repeat(key+" ", 20_000) } // of many pages
	if path := os.Getenv(variable); path != "" {
		db, err := store.OpenDB(path)
		fixture.Check(t, err)
		for i := range 10_000 {
			key := strconv.Itoa(os.Getpid()) + "-" + strconv.Itoa(i)
			fixture.Check(t, db.Put(store.Tags, key, note(key)))
			fmt.Println(key)
		}
	}
	path := filepath.Join(t.TempDir(), "bilat.db")
	var saved []string
	for round := range 8 {
		saver := exec.Command(os.Args[0], "-test.run", t.Name())
		saver.Env = append(os.Environ(), variable+"="+path)
		out, err := saver.StdoutPipe()
		fixture.Check(t, err)
		fixture.Check(t, saver.Start())
		for lines := bufio.NewScanner(out); lines.Scan(); {
			saved = append(saved, lines.Text())
			time.AfterFunc(time.Duration(round)*700*time.Microsecond, func() { _ = saver.Process.Kill() })
		}
		_ = saver.Wait()
	}
	db, err := store.OpenDB(path)
	fixture.Check(t, err)
	defer db.Close()
	for _, key := range saved {
		var got string
		if _, err := db.Get(store.Tags, key, &got); err != nil || got != note(key) {
			t.Fatalf("%q is lost: %v", key, err)
		}
	}
	if len(saved) < 8 {
		t.Errorf("only %q were saved", saved)
	}
}
