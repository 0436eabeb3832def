// Package wait sleeps in a way that a context can end.
package wait

import (
	"context"
	"time"
)

// For returns after d, or with ctx's error as soon as ctx ends.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
