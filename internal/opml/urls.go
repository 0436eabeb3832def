package opml

import (
	"regexp"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
)

// bullet matches what marks an item in a typed list.
var bullet = regexp.MustCompile(`^(?:[-*•]|\d+[.)])\s+`)

// readURLs reads one URL from each line. Blank lines and comments are skipped.
func (l *list) readURLs(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' || strings.HasPrefix(line, "// ") {
			continue
		}
		for _, s := range subscriptionsIn(line[len(bullet.FindString(line)):]) {
			if err := l.add(number, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// subscriptionsIn finds the URLs on a line. Other words are a title, and a "#" among them starts a comment.
func subscriptionsIn(line string) []Subscription {
	var subs []Subscription
	var words []string
	for word := range strings.FieldsSeq(line) {
		if word[0] == '#' {
			break
		}
		if strings.Contains(word, "://") {
			subs = append(subs, Subscription{URL: strings.Trim(word, ",;")})
		} else {
			words = append(words, word)
		}
	}
	switch len(subs) {
	case 0:
		return []Subscription{{URL: strings.Join(words, " ")}}
	case 1:
		subs[0].Title = decode.Line(strings.Trim(strings.Join(words, " "), ` "-–:,;`), maxTitle)
	}
	return subs
}
