package parse_test

import (
	"encoding/json"
	"net/url"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/parse"
)

const origin = "https://example.org"

func source(body string) parse.Source {
	u, _ := url.Parse(origin + "/blog/feed.xml")
	return parse.Source{Body: []byte(body), URL: u}
}

func rss(channel string) string {
	return `<rss version="2.0"><channel><title>Notes</title>` + channel + `</channel></rss>`
}

func rssItem(fields string) string { return rss("<item>" + fields + "</item>") }

func atomEntry(fields string) string {
	return `<feed xmlns="http://www.w3.org/2005/Atom"><title>Notes</title><entry>` + fields + `</entry></feed>`
}

func jsonItems(items string) string {
	return `{"version": "https://jsonfeed.org/version/1.1", "title": "Notes", "items": [` + items + `]}`
}

func mustParse(t testing.TB, src parse.Source) *parse.Document {
	t.Helper()
	doc, err := parse.Feed(src)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func onlyItem(t testing.TB, body string) parse.Item {
	t.Helper()
	doc := mustParse(t, source(body))
	if len(doc.Items) != 1 {
		t.Fatalf("%d items in %s", len(doc.Items), body)
	}
	return doc.Items[0]
}

func titles(doc *parse.Document) (list []string) {
	for _, it := range doc.Items {
		list = append(list, it.Title)
	}
	return list
}

func repairKinds(doc *parse.Document) (kinds []parse.RepairKind) {
	for _, r := range doc.Repairs {
		kinds = append(kinds, r.Kind)
	}
	return kinds
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// stamp formats a date as the sample data does.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readJSON[T any](t testing.TB, path string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(readFile(t, path)), &v); err != nil {
		t.Fatal(err)
	}
	return v
}
