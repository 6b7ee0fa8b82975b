// Package odelia knows the names, tables and masks of the ODELIA breast MRI data set and challenge.
package odelia

import (
	"fmt"
	"regexp"
	"strconv"
)

var phaseName = regexp.MustCompile(`(?i)^(?:pre|post_0*([1-9]\d{0,3}))$`)

// PhaseNumber returns the phase that a file holds by its stem: 0 for Pre, and N for Post_N.
func PhaseNumber(stem string) (int, bool) {
	match := phaseName.FindStringSubmatch(stem)
	if match == nil {
		return 0, false
	}
	number, _ := strconv.Atoi(match[1]) // 0 for Pre
	return number, true
}

func fileName(number int) string {
	if number == 0 {
		return "Pre.nii.gz"
	}
	return fmt.Sprintf("Post_%d.nii.gz", number)
}
