package cohort

import (
	"fmt"
	"slices"
	"strings"

	"bilat/internal/boolean"
)

// Problem is a row of a table that was not taken as it stands. It is for the user to see, and no export
// has it, as it quotes cells and paths that can name a patient.
type Problem struct {
	Text string
	// Grave says that leaving the row out could bias the figures, so that the user must agree to it.
	Grave bool
}

// AnyGrave reports whether the user must agree to going on.
func AnyGrave(problems []Problem) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return p.Grave })
}

// Summarise lists problems, but only the first few of many.
func Summarise(problems []Problem) (lines []string) {
	const listed = 12
	problems = slices.SortedStableFunc(slices.Values(problems), func(a, b Problem) int { return boolean.Int(b.Grave) - boolean.Int(a.Grave) })
	for _, p := range problems[:min(len(problems), listed)] {
		lines = append(lines, p.Text)
	}
	if len(problems) > listed {
		lines = append(lines, fmt.Sprintf("There are %d more.", len(problems)-listed))
	}
	return lines
}

// firstOf quotes a few, for an error.
func firstOf(problems []Problem) string {
	return strings.Join(Summarise(problems[:min(len(problems), 2)]), " ")
}
