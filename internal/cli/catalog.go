package cli

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidings-fetch/tidings/internal/catalog"
	"github.com/tidings-fetch/tidings/internal/feedurl"
	"github.com/tidings-fetch/tidings/internal/view"
)

const catalogHint = "`tidings catalog list` shows its feeds"

// CatalogCmd keeps the Discover catalogue.
type CatalogCmd struct {
	List       CatalogListCmd       `cmd:"" aliases:"search" help:"List the catalogue, or search it."`
	Add        CatalogAddCmd        `cmd:"" help:"Vet feeds and list them. This starts no polling."`
	Preview    CatalogPreviewCmd    `cmd:"" help:"Show a listed feed's latest entries."`
	Remove     CatalogRemoveCmd     `cmd:"" help:"Take a feed out of the catalogue. Its readers and entries stay."`
	Categories CatalogCategoriesCmd `cmd:"" help:"List the categories."`
}

// CatalogListCmd searches the catalogue.
type CatalogListCmd struct {
	Words    []string `arg:"" optional:"" help:"Words, or parts of words, in any order and case."`
	Category string   `help:"Only this category."`
	Output
}

// Run runs the command.
func (c *CatalogListCmd) Run(ctx context.Context, g *Globals) error {
	query := url.Values{"q": {strings.Join(c.Words, " ")}, "category": {c.Category}}
	found, err := getAll(ctx, g, apiPath("catalog"), query, func(p view.ListingPage) ([]view.Listing, view.More) { return p.Feeds, p.More })
	if err != nil {
		return err
	}
	if len(found) == 0 && !c.JSON {
		return g.say("No feed was found; `tidings catalog add URL` lists one")
	}
	return c.print(g, found, table(row("ID", "CATEGORY", "ADDRESS", "TITLE"), found, func(l view.Listing) []string {
		return row(l.ID, view.Value(l.Category), feedurl.Display(l.URL), nameOf(l.Feed))
	})...)
}

// CatalogAddCmd lists feeds.
type CatalogAddCmd struct {
	URLs     []string `arg:"" name:"url" help:"A feed, or a page that advertises one."`
	Category string   `help:"The category to list them in."`
	Output
}

// Run goes on past a URL that is refused.
func (c *CatalogAddCmd) Run(ctx context.Context, g *Globals) (failed error) {
	type candidate struct {
		URL      string `json:"url"`
		Category string `json:"category"`
	}
	for _, url := range c.URLs {
		added, err := call[view.OneListing](ctx, g, http.MethodPost, apiPath("catalog"), candidate{url, c.Category})
		if problem, ok := errors.AsType[*view.Problem](err); ok {
			g.warn("%s", problem.Detail)
			failed = errReported
			continue
		}
		if err == nil {
			err = c.print(g, added.Feed, row("Listed "+nameOf(added.Feed.Feed)+" as "+added.Feed.ID))
		}
		if err != nil {
			return err
		}
	}
	return failed
}

// CatalogPreviewCmd previews a feed.
type CatalogPreviewCmd struct {
	FeedArg
	Wait time.Duration `default:"2m" help:"How long to wait for a feed that has to be fetched first."`
	Output
}

// Run fails unless the preview is ready.
func (c *CatalogPreviewCmd) Run(ctx context.Context, g *Globals) error {
	id, err := ownID(ctx, g, c.Feed)
	if err != nil {
		return err
	}
	p, err := c.await(ctx, g, id)
	if err != nil {
		return hint(err, catalogHint)
	}
	if len(p.Entries) > 0 || c.JSON {
		err = c.print(g, p, table(row("PUBLISHED", "TITLE"), p.Entries, func(e view.Entry) []string {
			return row(when(e.PublishedAt), view.Value(e.Title))
		})...)
	}
	switch {
	case err != nil:
		return err
	case catalog.State(p.State) != catalog.Ready:
		return errors.New(view.Value(p.Detail))
	case p.Detail != nil:
		g.warn("%s", *p.Detail)
	}
	return nil
}

func (c *CatalogPreviewCmd) await(ctx context.Context, g *Globals, id string) (view.Preview, error) {
	for deadline, told := time.Now().Add(c.Wait), false; ; told = true {
		p, err := get[view.Preview](ctx, g, apiPath("catalog", id, "preview"))
		if err != nil || catalog.State(p.State) != catalog.Waiting || time.Now().After(deadline) {
			return p, err
		}
		if !told {
			g.warn("%s", view.Value(p.Detail))
		}
		select {
		case <-ctx.Done():
			return p, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// CatalogRemoveCmd takes a feed off the list.
type CatalogRemoveCmd struct{ FeedArg }

// Run runs the command.
func (c *CatalogRemoveCmd) Run(ctx context.Context, g *Globals) error {
	id, err := ownID(ctx, g, c.Feed)
	if err != nil {
		return err
	}
	if _, err := call[struct{}](ctx, g, http.MethodDelete, apiPath("catalog", id), nil); err != nil {
		return hint(err, catalogHint)
	}
	return g.say("Removed %s from the catalogue", id)
}

// CatalogCategoriesCmd lists the categories.
type CatalogCategoriesCmd struct{ Output }

// Run runs the command.
func (c *CatalogCategoriesCmd) Run(ctx context.Context, g *Globals) error {
	all, err := get[view.Categories](ctx, g, apiPath("catalog", "categories"))
	if err != nil {
		return err
	}
	return c.print(g, all.Categories, table(row("FEEDS", "CATEGORY"), all.Categories, func(c view.Category) []string {
		return row(strconv.Itoa(c.Feeds), c.Name)
	})...)
}
