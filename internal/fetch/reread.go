package fetch

import (
	"context"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/fetch/robots"
)

// RobotsReread is how often a robots.txt is read ahead of its expiry at most, by all processes together.
const RobotsReread = time.Minute

// rereadPause is at no real URL, like the validatorPause.
func rereadPause(origin string) feed.Endpoint { return feed.Endpoint{URL: "robots.txt " + origin} }

// outdate drops a ruling's robots.txt, unless that has just been read anew.
func (c *Client) outdate(ctx context.Context, r *ruling) error {
	until, err := c.store.PausedUntil(ctx, rereadPause(r.key.origin))
	if err == nil && !until.After(c.now()) {
		r.file = nil
	}
	return err
}

// RereadRobots reads the robots.txt of a URL's origin anew, unless that has just been done. It returns the answer
// that holds then, or the errors of Do.
func (c *Client) RereadRobots(ctx context.Context, rawURL string) (RobotsAnswer, error) {
	policy := Policies[Validate]
	if err := c.requirePool(policy.Pool); err != nil {
		return RobotsAnswer{}, err
	}
	t, err := parseTarget(rawURL)
	if err != nil {
		return RobotsAnswer{}, err
	}
	r, err := c.rule(ctx, robots.NamedOnly, t)
	if err == nil {
		err = c.outdate(ctx, &r)
	}
	if err == nil {
		err = c.fillRobots(ctx, &r, t, policy, true)
	}
	answer, _ := c.LastRobotsAnswer(ctx, rawURL)
	return answer, err
}
