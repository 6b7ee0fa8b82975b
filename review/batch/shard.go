package batch

import (
	"errors"
	"fmt"

	"bilat/study"
)

// Shard is a part of a cohort, counted from 1. The zero Shard is the whole.
type Shard struct{ Number, Of int }

// Set and the two methods after it make a Shard usable as a command-line flag.
func (s *Shard) Set(text string) error {
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Number, &s.Of); err != nil || s.Number < 1 || s.Number > s.Of || s.String() != text {
		return errors.New("use i/n, where i runs from 1 to n")
	}
	return nil
}

func (s *Shard) String() string {
	if s.Of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Number, s.Of)
}

// Type returns what the flag's help calls its value.
func (*Shard) Type() string { return "i/n" }

// Take deals the entries out in turn.
func (s *Shard) Take(entries []study.Entry) (own []study.Entry) {
	for i := max(s.Number-1, 0); i < len(entries); i += max(s.Of, 1) {
		own = append(own, entries[i])
	}
	return own
}
