package parse

import (
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

// shape is what the skeleton does with an element.
type shape int

const (
	ignored   shape = iota // left out, with all that is in it
	container              // copied, with the elements in it
	value                  // copied, with its text
	link                   // a value that xml:base applies to
	lifted                 // its content is kept aside as prose
)

// shapes holds the local names of all elements that are read, in any namespace.
var shapes = byName(map[shape]string{
	container: "group image",
	value: "guid pubdate date published issued created updated modified language author creator " +
		"name email category subject enclosure thumbnail",
	link:   "link url icon logo",
	lifted: "title description subtitle tagline summary content encoded id",
})

// attributeNames maps the attributes that are read to the spelling that gofeed expects.
var attributeNames = map[string]string{
	"href": "href", "url": "url", "src": "src", "rel": "rel", "type": "type", "length": "length",
	"filesize": "length", "width": "width", "height": "height", "medium": "medium",
	"term": "term", "label": "label", "ispermalink": "isPermaLink",
}

// customary prefixes mean their usual vocabulary, however they were declared and even if they were not.
var customary = map[string]bool{"atom": true, "content": true, "dc": true, "dcterms": true, "itunes": true, "media": true}

func byName(lists map[shape]string) map[string]shape {
	index := map[string]shape{}
	for s, names := range lists {
		for name := range strings.FieldsSeq(names) {
			index[name] = s
		}
	}
	return index
}

// shapeOf settles the names that mean different things in different vocabularies.
func shapeOf(tag markup.Token, prefix, local string, inAtom bool) shape {
	switch {
	case local == "content" && (prefix == "media" || tag.Attr("url") != ""):
		return container
	case local == "author" && prefix != "itunes" && prefix != "dc" && (inAtom || prefix != ""):
		return container
	case local == "image" && prefix == "itunes":
		return link
	}
	return shapes[local]
}

// isRoot reports whether t could open a feed.
func isRoot(t markup.Token) bool {
	_, local := t.Split()
	return t.Kind == markup.Start && (local == "rss" || local == "rdf" || local == "feed")
}

// isEntry reports whether t is the start or end tag of an RSS item or an Atom entry.
func isEntry(t markup.Token) bool {
	name := t.Name[strings.IndexByte(t.Name, ':')+1:]
	return strings.EqualFold(name, "item") || strings.EqualFold(name, "entry")
}

// fence returns the test for tags that no field can reach past: the end of its entry or, outside one, the next entry.
func fence(inEntry bool) func(markup.Token) bool {
	nested := 0
	return func(t markup.Token) bool {
		switch {
		case t.Empty || !isEntry(t):
			return false
		case t.Kind == markup.Start:
			nested++
			return !inEntry
		}
		nested--
		return nested < 0
	}
}
