package analytics

import (
	"context"
	"time"

	"github.com/tidings-fetch/tidings/internal/store"
)

// maxChecks is well over what a boosted feed gets in the CheckWindow. Only a stream of refreshes passes it.
const maxChecks = 1000

// Check is one check of the feed.
type Check struct {
	At      time.Time     `json:"at"`
	Outcome store.Outcome `json:"outcome"`
	// Status is the HTTP status, or 0 without an answer.
	Status     int    `json:"status"`
	NewEntries int    `json:"new_entries"`
	Bytes      int64  `json:"bytes"`
	DurationMS int64  `json:"duration_ms"`
	Via        string `json:"via"`
	Error      string `json:"error"`
}

func checksSince(ctx context.Context, st *store.Store, feedID string, since time.Time) ([]Check, error) {
	stored, err := st.Checks(ctx, feedID, 0, maxChecks)
	checks := []Check{}
	for _, c := range stored {
		if !c.At.Before(since) {
			checks = append(checks, Check{c.At, c.Outcome, c.Status, c.NewEntries, c.Bytes, c.DurationMS, c.Via, c.Error})
		}
	}
	return checks, err
}
