package parse

import (
	"cmp"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

const (
	maxNamespace  = 100 // bytes of a namespace's name; all that gofeed knows are shorter
	maxValue      = 2 * links.MaxLength
	maxAttributes = 16
)

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

func escape(s string) string { return escaper.Replace(decode.Clean(s[:min(len(s), maxValue)])) }

// scope notes the namespaces that t declares, and returns its xml:base, or else the inherited one.
func (s *skeleton) scope(t markup.Token, base links.Base) links.Base {
	if !strings.Contains(t.Raw, "xml") {
		return base
	}
	ref := ""
	for name, value := range t.Attrs() {
		if prefix, ok := strings.CutPrefix(name, "xmlns:"); ok && len(value) <= maxNamespace {
			s.namespaces[prefix] = value
		} else if name == "xml:base" {
			ref = value
		}
	}
	if ref == "" {
		return base
	}
	return cmp.Or(base, s.feed).At(ref)
}

// resolved applies xml:base, if there is one. The feed's own URL is applied later, for all formats alike.
func resolved(ref string, base links.Base) string {
	if base.IsZero() {
		return ref
	}
	return cmp.Or(base.Resolve(ref), ref)
}

func (s *skeleton) writeElement(t markup.Token, prefix, local string, base links.Base, text string) {
	endTag := s.writeStart(t, prefix, local, base)
	s.write(escape(text), endTag)
}

// writeStart writes a start tag with the attributes that are read, and returns its end tag.
func (s *skeleton) writeStart(t markup.Token, prefix, local string, base links.Base) string {
	s.write("<")
	name := s.writeName(t, prefix, local)
	written := 0
	for attr, value := range t.Attrs() {
		if attr = attributeNames[attr]; attr == "" || written == maxAttributes {
			continue
		}
		written++
		if attr == "href" || attr == "url" || attr == "src" {
			value = resolved(value, base)
		}
		s.write(" ", attr, `="`, escape(strings.TrimSpace(value)), `"`)
	}
	s.write(">")
	return "</" + name + ">"
}

// writeName writes an element's name and declares its namespace on the spot.
// On the root, gofeed would copy every declaration for every element.
func (s *skeleton) writeName(t markup.Token, prefix, local string) string {
	if prefix == "" {
		s.write(local)
		// RSS borrows Atom's <link> in this way. Any other default namespace is most likely a mistake.
		if own := t.Attr("xmlns"); !s.inAtom && strings.HasSuffix(own, "/Atom") {
			s.write(` xmlns="`, escape(own), `"`)
		}
		return local
	}
	prefix = strings.ToLower(prefix)
	name := prefix + ":" + local
	s.write(name)
	if namespace := s.namespaces[prefix]; namespace != "" && !customary[prefix] {
		s.write(" xmlns:", prefix, `="`, escape(namespace), `"`)
	}
	return name
}

// isPlainPrefix reports whether the XML parser is sure to accept a prefix.
func isPlainPrefix(prefix string) bool {
	return !strings.ContainsFunc(prefix, func(r rune) bool { return r > '~' })
}

func (s *skeleton) write(pieces ...string) {
	for _, piece := range pieces {
		s.out.WriteString(piece)
	}
}
