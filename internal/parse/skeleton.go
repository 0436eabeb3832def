package parse

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/links"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

// skeleton is the XML that gofeed is given: the elements that are read and no others, well-formed whatever
// the original was, with xml:base applied, and with a number in place of each title and article.
//
// Articles are most of a feed. Keeping them from the XML parser is what makes a check cheap,
// and it keeps a fault in one of them from costing the whole document.
type skeleton struct {
	out      bytes.Buffer
	lifted   []prose
	language string

	inAtom, hasChannel bool
	complete           bool // the channel or the root was closed
	entries, fields    int

	scanner    *markup.Scanner
	feed       links.Base
	repairs    *repairs
	open       []frame           // the root first
	native     string            // the prefix of the format's own elements
	namespaces map[string]string // by prefix
	entryDepth int               // the open entry's place in open, or 0
	entryStart int               // where it starts in out
}

func newSkeleton(scanner *markup.Scanner, feed links.Base, r *repairs) *skeleton {
	return &skeleton{scanner: scanner, feed: feed, repairs: r, namespaces: map[string]string{}}
}

func (s *skeleton) build(root markup.Token) error {
	s.openRoot(root)
	for len(s.open) > 0 {
		switch t := s.scanner.Next(); t.Kind {
		case markup.Start:
			s.start(t)
		case markup.End:
			s.end(t)
		case markup.EOF:
			s.dropOpenEntry()
			s.closeTo(0)
		}
		switch {
		case s.scanner.GaveUp():
			return errTangled
		case s.entries > maxEntries:
			return errEntries
		case s.fields > maxFields:
			return errFields
		case s.out.Len() > maxSkeleton:
			return errSkeleton
		case len(s.open) > maxNesting:
			return errNesting
		}
	}
	return nil
}

// openRoot gives every version of RSS the root of RSS 2.0, and one channel that holds all the items.
func (s *skeleton) openRoot(root markup.Token) {
	var local string
	s.native, local = root.Split()
	s.inAtom, s.language = local == "feed", root.Attr("xml:lang")
	startTag, endTag := "<rss><channel>", "</channel></rss>"
	if s.inAtom {
		startTag, endTag = "<feed>", "</feed>"
	}
	s.out.WriteString(startTag)
	s.complete = root.Empty
	s.push(root, endTag, s.scope(root, links.Base{}))
}

func (s *skeleton) start(t markup.Token) {
	prefix, local := t.Split()
	if local == "channel" && !s.inAtom && s.entryDepth == 0 {
		s.native, s.hasChannel = prefix, true
		s.push(t, "", s.scope(t, s.open[0].base))
		return
	}
	if prefix == s.native {
		prefix = ""
	}
	if prefix == "" && isEntry(t) && (local == "entry") == s.inAtom {
		s.openEntry(t, local)
		return
	}
	shape := shapeOf(t, prefix, local, s.inAtom)
	if shape == ignored || !isPlainPrefix(prefix) {
		s.inner(t)
		return
	}
	base := s.scope(t, s.open[len(s.open)-1].base)
	if prefix == "" && local == "link" && !s.inAtom && t.Attr("rel") != "" && t.Attr("href") != "" {
		prefix = "atom"
	}
	s.fields++
	switch shape {
	case container:
		s.openContainer(t, prefix, local, base)
	case lifted:
		s.lift(t, prefix, local, base)
	default:
		text := markup.Chars(s.inner(t))
		if shape == link {
			text = resolved(text, base)
		}
		s.writeElement(t, prefix, local, base, text)
	}
}

func (s *skeleton) openEntry(t markup.Token, local string) {
	if s.entryDepth > 0 {
		s.closeUnclosed(s.entryDepth)
	}
	if t.Empty {
		return
	}
	base := s.scope(t, s.open[len(s.open)-1].base)
	s.entries++
	s.entryDepth, s.entryStart = len(s.open), s.out.Len()
	s.write("<", local, ">")
	if about := t.Attr("rdf:about"); about != "" { // the id of RSS 1.0; a later <guid> replaces it
		s.write("<guid>", escape(about), "</guid>")
	}
	s.push(t, "</"+local+">", base)
}

func (s *skeleton) openContainer(t markup.Token, prefix, local string, base links.Base) {
	s.push(t, s.writeStart(t, prefix, local, base), base)
	if local != "author" || t.Empty {
		return
	}
	// Some Atom feeds put the name straight into <author>, as RSS does.
	if next := s.scanner.Next(); next.Kind != markup.Text && next.Kind != markup.CDATA {
		s.scanner.Rewind(next)
	} else if who := strings.TrimSpace(next.Chars()); who != "" {
		s.write("<name>", escape(who), "</name>")
	}
}

// lift keeps an element's content aside, and writes its number for take.
func (s *skeleton) lift(t markup.Token, prefix, local string, base links.Base) {
	p := prose{raw: strings.TrimSpace(s.inner(t)), kind: kindOf(t), inXML: true, base: base}
	if p.raw == "" || p.raw == "<![CDATA[]]>" {
		return
	}
	if s.inAtom && local == "title" && p.kind == textOrHTML && !strings.Contains(p.raw, "<") {
		p.kind = plainText // Atom's default
	}
	s.write("<")
	name := s.writeName(t, prefix, local)
	s.write(">", strconv.Itoa(len(s.lifted)), "</", name, ">")
	s.lifted = append(s.lifted, p)
}

// take returns the prose that a field of the skeleton stands for. Each is handed out once.
func (s *skeleton) take(number string) (p prose) {
	if i, err := strconv.Atoi(number); err == nil && 0 <= i && i < len(s.lifted) {
		p, s.lifted[i] = s.lifted[i], prose{}
	}
	return p
}
