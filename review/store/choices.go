package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bilat/internal/atomicfile"
	"bilat/study"
)

// A choice is kept under a hash of the study's series, so that it lapses when those change.
func (h Home) choicePath(v *study.Survey) string {
	return filepath.Join(string(h), "choices", fmt.Sprintf("%x.json", sha256.Sum256([]byte(v.Fingerprint))))
}

// Choice returns what the user has chosen for a study, or nil.
func (h Home) Choice(v *study.Survey) (*study.Choice, error) {
	choice, err := ReadChoice(h.choicePath(v))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return choice, err
}

// ReadChoice reads a manifest.
func ReadChoice(path string) (*study.Choice, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	choice, err := study.ParseChoice(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return choice, nil
}

// Choose remembers a choice for a study, or forgets it for nil.
func (h Home) Choose(v *study.Survey, choice *study.Choice) error {
	if choice == nil {
		return os.RemoveAll(h.choicePath(v))
	}
	raw, err := json.MarshalIndent(choice, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(h.choicePath(v), append(raw, '\n'))
}
