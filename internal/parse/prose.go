package parse

import (
	"encoding/base64"
	"html"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
	"github.com/tidings-fetch/tidings/internal/parse/sanitize"
)

// prose is a title, a summary or an article, as written.
type prose struct {
	raw   string
	kind  proseKind
	inXML bool       // raw is an element's content, with entities and CDATA still in place
	base  links.Base // from xml:base, or zero
}

type proseKind string

const (
	plainText   proseKind = "text"
	escapedHTML proseKind = "html"
	inlineXHTML proseKind = "xhtml"
	base64HTML  proseKind = "base64"
	textOrHTML  proseKind = "either" // RSS never says which
)

// kindOf reads the type and mode attributes of Atom 1.0, Atom 0.3 and Media RSS.
func kindOf(tag markup.Token) proseKind {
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

// decoded returns the characters of p, and whether they are HTML.
func (p prose) decoded() (s string, isHTML bool) {
	if s = strings.TrimSpace(p.raw[:min(len(p.raw), maxProse)]); p.kind == inlineXHTML && hasTags(s) && !strings.HasPrefix(s, "<![CDATA[") {
		return fromXHTML(s), true
	}
	if p.inXML {
		s = markup.Chars(s)
	}
	switch p.kind {
	case plainText:
		return s, false
	case textOrHTML:
		if !hasTags(s) {
			return markup.Unescape(s), false // "AT&amp;amp;T" was escaped once as HTML and once as XML
		}
	case base64HTML:
		data, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), ""))
		s = string(data)
	}
	return s, true
}

// text returns p as one line of plain text.
func (p prose) text(limit int) string {
	s, isHTML := p.decoded()
	if isHTML && strings.ContainsAny(s, "<&") {
		return sanitize.Outline(s, links.Base{}, limit).Text
	}
	return decode.Line(s, limit)
}

// html returns p as HTML that is yet to be sanitised.
func (p prose) html() string {
	s, isHTML := p.decoded()
	if isHTML {
		return s
	}
	s = html.EscapeString(strings.TrimSpace(decode.Clean(s[:min(len(s), sanitize.MaxHTML)])))
	if p.kind == plainText || strings.Contains(s, "\n\n") { // a single break in RSS is mostly a wrapped line
		return strings.ReplaceAll(s, "\n", "<br>")
	}
	return s
}

// or returns p, or other if p is empty.
func (p prose) or(other prose) prose {
	if p.raw == "" {
		return other
	}
	return p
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
