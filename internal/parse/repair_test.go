package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/tidings-fetch/tidings/internal/parse"
)

const (
	itemA, itemB = "<item><title>A</title></item>", "<item><title>B</title></item>"
	jsonAB       = `{"id": "a", "title": "A"}, {"id": "b", "title": "B"}`
	warning      = "<br />\n<b>Warning</b>: \"x\" isn't set in <b>a.php</b> {main}<br />\n"
)

// brokenFeeds all hold the entries A and B.
var brokenFeeds = []struct {
	name, body string
	repair     parse.RepairKind
}{
	{"blank lines first", "\n\n<?xml version='1.0'?>" + rss(itemA+itemB), ""},
	{"two byte-order marks", "\uFEFF\uFEFF" + rss(itemA+itemB), ""},
	{"XML 1.1 with a style sheet", `<?xml version="1.1"?><?xml-stylesheet href="a.xsl"?>` + rss(itemA+itemB), ""},
	{"a document type", `<!DOCTYPE rss [<!ENTITY a "<rss>">]>` + rss(itemA+itemB), ""},
	{"a comment last", rss(itemA+itemB) + "<!-- cached -->\n", ""},
	{"an item in a comment", rss(itemA + "<!-- <item><title>C</title></item> -->" + itemB), ""},
	{"an item in an article", rss("<item><title>A</title><description><![CDATA[</description></item><item>]]></description></item>" + itemB), ""},
	{"an item in an extension", rss("<item><x:list><item><title>C</title></item></x:list><title>A</title></item>" + itemB), ""},
	{"items outside the channel", "<rss><channel></channel>" + itemA + itemB + "</rss>", ""},
	{"two channels", "<rss><channel>" + itemA + "</channel><channel>" + itemB + "</channel></rss>", ""},
	{"upper case", "<RSS><CHANNEL><ITEM><TITLE>A</title></Item>" + itemB + "</CHANNEL></RSS>", ""},
	{"loose attributes", rss(`<item><enclosure url=/a.mp3 type="a"b" length="1/><title>A</title></item>` + itemB), ""},
	{"raw HTML in an article", rss("<item><description><p>a<br>b < c</description><title>A</title></item>" + itemB), ""},
	{"unclosed CDATA", rss("<item><description><![CDATA[a</description><title>A</title></item><item><title><![CDATA[B]]></title></item>"), ""},
	{"a warning first", warning + rss(itemA+itemB), parse.RepairJunk},
	{"a long page first", "<html><body>" + strings.Repeat(warning, 100) + "</body></html>" + rss(itemA+itemB), parse.RepairJunk},
	{"a script last", rss(itemA+itemB) + "<script>if (a < b) track()</script>", parse.RepairJunk},
	{"the feed twice", rss(itemA+itemB) + rss(itemA+itemB), parse.RepairJunk},
	{"a warning between items", rss(itemA + "<br><b>Notice</b>" + itemB), parse.RepairMarkup},
	{"an unclosed item", rss("<item><title>A</title>" + itemB), parse.RepairMarkup},
	{"an unclosed field", rss("<item><title>A<link>/a</link></item>" + itemB), parse.RepairMarkup},
	{"control characters", rss("<item><title>\x00A\x1b</title></item>\x08" + itemB), parse.RepairCharacters},
	{"cut off", "<rss><channel>" + itemA + itemB + "<item><title>C</title><description><![CDATA[Half", parse.RepairTruncated},
	{"JSON with a byte-order mark", "\uFEFF" + jsonItems(jsonAB), ""},
	{"JSON with null items", jsonItems("null, " + jsonAB), ""},
	{"JSON after a warning", warning + jsonItems(jsonAB), parse.RepairJunk},
	{"JSON after a warning on its line", "Notice: no cache" + jsonItems(jsonAB), parse.RepairJunk},
	{"JSON before a warning", jsonItems(jsonAB) + warning, parse.RepairJunk},
	{"JSON with a trailing comma", jsonItems(jsonAB + ",\n"), parse.RepairMarkup},
	{"JSON with a raw line break", jsonItems(strings.Replace(jsonAB, `"A"`, "\"A\n\"", 1)), parse.RepairMarkup},
	{"JSON with a wrong type", jsonItems(strings.Replace(jsonAB, `"id"`, `"tags": "x", "id"`, 1)), parse.RepairMarkup},
}

