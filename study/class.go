package study

// Class is what a breast holds. Its values are ODELIA's labels.
type Class uint8

// The classes, from best to worst.
const (
	Normal Class = iota
	Benign
	Malignant
)

func (c Class) String() string { return [...]string{"no lesion", "benign", "malignant"}[c] }
