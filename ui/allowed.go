package ui

import "bilat/review/readers/pack"

// allowed is what the window may do and show. Only a reader study takes anything away.
type allowed struct {
	pack.Tools
	opening bool // of other studies, and of their files
	models  bool // running them; without that, their results are frozen
	// hiding is whether the reader decides when the AI and the identity are hidden. In a reader study,
	// its arms decide the first, and there are only aliases.
	hiding bool
}

func everything() allowed {
	return allowed{pack.Tools{Subtraction: true, MIP: true, Curves: true, KineticColours: true}, true, true, true}
}
