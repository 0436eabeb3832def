package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/store"
)

func TestPageAnswersAllItsEntriesForThirtyDays(t *testing.T) {
	onBoth(t, func(t *testing.T, s fixture) {
		id := s.addFeed("https://example.org/feed", "ann")
		link := func(n int64, url string, now time.Time) store.Draft {
			d := drafts(n, n)
			d[0].URL = url
			s.write(func(tx *store.Tx) error {
				return errors.Join(tx.WantPage(s.ctx, &d[0], now), tx.AddEntries(s.ctx, id, d, now))
			})
			return d[0]
		}
		page := link(1, "https://example.org/post", noon).PageID
		same(t, "the page of a fragment", link(2, "https://example.org/post#more", noon).PageID, page)
		same(t, "woken", s.claim(noon, 10), []string{page})
		same(t, "wanted", must(s.PageWanted(s.ctx, page, noon)), true)
		later := store.Page{ID: page, URL: "https://example.org/post", Tries: 1, NextAt: noon.Add(time.Minute), Reason: "500"}
		s.write(func(tx *store.Tx) error { return tx.PostponePage(s.ctx, later) })
		same(t, "postponed", must(s.Page(s.ctx, page)), later)

		s.write(func(tx *store.Tx) error { return tx.SettlePage(s.ctx, page, "image", noon) })
		same(t, "announced", len(s.logged(store.LogFilter{After: 2})), 2)
		same(t, "still wanted", must(s.PageWanted(s.ctx, page, noon)), false)
		link(3, later.URL, noon.Add(29*day))
		for _, e := range must(s.LatestEntries(s.ctx, id, 3)) {
			same(t, e.Title, e.ImageURL, "image")
		}
		same(t, "woken within 30 days", s.claim(noon.Add(29*day), 10), nil)
		link(4, later.URL, noon.Add(30*day))
		s.write(func(tx *store.Tx) error { return tx.PrunePages(s.ctx, noon.Add(90*day)) })
		same(t, "asked anew", must(s.Page(s.ctx, page)), store.Page{ID: page, URL: later.URL})
	})
}

func TestDeclaredIconFallsBackOnTheSitesAndGoesWithItsFeed(t *testing.T) {
	onBoth(t, func(t *testing.T, s fixture) {
		const origin, url = "https://example.org", "https://example.org/logo.png"
		feed, declared, site := s.addFeed(origin+"/feed"), store.IconID(origin, url), store.IconID(origin, "")
		s.write(func(tx *store.Tx) error { return tx.EnsureIcon(s.ctx, origin, url, noon) })
		s.changeFeed(feed, func(f *store.Feed) { f.IconID, f.Status = declared, contract.StatusOK })
		for _, id := range []string{site, declared} {
			same(t, "the site's icon is wanted", must(s.IconWanted(s.ctx, site)), true)
			image := store.Image{MediaType: "image/png", Data: []byte("\x00\xff" + id)}
			s.write(func(tx *store.Tx) error {
				return errors.Join(tx.SaveIcon(s.ctx, must(tx.Icon(s.ctx, id)), &image), tx.PruneIcons(s.ctx))
			})
			same(t, "image", must(s.IconImage(s.ctx, declared)), image)
		}
		same(t, "the site's icon is wanted", must(s.IconWanted(s.ctx, site)), false)

		s.ok(s.PurgeFeed(s.ctx, feed))
		s.write(func(tx *store.Tx) error { return errors.Join(tx.PruneIcons(s.ctx), tx.PruneIcons(s.ctx)) })
		_, err := s.Icon(s.ctx, site)
		same(t, "the site's icon", err, store.ErrNotFound)
		same(t, "woken", s.claim(noon.Add(day), 10), nil)
	})
}
