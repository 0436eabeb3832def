package fetch

import (
	"context"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
	"github.com/tidings-fetch/tidings/internal/fetch/pace"
	"github.com/tidings-fetch/tidings/internal/fetch/robots"
)

// ruling is what stored state says about a request.
type ruling struct {
	terms
	key  robotsKey
	file *robots.File // nil until robots.txt has been fetched
}

var noRobots = new(robots.File)

// rule refuses a blocked host, and looks up the rest.
func (c *Client) rule(ctx context.Context, scope robots.Scope, t target) (r ruling, err error) {
	if r.terms, err = c.terms(ctx, t.host); err != nil || scope == robots.Ignore {
		r.file = noRobots
		return r, err
	}
	r.key = robotsKey{origin: t.origin, version: r.version}
	if r.key.token, _, err = c.identity.Bot(ctx); err != nil {
		return r, err
	}
	r.file, err = c.cachedRobots(ctx, r.key)
	return r, err
}

// judge returns the crawl-delay, or the refusal of robots.txt.
func (r ruling) judge(scope robots.Scope, t target) (time.Duration, error) {
	verdict := r.file.Judge(scope, t.url)
	if verdict.Allowed {
		return verdict.CrawlDelay, nil
	}
	who := r.key.token
	if verdict.Group == robots.GroupAny {
		who = "all bots"
	}
	return 0, failure(Disallowed, "robots.txt disallows %s for %s", feedurl.Display(t.url.String()), who)
}

// Precheck returns what Do would refuse or pause right now from stored state alone: a block,
// a cached robots.txt, a site's 429. It makes no request and claims no turn.
func (c *Client) Precheck(ctx context.Context, kind Kind, rawURL string) error {
	policy := Policies[kind]
	t, err := parseTarget(rawURL)
	if err != nil {
		return err
	}
	r, err := c.rule(ctx, policy.Robots, t)
	if err == nil && r.file != nil {
		_, err = r.judge(policy.Robots, t)
	}
	if err != nil {
		return err
	}
	return c.paused(r.terms, policy.lane())
}

func (c *Client) paused(t terms, lane pace.Lane) error {
	state, err := t.pace.State()
	if until := state.PausedUntil(lane); err == nil && until > c.now().UnixMilli() {
		return held(pace.Decision{Until: until, Cause: pace.Paused}, t.site, 0)
	}
	return err
}

// Robots says what robots.txt makes of a URL, and fetches the file at once if it is not cached.
func (c *Client) Robots(ctx context.Context, kind Kind, rawURL string) (robots.Verdict, error) {
	policy := Policies[kind]
	t, err := parseTarget(rawURL)
	if err != nil {
		return robots.Verdict{}, err
	}
	r, err := c.rule(ctx, policy.Robots, t)
	if err == nil {
		err = c.fillRobots(ctx, &r, t, policy, false)
	}
	if err != nil {
		return robots.Verdict{}, err
	}
	return r.file.Judge(policy.Robots, t.url), nil
}

// fillRobots fetches the file that a ruling lacks, without waiting for a turn.
func (c *Client) fillRobots(ctx context.Context, r *ruling, t target, policy Policy, reread bool) (err error) {
	if r.file != nil {
		return nil
	}
	if err = c.paused(r.terms, policy.lane()); err == nil {
		r.file, err = c.fetchRobots(ctx, r.key, t.host, reread)
	}
	return err
}
