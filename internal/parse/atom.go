package parse

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed/atom"

	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

func (b *builder) readAtom(xml io.Reader, t texts, language string) error {
	feed, err := new(atom.Parser).Parse(xml)
	if err != nil {
		return notAFeed(err.Error())
	}
	x := extensions(feed.Extensions)
	b.setHead(head{
		format:      "atom",
		language:    language,
		title:       t.first(feed.Title),
		description: t.first(feed.Subtitle),
		site:        pageLinks(feed.Links),
		icon:        []string{feed.Icon, feed.Logo},
		self:        hrefs(feed.Links, "self"),
		hubs:        hrefs(feed.Links, "hub"),
		authors:     atomAuthors(feed.Authors, x),
		image:       append(x.artwork(), feed.Logo),
		older:       slices.Concat(hrefs(feed.Links, "next"), hrefs(feed.Links, "prev-archive")),
		categories:  append(x.categories(), labels(feed.Categories)...),
		extensions:  x,
	})
	b.doc.Items = make([]Item, 0, len(feed.Entries))
	for i, item := range feed.Entries {
		b.add(atomEntry(item, t))
		feed.Entries[i] = nil // so that a large feed is not held twice
	}
	b.finish(x)
	return nil
}

func atomEntry(item *atom.Entry, t texts) entry {
	x := extensions(item.Extensions)
	e := entry{
		guid:       markup.Chars(t.first(item.ID).raw),
		guidIsLink: true,
		title:      t.first(item.Title, x.first("dc:title", "media:title")),
		links:      pageLinks(item.Links),
		published:  append([]string{item.Published}, x.published()...),
		updated:    append([]string{item.Updated}, x.updated()...),
		duration:   x.mediaDuration(),
		extensions: x,
		body: body{
			summary:    t.first(item.Summary, x.summary()),
			content:    t.first(x.first("content:encoded")),
			notes:      t.first(x.first("itunes:summary")),
			authors:    atomAuthors(item.Authors, x),
			categories: append(x.values("dc:subject"), labels(item.Categories)...),
			media:      x.media(),
		},
	}
	if item.Content != nil {
		e.content = t.first(item.Content.Value)
	}
	if item.Source != nil && cmp.Or(e.authors...) == "" && len(item.Source.Authors) > 0 {
		e.sourceAuthors = atomAuthors(item.Source.Authors, nil)
	}
	for _, l := range item.Links {
		if hasRel(l.Rel, "enclosure") {
			e.media = append(e.media, mediaFile{role: enclosure, url: l.Href, mediaType: l.Type, length: l.Length})
		}
		if hasRel(l.Rel, "replies") && strings.Contains(l.Type, "html") {
			e.comments = append(e.comments, l.Href)
		}
	}
	return e
}

func labels(categories []*atom.Category) (list []string) {
	for _, c := range categories {
		list = append(list, cmp.Or(c.Label, c.Term))
	}
	return list
}

// pageLinks returns the alternate links, those to web pages first.
func pageLinks(all []*atom.Link) []string {
	var pages, others []string
	for _, l := range all {
		switch {
		case !hasRel(l.Rel, "alternate"):
		case l.Type == "" || strings.Contains(l.Type, "html"):
			pages = append(pages, l.Href)
		default:
			others = append(others, l.Href)
		}
	}
	return append(pages, others...)
}

func hrefs(all []*atom.Link, rel string) []string {
	var list []string
	for _, l := range all {
		if hasRel(l.Rel, rel) {
			list = append(list, l.Href)
		}
	}
	return list
}

// hasRel reports whether a rel attribute names the relation, in its short or its long form.
func hasRel(attr, rel string) bool {
	attr = strings.TrimPrefix(strings.ToLower(attr), "http://www.iana.org/assignments/relation/")
	return attr == rel || slices.Contains(strings.Fields(attr), rel)
}

func atomAuthors(people []*atom.Person, x extensions) []string {
	if len(people) == 0 {
		return x.authors("")
	}
	names := make([]string, len(people))
	for i, p := range people {
		names[i] = cmp.Or(p.Name, p.Email)
	}
	return names
}
