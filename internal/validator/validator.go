// Package validator tells a publisher what is wrong with a feed. It subscribes to nothing and stores nothing of the feed.
package validator

import (
	"context"
	"errors"
	"time"

	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/store"
)

// Validator judges feeds.
type Validator struct {
	Store *store.Store
	Door  *fetch.Client
	Now   func() time.Time
}

// Check judges the feed at a URL. Whatever is wrong with the URL or the feed is in the Report;
// an error is our own fault.
func (v Validator) Check(ctx context.Context, rawURL string) (Report, error) {
	return Report{}, errors.ErrUnsupported
}
