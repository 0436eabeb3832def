// Package catalog is the Discover catalogue: vetted feeds that readers can search and preview.
// Being listed starts no polling.
package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/tidings-fetch/tidings/internal/feeds"
	"github.com/tidings-fetch/tidings/internal/store"
)

// Service keeps the catalogue.
type Service struct {
	Feeds *feeds.Service
}

// Listing is a feed in the catalogue, described as it was when it was vetted.
type Listing struct {
	// Feed is the feed as it is now; its ID is the listing's.
	Feed        store.Feed `json:"-"`
	Title       string     `json:"title"`
	Description string     `json:"description"`
	Category    string     `json:"category"`
	Language    string     `json:"language"`
	VettedAt    time.Time  `json:"vetted_at"`
}

// Page is a part of a search's results, in the order of their titles. Next is empty on the last.
type Page struct {
	Listings []Listing `json:"listings"`
	Next     string    `json:"next"`
}

// Category is a category that has feeds.
type Category struct {
	Name  string `json:"name"`
	Feeds int    `json:"feeds"`
}

// State says how far a preview has come.
type State string

const (
	Ready   State = "ready"   // the entries are all that there is to show, even if none
	Waiting State = "waiting" // the feed's one fetch has not ended; ask again
	Failed  State = "failed"  // the feed could not be fetched
)

// Preview is a look at a listed feed.
type Preview struct {
	Listing Listing `json:"listing"`
	State   State   `json:"state"`
	// Detail is a sentence that says why there are no entries.
	Detail string `json:"detail"`
	// Entries are the latest, newest first.
	Entries []store.Entry `json:"-"`
}

// Add vets a feed and lists it. A refusal is a *feeds.Refusal.
func (s *Service) Add(ctx context.Context, rawURL, category string) (Listing, error) {
	return Listing{}, errors.ErrUnsupported
}

// Search finds listings. An empty query or category selects all.
func (s *Service) Search(ctx context.Context, query, category, after string, limit int) (Page, error) {
	return Page{}, errors.ErrUnsupported
}

// Categories lists the categories by name.
func (s *Service) Categories(ctx context.Context) ([]Category, error) {
	return nil, errors.ErrUnsupported
}

// Remove takes a feed off the list, or returns store.ErrNotFound.
func (s *Service) Remove(ctx context.Context, feedID string) error { return errors.ErrUnsupported }

// Preview shows a listed feed's latest entries, or returns store.ErrNotFound.
func (s *Service) Preview(ctx context.Context, feedID string) (Preview, error) {
	return Preview{}, errors.ErrUnsupported
}
