// Package parse turns the bytes of feeds into clean entries, and reads what pages and images say about themselves.
package parse

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/microcosm-cc/bluemonday"
	"github.com/mmcdole/gofeed"
	"github.com/zeebo/xxh3"
)

var (
	ErrNotAFeed = errors.New("not a feed")
	ErrLimit    = errors.New("past a limit")
)

type Source struct {
	Body        []byte
	ContentType string
	URL         *url.URL
}

type Document struct {
	Format, Title, SiteURL, Description, Language, IconURL, SelfURL string
	Hubs                                                            []string
	Items                                                           []Item
	Repairs                                                         []Repair
}

type RepairKind string

type Repair struct {
	Kind   RepairKind
	Detail string
}

type Item struct {
	GUID, URL, Title   string
	Published, Updated time.Time
	Fingerprint        uint64
	raw                *gofeed.Item
}

type Content struct {
	Author, Summary, HTML, ImageURL, Text string
	Categories                            []string
	Enclosures                            []Enclosure
}

type Enclosure struct {
	URL    string `json:"url"`
	Type   string `json:"type"`
	Length int64  `json:"length"`
}

type PageInfo struct {
	ImageURL string
	Feeds    []string
}

func Feed(src Source) (*Document, error) {
	f, err := gofeed.NewParser().Parse(bytes.NewReader(src.Body))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotAFeed, err)
	}
	doc := &Document{Format: f.FeedType, Title: f.Title, SiteURL: f.Link, SelfURL: f.FeedLink}
	for _, it := range f.Items {
		item := Item{GUID: it.GUID, URL: it.Link, Title: it.Title, raw: it,
			Fingerprint: xxh3.HashString(it.Link + it.Title + it.Published + it.Updated + it.Description + it.Content)}
		if it.PublishedParsed != nil {
			item.Published = it.PublishedParsed.UTC()
		}
		doc.Items = append(doc.Items, item)
	}
	return doc, nil
}

func (it Item) Content() Content {
	body := it.raw.Description + it.raw.Content
	text := bluemonday.StrictPolicy().Sanitize(body)
	return Content{HTML: bluemonday.UGCPolicy().Sanitize(body), Text: text, Summary: text}
}

func Digest(body []byte) uint64 { return xxh3.Hash(body) }

func Page(src Source) (info PageInfo) {
	if doc, err := goquery.NewDocumentFromReader(bytes.NewReader(src.Body)); err == nil {
		info.ImageURL = doc.Find(`meta[property="og:image"]`).AttrOr("content", "")
	}
	return info
}

func IsHTML(src Source) bool { return strings.HasPrefix(http.DetectContentType(src.Body), "text/html") }

func ImageType(body []byte) (mediaType string, ok bool) {
	mediaType = http.DetectContentType(body)
	return mediaType, strings.HasPrefix(mediaType, "image/")
}
