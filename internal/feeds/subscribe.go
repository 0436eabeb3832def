package feeds

import (
	"context"

	"github.com/tidings-fetch/tidings/internal/store"
)

// Subscribe adds a feed, or the one that a page advertises, for a reader. It returns once the entries are stored.
func (s *Service) Subscribe(ctx context.Context, reader, rawURL string) (store.Feed, error) {
	if err := checkReaderID(reader); err != nil {
		return store.Feed{}, err
	}
	url, err := Normalize(rawURL)
	if err != nil {
		return store.Feed{}, err
	}
	found, err := s.addOnce(ctx, url, true)
	if err == nil && found.advertised != "" {
		found, err = s.addOnce(ctx, found.advertised, false)
	}
	if err != nil {
		return store.Feed{}, err
	}
	f, err := s.Change(ctx, found.id, func(tx *store.Tx, f *store.Feed) error {
		if _, err := tx.EnsureReader(ctx, reader); err != nil {
			return err
		}
		if err := tx.Subscribe(ctx, reader, store.Subscription{FeedID: f.ID}); err != nil {
			return err
		}
		return tx.RereadAudience(ctx, f, s.Now())
	})
	if err == nil && f.MergedInto != "" { // it moved just now
		return s.Subscribe(ctx, reader, f.URL)
	}
	return f, err
}

// Unsubscribe ends a subscription. The entries stay.
func (s *Service) Unsubscribe(ctx context.Context, reader, feedID string) error {
	f, err := s.Feed(ctx, feedID)
	if err != nil {
		return err
	}
	_, err = s.Change(ctx, f.ID, func(tx *store.Tx, f *store.Feed) error {
		if err := tx.Unsubscribe(ctx, reader, f.ID); err != nil {
			return err
		}
		return tx.RereadAudience(ctx, f, s.Now())
	})
	return err
}
