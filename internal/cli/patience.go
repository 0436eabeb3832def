package cli

import (
	"context"
	"errors"
	"time"

	"github.com/tidings-fetch/tidings/internal/wait"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// getPatiently is get for a command that has begun and should outlast a restart of the server.
func getPatiently[T any](ctx context.Context, g *Globals, path string) (T, error) {
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		answer, err := get[T](ctx, g, path)
		if _, away := errors.AsType[awayError](err); !away {
			return answer, err
		}
		if pause == firstRetry {
			g.warn("the server is away; waiting for it to come back")
		}
		if err := wait.For(ctx, pause); err != nil {
			return answer, err
		}
	}
}
