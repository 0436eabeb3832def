package decode

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Clean returns s as valid UTF-8 with no control characters but tab and line feed.
// A clean s is returned as it is.
func Clean(s string) string {
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, n := utf8.DecodeRuneInString(s[i:])
		if cleanRune(r) != r || n == 1 {
			return s[:i] + strings.Map(cleanRune, strings.ReplaceAll(s[i:], "\r\n", "\n"))
		}
		i += n
	}
	return s
}

func cleanRune(r rune) rune {
	switch {
	case r == '\t' || r == '\n':
		return r
	case r == '\r' || r == '\v' || r == '\f':
		return '\n'
	case 0x80 <= r && r <= 0x9F: // Windows punctuation that was once taken for Latin-1
		if r = charmap.Windows1252.DecodeByte(byte(r)); r <= 0x9F || r == utf8.RuneError {
			return -1
		}
	case r < ' ' || r == 0x7F || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF:
		return -1
	}
	return r
}

// Line returns s cleaned, on one line with single spaces, and cut with an ellipsis to at most limit characters.
// The result shares no memory with s, which may be part of a large document.
func Line(s string, limit int) string {
	var b strings.Builder
	b.Grow(min(len(s), limit+limit/8))
	count, gap := 0, false
	for _, r := range s {
		if r < ' ' || r > '~' {
			r = cleanRune(r)
		}
		switch {
		case r < 0:
			continue
		case unicode.IsSpace(r):
			gap = count > 0
			continue
		case gap:
			b.WriteByte(' ')
			count, gap = count+1, false
		}
		b.WriteRune(r)
		if count++; count > limit {
			return shorten(b.String(), count-limit+1)
		}
	}
	return b.String()
}

// shorten replaces at least the last n characters of s by an ellipsis, at the end of a word if one is near.
func shorten(s string, n int) string {
	for range n {
		_, size := utf8.DecodeLastRuneInString(s)
		s = s[:len(s)-size]
	}
	if i := strings.LastIndexByte(s, ' '); i > 0 && len(s)-i < 30 {
		s = s[:i]
	}
	return s + "…"
}
