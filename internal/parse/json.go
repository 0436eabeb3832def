package parse

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	jsonfeed "github.com/mmcdole/gofeed/json"
)

// These are gofeed's types without their methods, which give up at the first field of a wrong type.
type (
	plainFeed jsonfeed.Feed
	plainItem jsonfeed.Item
)

type jsonFeed struct {
	plainFeed
	Hubs  []struct{ Type, URL string } `json:"hubs"`
	Items []*jsonItem                  `json:"items"`
}

type jsonItem struct {
	plainItem
	ID          scalar `json:"id"`
	Title       scalar `json:"title"`
	Published   scalar `json:"date_published"`
	Modified    scalar `json:"date_modified"`
	Attachments []struct {
		URL  string `json:"url"`
		Type string `json:"mime_type"`
		Size scalar `json:"size_in_bytes"`
	} `json:"attachments"`
}

// scalar is a string, or the text of a value that should have been one.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

// jsonMark is part of the version of every JSON Feed.
const jsonMark = "jsonfeed.org"

var jsonStart = regexp.MustCompile(`\{\s*"`)

func (b *builder) readJSONAfterJunk(text string) error {
	if !strings.Contains(text, jsonMark) {
		return errNoRoot
	}
	at := jsonStart.FindStringIndex(text)
	if at == nil {
		return errNoRoot
	}
	if junk := text[:at[0]]; strings.Contains(junk, "<html") && !strings.Contains(junk, "</html") {
		return errNoRoot // a page that shows an example
	}
	b.noteJunk("before")
	return b.readJSON(text[at[0]:])
}

func (b *builder) readJSON(text string) error {
	data, rest, err := tidyJSON(text)
	if err != nil {
		return err
	}
	var feed jsonFeed
	err = json.Unmarshal(data, &feed)
	wrongType, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	if err != nil && !mistyped {
		if strings.Contains(text, jsonMark) {
			return notAFeed("its JSON is broken: " + err.Error())
		}
		return errNoRoot
	}
	// Many an API answers with a list of items, so without the version it takes a title too.
	if !strings.Contains(feed.Version, jsonMark) && (feed.Title == "" || len(feed.Items) == 0) {
		return errNoRoot
	}
	if mistyped {
		field := wrongType.Field[strings.LastIndexByte(wrongType.Field, '.')+1:]
		b.repairs.add(RepairMarkup, "The field %q has a value of the wrong type, and was left out.", excerpt(field))
	}
	if len(data)+len(rest) != len(text) {
		b.repairs.add(RepairMarkup, "The JSON has a comma too many, or a string with a control character that is not escaped.")
	}
	if strings.TrimSpace(rest) != "" {
		b.noteJunk("after")
	}
	b.setHead(feed.head())
	for _, item := range feed.Items {
		if item != nil {
			b.add(item.entry())
		}
	}
	return nil
}

func (f *jsonFeed) head() head {
	h := head{
		format:      "json",
		language:    f.Language,
		title:       prose{raw: f.Title, kind: plainText},
		description: prose{raw: f.Description, kind: plainText},
		site:        []string{f.HomePageURL},
		icon:        []string{f.Favicon, f.Icon},
		self:        []string{f.FeedURL},
		authors:     jsonAuthors(f.Authors, f.Author),
	}
	for _, hub := range f.Hubs {
		if !strings.EqualFold(hub.Type, "rssCloud") {
			h.hubs = append(h.hubs, hub.URL)
		}
	}
	return h
}

func (item *jsonItem) entry() entry {
	e := entry{
		guid:       string(item.ID),
		guidIsLink: true,
		title:      prose{raw: string(item.Title), kind: plainText},
		links:      []string{item.URL, item.ExternalURL},
		published:  []string{string(item.Published)},
		updated:    []string{string(item.Modified)},
		body: body{
			summary:    prose{raw: item.Summary, kind: plainText},
			content:    prose{raw: item.ContentHTML, kind: escapedHTML}.or(prose{raw: item.ContentText, kind: plainText}),
			authors:    jsonAuthors(item.Authors, item.Author),
			categories: item.Tags,
		},
	}
	if image := cmp.Or(item.Image, item.BannerImage); image != "" {
		e.media = append(e.media, medium{role: thumbnail, url: image})
	}
	for _, a := range item.Attachments {
		e.media = append(e.media, medium{role: enclosure, url: a.URL, mediaType: a.Type, length: string(a.Size)})
	}
	return e
}

// jsonAuthors returns the authors of version 1.1, or else the one of version 1.
func jsonAuthors(authors []*jsonfeed.Author, author *jsonfeed.Author) []string {
	if len(authors) == 0 {
		authors = append(authors, author)
	}
	var names []string
	for _, a := range authors {
		if a != nil {
			names = append(names, a.Name)
		}
	}
	return names
}
