package readers

import (
	"fmt"
	"time"

	"bilat/review/readers/pack"
	"bilat/review/readers/reading"
)

// Status is how far a session has come, by the answers that have been merged.
type Status struct {
	Reader  string     `json:"reader"`
	Session int        `json:"session"`
	Arms    []pack.Arm `json:"arms"`
	// Done and Total count the cases, with those for practice.
	Done          int     `json:"done"`
	Total         int     `json:"total"`
	ActiveSeconds float64 `json:"active_s"`
	// Waits says why the session cannot begin yet, if it cannot. NotBefore is the washout's end, once that is known.
	Waits     string    `json:"waits,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`

	session *Session
	answers *answers
}

// Finished reports whether every answer is in.
func (s Status) Finished() bool { return s.Done == s.Total }

func (s Status) String() string {
	name := fmt.Sprintf("Session %d of %s", s.Session, s.Reader)
	if s.Waits != "" {
		return name + " waits, as " + s.Waits
	}
	return fmt.Sprintf("%s has %d of %d cases read", name, s.Done, s.Total)
}

// Status returns that of every session, in the order of Sessions.
func (s *Study) Status() (all []Status, err error) {
	all = make([]Status, len(s.Sessions))
	for i := range all {
		all[i].session = &s.Sessions[i]
		if all[i].answers, err = s.answers(all[i].session); err != nil {
			return nil, err
		}
	}
	s.tally(all)
	return all, nil
}

// tally sets each status from its session and its answers.
func (s *Study) tally(all []Status) {
	for i := range all {
		session, a := all[i].session, all[i].answers
		all[i] = Status{
			Reader: session.Reader, Session: session.Session, Arms: session.Arms,
			Done: len(a.log.Confirmed) / len(session.Arms), Total: len(session.Cases), session: session, answers: a,
		}
		for _, r := range a.log.Confirmed {
			all[i].ActiveSeconds += r.Seconds
		}
		if session.Session > 1 {
			s.washOut(&all[i], all[i-1])
		}
	}
}

// washOut holds a crossover's second session back.
func (s *Study) washOut(second *Status, first Status) {
	if !first.Finished() {
		second.Waits = "the first session is not finished and merged"
		return
	}
	confirmed := first.answers.log.Confirmed
	start := confirmed[len(confirmed)-1].At
	if start.Before(s.Created) || start.After(first.answers.Merged) { // the reader's clock is wrong
		start = first.answers.Merged
	}
	if second.NotBefore = start.Add(s.Design.Washout()); s.Now().Before(second.NotBefore) {
		second.Waits = "the washout lasts until " + second.NotBefore.Local().Format(reading.TimeLayout)
	}
}
