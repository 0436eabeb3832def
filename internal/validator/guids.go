package validator

import (
	"context"
	"strings"

	"github.com/tidings-fetch/tidings/internal/parse"
)

// So many of the feed's entries are compared with a second answer, and with so many stored ones.
const (
	feedSample   = 200
	storedSample = 50
)

// outline copies what comparing needs of the first entries, and shares no memory with their document.
func outline(items []parse.Item) []parse.Item {
	copies := make([]parse.Item, min(len(items), feedSample))
	for i, it := range items[:len(copies)] {
		copies[i] = parse.Item{GUID: strings.Clone(it.GUID), URL: strings.Clone(it.URL), Title: strings.Clone(it.Title), Published: it.Published}
	}
	return copies
}

// likeness is what an entry is known by without its GUID. The zero value says that it lacks those parts.
type likeness struct {
	url, title string
	published  int64
}

func byLink(it parse.Item) likeness {
	if it.URL == "" {
		return likeness{}
	}
	return likeness{url: it.URL, title: it.Title}
}

func byTitle(it parse.Item) likeness {
	if it.Title == "" || it.Published.IsZero() {
		return likeness{}
	}
	return likeness{title: it.Title, published: it.Published.Unix()}
}

// byAll is for fetches that are hours apart, between which a page may well be posted again under a new date.
func byAll(it parse.Item) likeness {
	l := byLink(it)
	if l.url != "" {
		l.published = it.Published.Unix()
	}
	return l
}

// guidsAgainstStore also reports whether any entry could be compared.
func (in *inspection) guidsAgainstStore(ctx context.Context) (changed []parse.Item, compared bool, err error) {
	if !in.report.Known {
		return nil, false, nil
	}
	entries, err := in.Store.LatestEntries(ctx, in.stored.ID, storedSample)
	earlier := make([]parse.Item, len(entries))
	for i, e := range entries {
		earlier[i] = parse.Item{GUID: e.GUID, URL: e.URL, Title: e.Title, Published: e.PublishedAt}
	}
	changed, compared = changedGUIDs(in.doc.Items, earlier, byAll, byTitle)
	return changed, compared, err
}

// changedGUIDs returns the items that another fetch has under another GUID. Look-alikes are not compared.
func changedGUIDs(items, others []parse.Item, ways ...func(parse.Item) likeness) (changed []parse.Item, compared bool) {
	settled := make([]bool, len(items))
	for _, way := range ways {
		ours, theirs := guidsBy(way, items), guidsBy(way, others)
		for i, it := range items {
			if l := way(it); !settled[i] && len(ours[l]) == 1 && len(theirs[l]) == 1 {
				settled[i], compared = true, true
				if theirs[l][0] != it.GUID {
					changed = append(changed, it)
				}
			}
		}
	}
	return changed, compared
}

func guidsBy(way func(parse.Item) likeness, items []parse.Item) map[likeness][]string {
	guids := map[likeness][]string{}
	for _, it := range items {
		if l := way(it); l != (likeness{}) && it.GUID != "" {
			guids[l] = append(guids[l], it.GUID)
		}
	}
	return guids
}
