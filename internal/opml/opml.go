// Package opml reads and writes lists of subscriptions.
package opml

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/tidings-fetch/tidings/internal/feedurl"
)

type Subscription struct{ URL, Title, Folder string }

type Line struct {
	Subscription
	Line int
	Err  error
}

func Read(data []byte) (lines []Line, err error) {
	for i, text := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		u, err := feedurl.Normalize(text)
		lines = append(lines, Line{Subscription{URL: u}, i + 1, err})
	}
	return lines, nil
}

func Write(w io.Writer, title string, subs []Subscription) error {
	var b strings.Builder
	for _, s := range subs {
		fmt.Fprintf(&b, "<outline text=\"%s\" xmlUrl=\"%s\"/>\n", html.EscapeString(s.Title), html.EscapeString(s.URL))
	}
	_, err := fmt.Fprintf(w, "<opml version=\"2.0\"><head><title>%s</title></head><body>\n%s</body></opml>\n", html.EscapeString(title), &b)
	return err
}
