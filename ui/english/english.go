// Package english puts Fyne's few words into Bilat's language. Import it for that effect.
//
// Fyne reads the locale as it initialises, and logs errors for the C locale, even in commands that
// open no window. Go initialises unrelated packages in the order of their paths, so this one is first.
package english

import "os"

func init() {
	// These fail only for a malformed name.
	_ = os.Setenv("LC_ALL", "C.UTF-8")
	_ = os.Setenv("LANGUAGE", "en")
}
