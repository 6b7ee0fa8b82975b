package batch

import (
	"fmt"
	"time"
)

// Pace tells how long the rest of a batch will take. Its zero value is ready.
type Pace struct {
	computed int
	spent    time.Duration
}

// Add counts a study that had to be computed.
func (p *Pace) Add(took time.Duration) { p.computed, p.spent = p.computed+1, p.spent+took }

// Left returns words such as ", 3m20s left" for so many studies, or "" if it cannot tell yet.
func (p *Pace) Left(studies int) string {
	if p.computed == 0 {
		return ""
	}
	return fmt.Sprintf(", %v left", (p.spent / time.Duration(p.computed) * time.Duration(studies)).Round(time.Second))
}
