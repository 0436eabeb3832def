package fetch

import (
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestUserAgentLeavesOutWhatIsNotKnown(t *testing.T) {
	for want, got := range map[string]string{
		"Reader/1.0":                          UserAgent("Reader", "", 0),
		"Reader/1.0 (2 subscribers)":          UserAgent("Reader", "", 2),
		"Reader/1.0 (+https://r.example/bot)": UserAgent("Reader", "https://r.example/", 0),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestValidatorsGoBackByteForByteOnAReusedConnection(t *testing.T) {
	r := newRig(t)
	r.serve("/feed", 304, "")
	const etag, date = "W/\"caf\xe9\"", "Sat, 1 Jan 2000 00:00:00 +0000"
	for range 2 {
		if resp := r.must(r.do(Request{URL: r.url("a.test/feed"), ETag: etag, LastModified: date})); resp.Status != 304 {
			t.Errorf("status %d", resp.Status)
		}
	}
	first, last := r.seen("")[0], r.seen("/feed")[1]
	if last.Header.Get("If-None-Match") != etag || last.Header.Get("If-Modified-Since") != date || last.RemoteAddr != first.RemoteAddr {
		t.Errorf("%v from %s, at first from %s", last.Header, last.RemoteAddr, first.RemoteAddr)
	}
}

func TestHTTP2IsSpokenAndCertificatesAreChecked(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, req.Proto)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	r := newRig(t, func(c *Config) { c.RootCAs = roots })
	if resp := r.must(r.do(Request{Kind: FirstAdd, URL: server.URL})); string(resp.Body) != "HTTP/2.0" {
		t.Errorf("spoke %s", resp.Body)
	}
	r.wantFailure(errOf(r.do(Request{URL: strings.Replace(server.URL, "127.0.0.1", "a.test", 1)})), TLS, "certificate of a.test")
	r.wantFailure(errOf(r.do(Request{URL: strings.Replace(r.url("a.test/"), "http", "https", 1)})), TLS, "a.test")
}

func TestMessagesHoldNoSecretAndNoControlCharacter(t *testing.T) {
	r := newRig(t)
	r.serve("closed.test/robots.txt", 200, refuseUs)
	r.serve("/redirect", 302, "", "Location", "gopher://a.test/?secret")
	r.mux.HandleFunc("/echo", func(w http.ResponseWriter, req *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "\x1b[2J\xff "+req.RequestURI+"\r\n\r\n")
			_ = conn.Close()
		}
	})
	for _, u := range []string{
		r.url("me:secret@closed.test/feed?secret"), r.url("me:secret@a.test/echo?secret"), r.url("a.test/redirect"),
		"http://me:secret@unknown.example/?secret", "ftp://me:secret@a.test/\x1b\xff?secret", "http://me:secret@a b/?secret",
	} {
		_, err := r.do(Request{Kind: FirstAdd, URL: u})
		failed, ok := err.(*Error)
		if !ok || strings.Contains(failed.Message, "secret") || strings.Contains(failed.Message, "\x1b") || !utf8.ValidString(failed.Message) {
			t.Errorf("%q: %#v", u, err)
		}
	}
}

// BenchmarkNotModified includes the store and the test's own server.
func BenchmarkNotModified(b *testing.B) {
	r := newRig(b)
	r.serve("/feed", 304, "")
	req := Request{URL: r.url("a.test/feed"), ETag: `"1"`, Subscribers: 3}
	b.ReportAllocs()
	for b.Loop() {
		r.must(r.do(req))
	}
}
