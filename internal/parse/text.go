package parse

import (
	"cmp"
	"encoding/base64"
	"html"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
	"github.com/tidings-fetch/tidings/internal/parse/sanitize"
)

// textField is a title, a summary, an article or an Atom id, as written.
type textField struct {
	raw   string
	kind  textKind
	inXML bool       // raw is an element's content, with entities and CDATA still in place
	base  links.Base // from xml:base, or zero
}

type textKind string

const (
	plainText   textKind = "text"
	escapedHTML textKind = "html"
	inlineXHTML textKind = "xhtml"
	base64HTML  textKind = "base64"
	textOrHTML  textKind = "either" // RSS never says which
)

// kindOfText reads the type and mode attributes of Atom 1.0, Atom 0.3 and Media RSS.
func kindOfText(tag markup.Token) textKind {
	mediaType, mode := strings.ToLower(tag.Attr("type")), strings.ToLower(tag.Attr("mode"))
	switch {
	case mode == "base64" || mediaType == "application/octet-stream":
		return base64HTML
	case strings.Contains(mediaType, "xhtml") && mode != "escaped":
		return inlineXHTML
	case strings.Contains(mediaType, "html"):
		return escapedHTML
	case mediaType == "text" || mediaType == "text/plain" || mediaType == "plain":
		return plainText
	}
	return textOrHTML
}

// texts holds a document's text fields, and gofeed gets only the index of each. They are most of a document's
// bytes, and must stay as they are, since entry ids are derived from them.
type texts []textField

func (t *texts) add(f textField) (index string) {
	*t = append(*t, f)
	return strconv.Itoa(len(*t) - 1)
}

// first returns the field for the first of gofeed's values that is not empty.
func (t texts) first(values ...string) textField {
	i, err := strconv.ParseUint(cmp.Or(values...), 10, 0)
	if err != nil || i >= uint64(len(t)) { // the element held other elements
		return textField{}
	}
	return t[i]
}

// decoded returns the characters of f, and whether they are HTML.
func (f textField) decoded() (s string, isHTML bool) {
	if s = strings.TrimSpace(f.raw[:min(len(f.raw), maxText)]); f.kind == inlineXHTML && hasTags(s) && !strings.HasPrefix(s, "<![CDATA[") {
		return fromXHTML(s), true
	}
	if f.inXML {
		s = markup.Chars(s)
	}
	switch f.kind {
	case plainText:
		return s, false
	case textOrHTML:
		if !hasTags(s) {
			return markup.Unescape(s), false // "AT&amp;amp;T" was escaped once as HTML and once as XML
		}
	case base64HTML:
		data, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), ""))
		if s = string(data); !strings.HasPrefix(http.DetectContentType(data), "text/") {
			return "", false
		}
	}
	return s, true
}

// text returns f as one line of plain text.
func (f textField) text(limit int) string {
	s, isHTML := f.decoded()
	if isHTML && strings.ContainsAny(s, "<&") {
		return sanitize.Line(s, limit)
	}
	return decode.Line(s, limit)
}

// source returns f as an article of the page at a URL, yet to be sanitised.
func (f textField) source(feed links.Base, page string) sanitize.Source {
	s, isHTML := f.decoded()
	if s == "" {
		return sanitize.Source{}
	}
	// Articles are written for their own page, so that is what their references mean unless xml:base says otherwise.
	source := sanitize.Source{HTML: s, Base: cmp.Or(f.base, feed.At(page)), Page: page}
	if f.kind == textOrHTML {
		source.Format = sanitize.Undeclared
	}
	if !isHTML {
		source.HTML = html.EscapeString(strings.TrimSpace(decode.Clean(s[:min(len(s), sanitize.MaxHTML)])))
		if f.kind == plainText || strings.Contains(source.HTML, "\n\n") { // so its other breaks are meant too
			source.Format = sanitize.EscapedText
		}
	}
	return source
}

// hasTags tells "<b>bold</b>" from "Vec<T>" and "the <blink> tag": HTML closes an element that it knows,
// or has attributes, or breaks a line.
func hasTags(s string) bool {
	scanner := markup.NewScanner(s)
	for t := scanner.Next(); t.Kind != markup.EOF; t = scanner.Next() {
		if t.Kind != markup.Start && t.Kind != markup.End {
			continue
		}
		_, local := t.Split()
		tag := atom.Lookup([]byte(local))
		breaks := tag == atom.Br || tag == atom.P && (t.Offset == 0 || !strings.HasPrefix(scanner.Rest(), " "))
		if breaks || tag != 0 && (t.Kind == markup.End || t.Empty || strings.Contains(t.Raw, "=")) {
			return true
		}
	}
	return false
}

// fromXHTML rewrites inline XHTML as HTML, without namespace prefixes and the <div> that Atom wraps around it.
func fromXHTML(inner string) string {
	scanner := markup.NewScanner(inner)
	first := scanner.Next()
	if _, local := first.Split(); first.Kind == markup.Start && local == "div" {
		if wrapped, _ := scanner.Inner(first, nil); scanner.Rest() == "" {
			inner = wrapped
		}
	}
	var b strings.Builder
	b.Grow(len(inner))
	scanner = markup.NewScanner(inner)
	for t := scanner.Next(); t.Kind != markup.EOF; t = scanner.Next() {
		switch prefix, _ := t.Split(); {
		case t.Kind == markup.CDATA:
			b.WriteString(html.EscapeString(t.Chars()))
		case prefix != "":
			b.WriteString(strings.Replace(t.Raw, prefix+":", "", 1))
		default:
			b.WriteString(t.Raw)
		}
	}
	return b.String()
}
