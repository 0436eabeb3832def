// Package feedstest assembles the use cases on a real store and door, for tests that need no Temporal.
package feedstest

import (
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/botauth"
	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feeds"
	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/icons"
	"github.com/tidings-fetch/tidings/internal/publisher"
	"github.com/tidings-fetch/tidings/internal/store"
)

// Rig is a Service, a Checker and a site to fetch from. Its door reaches 127.0.0.2 and nothing else.
type Rig struct {
	*feeds.Service
	Checker *feeds.Checker
	Site    *publisher.Site
	ahead   atomic.Int64
}

// New builds a rig that lasts until the test ends.
func New(t testing.TB, st *store.Store) *Rig {
	t.Helper()
	site, err := publisher.Start("127.0.0.2")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	r := &Rig{Site: site}
	now := func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	door, err := fetch.New(fetch.Config{
		Store: st, Identity: botauth.New(st, now), Now: now,
		AllowNets: []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}, LoopbackOnly: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(door.Close)
	base, log := feeds.Base{Store: st, Now: now, Observe: func(feeds.Event) {}}, slog.New(slog.DiscardHandler)
	r.Checker = &feeds.Checker{Base: base, Door: door}
	r.Service = &feeds.Service{
		Base: base, Door: door, Workflows: noWorkflows{}, Log: log,
		Icons: &icons.Finder{Store: st, Door: door, Now: now, Log: log},
	}
	return r
}

// Skip moves the rig's clock forward.
func (r *Rig) Skip(d time.Duration) { r.ahead.Add(int64(d)) }

// Follow subscribes a reader.
func (r *Rig) Follow(t testing.TB, reader, url string) store.Feed {
	t.Helper()
	f, err := r.Subscribe(t.Context(), reader, url)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Check checks a feed as a refresh would, a few seconds on so that the site's pace allows it.
func (r *Rig) Check(t testing.TB, id string) {
	t.Helper()
	r.Skip(2 * time.Second)
	if _, err := r.Checker.Check(t.Context(), contract.CheckInput{FeedID: id, ID: store.NewID()}); err != nil {
		t.Fatal(err)
	}
}

// Write runs a transaction that must succeed.
func (r *Rig) Write(t testing.TB, fn func(*store.Tx) error) {
	t.Helper()
	if err := r.Store.Write(t.Context(), fn); err != nil {
		t.Fatal(err)
	}
}

type noWorkflows struct{}

func (noWorkflows) Wake(context.Context, contract.Kind, string, string) error { return nil }
func (noWorkflows) Refresh(context.Context, string) error                     { return nil }
