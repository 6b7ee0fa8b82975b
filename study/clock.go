package study

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Clock writes a time in seconds as minutes and seconds, such as 2:02 or -22:51.
func Clock(seconds float64) string {
	whole, sign := int(math.Round(seconds)), ""
	if whole < 0 {
		whole, sign = -whole, "-"
	}
	return fmt.Sprintf("%s%d:%02d", sign, whole/60, whole%60)
}

var clockText = regexp.MustCompile(`^(-?)(?:(\d{1,4}):([0-5]\d)|(\d{1,6}))$`)

// ParseClock reads what Clock writes, or whole seconds. It takes no decimals, as 1.30 could mean either.
func ParseClock(text string) (seconds float64, err error) {
	match := clockText.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, fmt.Errorf("is %q, and must be like 2:05, or whole seconds", text)
	}
	for i, unit := range []float64{60, 1, 1} {
		count, _ := strconv.Atoi(match[2+i]) // 0 for a part that is not there
		seconds += unit * float64(count)
	}
	if match[1] == "-" {
		seconds = -seconds
	}
	return seconds, nil
}
