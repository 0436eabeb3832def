package cli

import (
	"context"
	"errors"
	"net/http"

	"github.com/tidings-fetch/tidings/internal/feeds"
	"github.com/tidings-fetch/tidings/internal/feedurl"
	"github.com/tidings-fetch/tidings/internal/view"
)

// ReaderFlag names whose subscriptions a command changes.
type ReaderFlag struct {
	Reader string `default:"default" help:"The reader whose subscriptions these are."`
}

// AddCmd subscribes to feeds.
type AddCmd struct {
	URLs []string `arg:"" name:"url" help:"A feed, or a page that advertises one."`
	ReaderFlag
	Output
}

// Run goes on past a URL that is refused.
func (c *AddCmd) Run(ctx context.Context, g *Globals) (failed error) {
	for _, url := range c.URLs {
		added, err := call[view.OneFeed](ctx, g, http.MethodPost, apiPath("subscriptions"), view.Subscription{Reader: c.Reader, URL: url})
		if problem, ok := errors.AsType[*view.Problem](err); ok {
			if problem.Code == string(feeds.InvalidURL) { // the other refusals name the URL themselves
				problem.Detail = feedurl.Display(url) + ": " + problem.Detail
			}
			g.warn("%s", problem.Detail)
			failed = errReported
			continue
		}
		if err != nil {
			return err
		}
		f := added.Feed
		if err := c.print(g, f, row("Added "+nameOf(f)+" as "+f.ID+"; "+scheduleOf(f))); err != nil {
			return err
		}
	}
	return failed
}

// RemoveCmd ends a subscription.
type RemoveCmd struct {
	FeedArg
	ReaderFlag
}

// Run runs the command.
func (c *RemoveCmd) Run(ctx context.Context, g *Globals) error {
	f, err := findFeed(ctx, g, c.Feed)
	if err != nil {
		return err
	}
	if _, err := call[struct{}](ctx, g, http.MethodDelete, apiPath("readers", c.Reader, "subscriptions", f.ID), nil); err != nil {
		return hint(err, "name one who does with --reader")
	}
	return g.say("Removed %s for %s; its entries stay", nameOf(f), c.Reader)
}

// PurgeCmd deletes a feed.
type PurgeCmd struct{ FeedArg }

// Run runs the command.
func (c *PurgeCmd) Run(ctx context.Context, g *Globals) error {
	id, err := ownID(ctx, g, c.Feed)
	if err != nil {
		return err
	}
	if _, err := call[struct{}](ctx, g, http.MethodDelete, apiPath("feeds", id), nil); err != nil {
		return hint(err, listHint)
	}
	return g.say("Purged %s with its entries and subscriptions", id)
}
