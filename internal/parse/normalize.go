package parse

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

// normalizer rewrites a feed as well-formed XML, because gofeed refuses a whole document for one fault.
// It copies only the elements that Tidings reads, and applies xml:base to their links.
type normalizer struct {
	scanner *markup.Scanner
	feedURL links.Base
	repairs *repairs

	out                bytes.Buffer
	texts              texts
	language           string
	isAtom, hasChannel bool
	complete           bool // the channel or the root was closed
	entries, fields    int

	open       []openElement     // the root first
	rootPrefix string            // the prefix of the format's own elements
	namespaces map[string]string // by prefix
	entryDepth int               // the open entry's index in open, or 0
	entryStart int               // its offset in out
}

type openElement struct {
	name   string // in the input
	endTag string // in the output
	base   links.Base
}

// run gives every version of RSS the root of RSS 2.0, and one channel that holds all the items.
func (n *normalizer) run(root markup.Token) error {
	prefix, local := root.Split()
	n.rootPrefix, n.isAtom, n.language, n.complete = prefix, local == "feed", root.Attr("xml:lang"), root.Empty
	startTag, endTag := "<rss><channel>", "</channel></rss>"
	if n.isAtom {
		startTag, endTag = "<feed>", "</feed>"
	}
	n.write(startTag)
	n.push(root, endTag, n.scope(root, links.Base{}))
	for len(n.open) > 0 {
		switch t := n.scanner.Next(); t.Kind {
		case markup.Start:
			n.start(t)
		case markup.End:
			n.end(t)
		case markup.EOF:
			if n.entryDepth > 0 { // half an entry would be stored, and the whole one later pass for an edit
				n.out.Truncate(n.entryStart)
				n.open, n.entries = n.open[:n.entryDepth], n.entries-1
			}
			n.closeTo(0)
		}
		switch {
		case n.scanner.GaveUp():
			return errUnclosed
		case n.entries > maxEntries:
			return errEntries
		case n.fields > maxFields:
			return errFields
		case n.out.Len() > maxMetadata:
			return errMetadata
		case len(n.open) > maxNesting:
			return errNesting
		}
	}
	return nil
}

func (n *normalizer) start(t markup.Token) {
	prefix, local := t.Split()
	if local == "channel" && !n.isAtom && n.entryDepth == 0 {
		n.rootPrefix, n.hasChannel = prefix, true
		n.push(t, "", n.scope(t, n.open[0].base))
		return
	}
	if prefix == n.rootPrefix {
		prefix = ""
	}
	if prefix == "" && isEntry(t) && (local == "entry") == n.isAtom {
		n.startEntry(t, local)
		return
	}
	if usual := n.vocabularyOf(t, prefix, local); usual != "" {
		n.startExtension(t, usual, local)
		return
	}
	kind := kindOfElement(t, prefix, local, n.isAtom)
	if kind == ignoredElement {
		n.inner(t)
		return
	}
	base := n.scope(t, n.open[len(n.open)-1].base)
	if prefix == "" && local == "link" && !n.isAtom && t.Attr("rel") != "" && t.Attr("href") != "" {
		prefix = "atom"
	}
	n.fields++
	switch kind {
	case containerElement:
		n.push(t, n.writeStart(t, prefix, local, kind, base), base)
		if local == "author" && !t.Empty {
			n.wrapAuthorName()
		}
	case textElement:
		text := textField{raw: strings.TrimSpace(n.inner(t)), kind: kindOfText(t), inXML: true, base: base}
		if text.raw == "" || text.raw == "<![CDATA[]]>" {
			return
		}
		if n.isAtom && local == "title" && text.kind == textOrHTML && !strings.Contains(text.raw, "<") {
			text.kind = plainText // Atom's default
		}
		endTag := n.writeStart(t, prefix, local, kind, base)
		n.write(n.texts.add(text), endTag)
	default:
		value := markup.Chars(n.inner(t))
		if kind == linkElement {
			value = applyBase(value, base)
		}
		endTag := n.writeStart(t, prefix, local, kind, base)
		n.write(escape(value), endTag)
	}
}

func (n *normalizer) startEntry(t markup.Token, local string) {
	if n.entryDepth > 0 {
		n.closeUnclosed(n.entryDepth)
	}
	if t.Empty {
		return
	}
	n.entries++
	n.entryDepth, n.entryStart = len(n.open), n.out.Len()
	n.write("<", local, ">")
	if about := t.Attr("rdf:about"); about != "" { // the id of RSS 1.0; a later <guid> replaces it
		n.write("<guid>", escape(about), "</guid>")
	}
	n.push(t, "</"+local+">", n.scope(t, n.open[len(n.open)-1].base))
}

