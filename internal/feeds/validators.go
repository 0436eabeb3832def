package feeds

import (
	"net/http"
	"time"

	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/store"
)

// A run of 304s that is both this long and this old is tested by one unconditional request.
const (
	suspectRun = 20
	suspectAge = 7 * 24 * time.Hour
)

// After so many needless 200s the date is sent alone; after as many again, that has not helped either.
const etagPatience = 2

// conditions are the validators to send.
func conditions(v store.Validators, now time.Time) (etag, lastModified string) {
	switch {
	case v.Run304 >= suspectRun && now.Sub(v.Run304Since) >= suspectAge:
		return "", ""
	case v.ETagMisses >= etagPatience && len(v.LastModified) > 0:
		return "", string(v.LastModified)
	}
	return string(v.ETag), string(v.LastModified)
}

// after304 takes over the validators that a 304 carries, and keeps the others.
func after304(v store.Validators, resp *fetch.Response, now time.Time) store.Validators {
	if etag := resp.Header.Get("ETag"); etag != "" {
		v.ETag = []byte(etag)
	}
	if resp.Header.Get("Last-Modified") != "" {
		v.LastModified = LastModified(resp, now)
	}
	if v.Run304++; v.Run304 == 1 {
		v.Run304Since = now
	}
	if v.ETagMisses >= etagPatience {
		v.ETagMisses = etagPatience // the date alone works
	} else {
		v.ETagMisses = 0
	}
	return v
}

// after200 replaces the validators.
func after200(was store.Validators, resp *fetch.Response, digest int64, now time.Time) store.Validators {
	v := store.Validators{ETag: []byte(resp.Header.Get("ETag")), LastModified: LastModified(resp, now), Digest: digest}
	needless := digest == was.Digest && len(was.ETag) > 0 && len(was.LastModified) > 0 && string(v.LastModified) == string(was.LastModified)
	switch {
	case needless:
		v.ETagMisses = (was.ETagMisses + 1) % (2 * etagPatience)
	case was.ETagMisses >= etagPatience:
		v.ETagMisses = was.ETagMisses
	}
	return v
}

// LastModified is the date to send back. It drops one in the future, to which the server would answer 304 until that day.
func LastModified(resp *fetch.Response, now time.Time) []byte {
	header := resp.Header.Get("Last-Modified")
	if date, err := http.ParseTime(header); err == nil && date.After(now.Add(time.Minute)) {
		return nil
	}
	return []byte(header)
}
