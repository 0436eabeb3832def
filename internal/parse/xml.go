package parse

import (
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/decode"
	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

func (b *builder) readXML(text string) error {
	scanner := markup.NewScanner(text)
	root, junk := findRoot(scanner)
	if root.Kind == markup.EOF {
		return errNoRoot
	}
	n := &normalizer{scanner: scanner, feedURL: b.base, repairs: &b.repairs, namespaces: map[string]string{}}
	if err := n.run(root); err != nil {
		return err
	}
	switch _, local := root.Split(); {
	case local == "rdf" && !n.hasChannel, junk && n.entries == 0 && len(n.texts) == 0:
		return errNoRoot // RDF of another kind, or a page with an element named <feed>
	case n.entries == 0 && !n.complete:
		return notAFeed("the document ends before its first entry does")
	case !n.complete:
		b.repairs.add(RepairTruncated, "The document ends early. Its %d whole entries were read.", n.entries)
	}
	if junk {
		b.reportJunk("before")
	}
	if after, more := findRoot(scanner); more || after.Kind != markup.EOF {
		b.reportJunk("after")
	}
	if hasControls(text) {
		b.repairs.add(RepairCharacters, "The document holds control characters, which XML forbids; they were removed.")
	}
	if n.isAtom {
		return b.readAtom(&n.out, n.texts, n.language)
	}
	return b.readRSS(&n.out, n.texts, n.language)
}

// findRoot reads up to the start tag of a feed, and reports whether anything stood before it that may not.
func findRoot(scanner *markup.Scanner) (root markup.Token, junk bool) {
	for {
		t := scanner.Next()
		if t.Kind == markup.EOF || isRoot(t) {
			return t, junk
		}
		junk = junk || t.Kind != markup.Comment && strings.TrimSpace(decode.Clean(t.Raw)) != ""
		if _, local := t.Split(); t.Kind == markup.Start && quotesCode[local] {
			scanner.Inner(t, nil)
		}
	}
}

// quotesCode holds the elements in which a web page may show a feed without being one.
var quotesCode = map[string]bool{"script": true, "textarea": true, "code": true, "xmp": true}

// reportJunk does not quote the text: a server's warning may hold a path or a secret, and repairs are public.
func (b *builder) reportJunk(where string) {
	b.repairs.add(RepairJunk, "Text stands %s the feed, such as a warning from the server; it was skipped.", where)
}

func hasControls(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' && c != '\n' && c != '\t' && c != '\r' {
			return true
		}
	}
	return false
}
