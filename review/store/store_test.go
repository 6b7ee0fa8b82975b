package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bilat/internal/fixture"
	"bilat/review/store"
)

func TestRecentStudiesAreRememberedOnce(t *testing.T) {
	home := store.Home(filepath.Join(t.TempDir(), "new"))
	for _, path := range []string{"a", "b", "a"} {
		fixture.Check(t, home.Update(func(s *store.Settings) { s.Remember(path) }))
	}
	if s, err := home.Settings(); err != nil || !slices.Equal(s.Recent, []string{"a", "b"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestSettingsThatCannotBeReadAreLeftUnharmed(t *testing.T) {
	for _, content := range []string{`{"format": 2, "recent": 5}`, `{"format": 1, "rec`} {
		path := filepath.Join(t.TempDir(), "settings.json")
		fixture.Check(t, os.WriteFile(path, []byte(content), 0o666))
		err := store.Home(filepath.Dir(path)).Update(func(*store.Settings) {})
		if after, _ := os.ReadFile(path); err == nil || string(after) != content {
			t.Errorf("%s became %s, with the error %v", content, after, err)
		}
	}
}
