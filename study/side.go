package study

import (
	"fmt"
	"strings"

	"bilat/volume"
)

// Side is the patient's left or right. Its values are the labels of a breast mask.
type Side uint8

// The sides. The zero Side is neither.
const (
	Left Side = 1 + iota
	Right
)

// Sides returns both sides, in the order of a model's inputs and outputs.
func Sides() [2]Side { return [2]Side{Left, Right} }

// Facing returns both sides as they stand in the images, from the left of the screen.
func Facing() [2]Side { return [2]Side{Right, Left} }

// SideOf returns the side of the midline on which a point lies.
func SideOf(p, midline volume.Point) Side {
	if p.L > midline.L {
		return Left
	}
	return Right
}

// Other returns the opposite side.
func (s Side) Other() Side { return Left + Right - s }

// Outward returns the sign of the L coordinate that leads away from the midline.
func (s Side) Outward() float64 {
	if s == Left {
		return 1
	}
	return -1
}

func (s Side) String() string { return [...]string{"neither", "left", "right"}[s] }

// Title returns the side as a heading.
func (s Side) Title() string { return [...]string{"Neither", "Left", "Right"}[s] }

// MarshalText writes the side as a word.
func (s Side) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText writes, in any letter case.
func (s *Side) UnmarshalText(text []byte) error {
	for side := range Right + 1 {
		if strings.EqualFold(string(text), side.String()) {
			*s = side
			return nil
		}
	}
	return fmt.Errorf("the side is %q, and must be left or right", text)
}

// Pair holds one value for each breast.
type Pair[T any] struct {
	Left  T `json:"left"`
	Right T `json:"right"`
}

// On returns the value for a side, which must be Left or Right.
func (p *Pair[T]) On(side Side) *T { return [...]*T{&p.Left, &p.Right}[side-Left] }
