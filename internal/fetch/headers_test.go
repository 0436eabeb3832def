package fetch

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var retryAfters = map[string]time.Duration{ // -1 is none
	"120": 2 * time.Minute, " 1.5 ": 1500 * time.Millisecond, "0": 0, strings.Repeat("9", 400): MaxRetryAfter,
	"Tue, 01 Jan 2030 13:00:00 GMT": time.Hour, "Tuesday, 01-Jan-30 13:00:00 GMT": time.Hour,
	"Tue, 1 Jan 2030 15:00:00 +0200": time.Hour, "Fri, 31 Dec 9999 23:59:59 GMT": MaxRetryAfter,
	"Tue, 01 Jan 2030 11:00:00 GMT": -1, "": -1, "-5": -1, "soon": -1, "NaN": -1, "1.2.3": -1,
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	for value, want := range retryAfters {
		if got := RetryAfter(value, noon); want < 0 && !got.IsZero() || want >= 0 && got.Sub(noon) != want {
			t.Errorf("%.40q: got %v, want %v", value, got, want)
		}
	}
}

func FuzzRetryAfter(f *testing.F) {
	for value := range retryAfters {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if got := RetryAfter(value, noon); !got.IsZero() && (got.Before(noon) || got.Sub(noon) > MaxRetryAfter) {
			t.Fatal(got)
		}
	})
}

var hubLinks = map[string][]string{
	`<https://hub.example/>; rel="hub", <https://a.example/feed>; rel="self"`: {"https://hub.example/"},
	`</hub?a=1,2;3>;REL=Hub,<//b.example/>; rel="alternate hub"`:              {"https://a.example/hub?a=1,2;3", "https://b.example/"},
	`</x>; title="\", </y>; rel=hub"; rel=next, <hub>; rel=hub`:               {"https://a.example/blog/hub"},
	`</x>; rel=next; rel=hub, <javascript:x>; rel=hub, </y>; rel=hubris, <`:   nil,
}

func hubsOf(field string) []string {
	resp := Response{Header: http.Header{"Link": {field}}, URL: &url.URL{Scheme: "https", Host: "a.example", Path: "/blog/feed"}}
	return resp.Links("hub")
}

func TestLinksAreSplitAndResolved(t *testing.T) {
	for field, want := range hubLinks {
		if got := hubsOf(field); !slices.Equal(got, want) {
			t.Errorf("%s: %q", field, got)
		}
	}
}

func FuzzLinks(f *testing.F) {
	for field := range hubLinks {
		f.Add(field)
	}
	f.Fuzz(func(t *testing.T, field string) {
		for _, link := range hubsOf(field) {
			if !strings.HasPrefix(link, "http://") && !strings.HasPrefix(link, "https://") {
				t.Fatal(link)
			}
		}
	})
}

func TestChallengesAreToldFromPagesAndFeeds(t *testing.T) {
	for body, want := range map[string]bool{
		`<!DOCTYPE html><title>Just a moment...</title>`:                       true,
		`<html><h1>We are checking your browser</h1>`:                          true,
		`<script>document.cookie="ok=1"; location.reload()</script>`:           true,
		`<html><h1>403 Forbidden</h1>`:                                         false,
		`<html><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js">`: false,
		`<?xml version="1.0"?><rss><title>Checking your browser</title></rss>`: false,
		`<!-- generated --><rss><title>Just a moment</title></rss>`:            false,
	} {
		if isChallenge(nil, []byte(body)) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
	if !isChallenge(http.Header{"Cf-Mitigated": {"challenge"}}, nil) {
		t.Error("the header was missed")
	}
}

func TestAStatusWithoutANameIsOnlyItsNumber(t *testing.T) {
	for status, want := range map[int]string{404: "404 Not Found", 522: "522"} {
		if got := (&Response{Status: status}).StatusLine(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
