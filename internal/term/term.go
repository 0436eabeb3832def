// Package term makes outside text safe to print.
package term

import (
	"strings"
	"unicode"
)

// Clean returns text as one line that a terminal shows and does not obey. Line breaks and tabs become
// spaces, other controls and broken UTF-8 become U+FFFD, and marks that reorder a line are dropped.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) && (unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp)):
			return ' '
		case unicode.IsControl(r):
			return unicode.ReplacementChar
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}