func TestBrokenFeedsGiveTheEntriesOfCleanOnes(t *testing.T) {
	for _, c := range brokenFeeds {
		t.Run(c.name, func(t *testing.T) {
			doc := mustParse(t, source(c.body))
			equal(t, "titles", titles(doc), []string{"A", "B"})
			equal(t, "repairs", fmt.Sprint(repairKinds(doc)), "["+string(c.repair)+"]")
		})
	}
}

func TestDeclaredCharsetsAreRead(t *testing.T) {
	for _, c := range []struct {
		enc              encoding.Encoding
		header, declared string
		title            string
		misnamed         bool
	}{
		{japanese.ShiftJIS, "Shift_JIS", "", "表示の変更", false},
		{japanese.ISO2022JP, "", "ISO-2022-JP", "七つの実験", false},
		{korean.EUCKR, "", "ks_c_5601-1987", "새 소식", false},
		{simplifiedchinese.GB18030, "'gb2312'", "gb2312", "新闻", false},
		{traditionalchinese.Big5, "", "Big5", "新聞", false},
		{charmap.CodePage850, "", "IBM850", "Café", false},
		{charmap.Windows1252, "ISO-8859-1", "", "“Café”", false},
		{charmap.Windows1251, "windows-1251", "koi8-r", "Новости", false},
		{charmap.Windows1251, "windows-1251", "utf-8", "Новости", false},
		{charmap.ISO8859_2, "nonsense", "ISO-8859-2", "Łódź", false},
		{unicode.UTF8BOM, "ISO-8859-1", "ISO-8859-1", "Café", false},
		{unicode.UTF8, "", "utf-16", "Café", false},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "utf-8", "utf-16", "Café 🐸", false},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le", "", "Café", false},
		{utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "", "", "Café", false},
		{charmap.Windows1251, "utf-8", "windows-1251", "Новости", true},
		{unicode.UTF8, "ISO-8859-1", "", "Café", true},
		{unicode.UTF8, "koi8-r", "utf-8", "Новости", true},
		{charmap.Windows1252, "", "utf-8", "Café", true},
	} {
		body := `<?xml version="1.0" encoding="` + c.declared + `"?>` + rssItem("<title>"+c.title+"</title>")
		encoded, err := c.enc.NewEncoder().String(body)
		if err != nil {
			t.Fatal(err)
		}
		src := source(encoded)
		src.ContentType = "text/xml; charset=" + c.header
		doc := mustParse(t, src)
		equal(t, fmt.Sprint(c), titles(doc), []string{c.title})
		equal(t, fmt.Sprint(c), len(doc.Repairs) == 1 && doc.Repairs[0].Kind == parse.RepairCharset, c.misnamed)
	}
}

func TestDoubtfulDatesAreReported(t *testing.T) {
	doc := mustParse(t, source(rss(`<item><pubDate>03/04/2025</pubDate></item>
		<item><pubDate>Tue, 04 Mar 2025 10:00:00 IST</pubDate><dc:date>2025-03-04T04:30:00Z</dc:date></item>
		<item><pubDate>2025-03-04 10:00</pubDate></item>`)))
	for i, want := range []string{"", "2025-03-04T04:30:00Z", "2025-03-04T10:00:00Z"} {
		equal(t, "published", stamp(doc.Items[i].Published), want)
	}
	equal(t, "repairs", repairKinds(doc), []parse.RepairKind{parse.RepairDate, parse.RepairZone})
	if detail := doc.Repairs[0].Detail; !strings.Contains(detail, `"03/04/2025" could have either`) || !strings.HasSuffix(detail, ": 2.") {
		t.Error(detail)
	}
}
