package parse

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed/rss"

	"github.com/tidings-fetch/tidings/internal/parse/markup"
)

func (b *builder) readRSS(xml io.Reader, t texts, language string) error {
	feed, err := new(rss.Parser).Parse(xml)
	if err != nil {
		return notAFeed(err.Error())
	}
	b.setHead(rssHead(feed, t, language))
	b.doc.Items = make([]Item, 0, len(feed.Items))
	for i, item := range feed.Items {
		b.add(rssEntry(item, t))
		feed.Items[i] = nil // so that a large feed is not held twice
	}
	b.finish(extensions(feed.Extensions))
	return nil
}

func rssHead(feed *rss.Feed, t texts, language string) head {
	x := extensions(feed.Extensions)
	h := head{
		format:      "rss",
		language:    cmp.Or(feed.Language, x.first("dc:language"), language),
		title:       t.first(feed.Title, x.first("dc:title")),
		description: t.first(feed.Description, x.first("dc:description", "itunes:summary", "itunes:subtitle")),
		site:        slices.Concat(feed.Links, x.hrefs("alternate")),
		icon:        x.values("webfeeds:icon", "atom:icon"),
		self:        x.hrefs("self"),
		hubs:        x.hrefs("hub"),
		authors:     x.authors(""),
		image:       x.artwork(),
		older:       slices.Concat(x.hrefs("next"), x.hrefs("prev-archive")),
		categories:  x.categories(),
		extensions:  x,
	}
	if feed.Image != nil {
		h.icon, h.image = append(h.icon, feed.Image.URL), append(h.image, feed.Image.URL)
	}
	h.icon = append(h.icon, x.artwork()...)
	for _, c := range feed.Categories {
		h.categories = append(h.categories, c.Value)
	}
	return h
}

func rssEntry(item *rss.Item, t texts) entry {
	x := extensions(item.Extensions)
	e := entry{
		title:      t.first(item.Title, x.first("dc:title", "atom:title", "itunes:title", "media:title")),
		links:      slices.Concat(item.Links, x.hrefs("alternate")),
		published:  append([]string{item.PubDate, item.Custom["published"], item.Custom["date"]}, x.published()...),
		updated:    append(x.updated(), item.Custom["updated"], item.Custom["modified"]),
		comments:   append([]string{item.Comments}, x.replies()...),
		duration:   x.mediaDuration(),
		extensions: x,
		body: body{
			summary:    t.first(item.Description, item.Custom["summary"], x.summary()),
			content:    t.first(item.Content, x.first("atom:content"), item.Custom["content"], item.Custom["encoded"]),
			notes:      t.first(x.first("itunes:summary")),
			authors:    x.authors(item.Author),
			categories: x.values("dc:subject"),
			media:      x.media(),
		},
	}
	if item.GUID != nil {
		e.guid, e.guidIsLink = item.GUID.Value, !strings.EqualFold(item.GUID.IsPermalink, "false")
	} else {
		e.guid = markup.Chars(t.first(x.first("atom:id"), item.Custom["id"]).raw)
	}
	for _, c := range item.Categories {
		e.categories = append(e.categories, c.Value)
	}
	for _, enc := range item.Enclosures {
		e.media = append(e.media, mediaFile{role: enclosure, url: enc.URL, mediaType: enc.Type, length: enc.Length})
	}
	return e
}