// wrapAuthorName repairs Atom feeds that put the name straight into <author>, as RSS does.
func (n *normalizer) wrapAuthorName() {
	if next := n.scanner.Next(); next.Kind != markup.Text && next.Kind != markup.CDATA {
		n.scanner.Rewind(next)
	} else if name := strings.TrimSpace(next.Chars()); name != "" {
		n.write("<name>", escape(name), "</name>")
	}
}

func (n *normalizer) inner(t markup.Token) string {
	inner, closed := n.scanner.Inner(t, entryBoundary(n.entryDepth > 0))
	if !closed && n.scanner.Rest() != "" {
		n.reportUnclosed(t.Name)
	}
	return inner
}

func (n *normalizer) push(t markup.Token, endTag string, base links.Base) {
	n.open = append(n.open, openElement{t.Name, endTag, base})
	if t.Empty {
		n.closeTo(len(n.open) - 1)
	}
}

func (n *normalizer) end(t markup.Token) {
	for i, e := range slices.Backward(n.open) {
		if strings.EqualFold(e.name, t.Name) {
			n.closeUnclosed(i + 1)
			n.closeTo(i)
			n.complete = i == 0 || e.endTag == ""
			return
		}
	}
}

func (n *normalizer) closeUnclosed(depth int) {
	if depth < len(n.open) {
		n.reportUnclosed(n.open[depth].name)
		n.closeTo(depth)
	}
}

func (n *normalizer) closeTo(depth int) {
	for _, e := range slices.Backward(n.open[depth:]) {
		n.write(e.endTag)
	}
	if n.open = n.open[:depth]; depth <= n.entryDepth {
		n.entryDepth = 0
	}
}

func (n *normalizer) reportUnclosed(name string) {
	n.repairs.add(RepairMarkup, "The element %q is never closed.", excerpt(name))
}

// scope records the namespaces that t declares, and returns its xml:base, or else the inherited one.
func (n *normalizer) scope(t markup.Token, base links.Base) links.Base {
	if !strings.Contains(t.Raw, "xml") {
		return base
	}
	ref := ""
	for name, value := range t.Attrs() {
		if prefix, ok := strings.CutPrefix(name, "xmlns:"); ok && len(value) <= maxNamespace {
			n.namespaces[prefix] = value
		} else if name == "xml:base" {
			ref = value
		}
	}
	if ref == "" {
		return base
	}
	return cmp.Or(base, n.feedURL).At(ref)
}

// writeStart writes a start tag and returns its end tag. Each element declares its own namespace,
// because gofeed would copy the root's declarations for every element.
func (n *normalizer) writeStart(t markup.Token, prefix, name string, kind elementKind, base links.Base) string {
	if prefix = strings.ToLower(prefix); prefix != "" {
		name = prefix + ":" + name
	}
	n.write("<", name)
	if prefix == "" {
		// RSS borrows Atom's <link> like this. Any other default namespace is most likely a mistake.
		if own := t.Attr("xmlns"); !n.isAtom && strings.HasSuffix(own, "/Atom") {
			n.write(` xmlns="`, escape(own), `"`)
		}
	} else if namespace := n.namespaces[prefix]; namespace != "" && !wellKnownPrefixes[prefix] {
		n.write(" xmlns:", prefix, `="`, escape(namespace), `"`)
	}
	written := 0
	for attr, value := range t.Attrs() {
		// Given the type of a text, gofeed would rewrite its HTML.
		if attr = attributeNames[n.withoutAtomPrefix(attr)]; attr == "" || written == maxAttributes || kind == textElement {
			continue
		}
		if written++; attr == "href" || attr == "url" || attr == "src" {
			value = applyBase(value, base)
		}
		n.write(" ", attr, `="`, escape(strings.TrimSpace(value)), `"`)
	}
	n.write(">")
	return "</" + name + ">"
}

// withoutAtomPrefix repairs an attribute that was put into Atom's namespace, as some XML libraries do.
func (n *normalizer) withoutAtomPrefix(attr string) string {
	if prefix, local, found := strings.Cut(attr, ":"); found && (prefix == "atom" || strings.HasSuffix(n.namespaces[prefix], "/Atom")) {
		return local
	}
	return attr
}

func (n *normalizer) write(pieces ...string) {
	for _, piece := range pieces {
		n.out.WriteString(piece)
	}
}

// applyBase applies xml:base, if there is one. The feed's own URL is applied later, for all formats alike.
func applyBase(ref string, base links.Base) string {
	if base.IsZero() {
		return ref
	}
	return cmp.Or(base.Resolve(ref), ref)
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

func escape(s string) string { return escaper.Replace(decode.Clean(s[:min(len(s), maxValue)])) }
