package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidings-fetch/tidings/client"
	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/rig"
	"github.com/tidings-fetch/tidings/internal/testing/storetest"
)

type reads struct {
	Feeds    int  `default:"100000" help:"How many feeds to seed."`
	Entries  int  `default:"1000000" help:"How many entries."`
	Postgres bool `help:"Keep the store in PostgreSQL."`
}

func (r *reads) Run(l *lab) error {
	var database []string
	if r.Postgres {
		postgres, err := rig.StartPostgres()
		if err != nil {
			return err
		}
		l.cleanup(postgres.Close)
		database = []string{"--db", postgres.URL()}
	}
	server, err := l.serveSeeded(r.Feeds, r.Entries, database...)
	if err != nil {
		return err
	}
	fmt.Println("| | median ms | worst ms |\n|---|---|---|")
	if err := r.timeRequests(server); err != nil {
		return err
	}
	return r.timeCommands(l, server)
}

// serveSeeded starts a server on a store from storetest.Seed. database is nothing, or --db and a URL.
func (l *lab) serveSeeded(feeds, entries int, database ...string) (*rig.Serve, error) {
	// Seeding after a first start keeps the server from rebuilding a workflow for every feed.
	server, err := l.serve(database...)
	if err != nil {
		return nil, err
	}
	server.Kill()
	location := server.Data.Database()
	if len(database) > 0 {
		location = database[1]
	}
	if err := storetest.Seed(context.Background(), location, feeds, entries); err != nil {
		return nil, err
	}
	began := time.Now()
	err = l.start(server, database...)
	fmt.Printf("ready in %s\n\n", time.Since(began).Round(10*time.Millisecond))
	return server, err
}

func (r *reads) timeRequests(server *rig.Serve) error {
	var first client.EntryPage
	if err := server.Get("/v1/entries?limit=1000&reader=few", &first); err != nil {
		return err
	}
	timelines, err := timelinePaths(server)
	if err != nil {
		return err
	}
	big, some := storetest.FeedID(0), storetest.FeedID(r.Feeds/2)
	for _, path := range append(timelines,
		"/v1/entries?limit=1000", "/v1/entries?limit=1000&after="+first.Next, "/v1/entries?limit=1000&feed="+big,
		"/v1/entries?limit=1000&reader=default", "/v1/entries?limit=1000&reader=few",
		"/v1/feeds?limit=1000", "/v1/feeds?limit=1000&reader=default", "/v1/feeds?limit=1000&status=failing",
		"/v1/feeds?status=blocked", "/v1/feeds?domain=site7.test", "/v1/feeds?url="+storetest.FeedURL(7),
		"/v1/feeds/"+some, "/v1/feeds/"+some+"/checks", "/v1/feeds/"+big+"/analytics",
		"/v1/entries?limit=1000&content=false", "/v1/entries/"+first.Entries[0].ID, "/v1/events?limit=1000", "/v1/events?reader=default",
		"/v1/readers/default/subscriptions?limit=1000", "/v1/tokens", "/v1/webhooks", "/healthz",
		"/v1/readers/few/opml", "/v1/readers/default/opml", "/v1/catalog?q=garden", "/v1/domains/site7.test", "/metrics",
		"/", "/feeds", "/feeds?q=chess+weekly", "/feeds?q=nothing-like-it", "/feeds/"+big, "/catalog", "/bot",
		"/feeds?status=unfetched", "/feeds?q="+storetest.FeedURL(7), "/reference",
		"/feeds/"+big+"/entries", "/feeds/"+big+"/readers", "/feeds/"+big+"/events", "/entries/"+first.Entries[0].ID,
		"/import", "/domains", "/domains/site7.test", "/webhooks",
	) {
		if err := timeGet(server, path); err != nil {
			return err
		}
	}
	return nil
}

func timeGet(server *rig.Serve, path string) error {
	return timeRow("GET "+path, func(took *samples) error {
		began := time.Now()
		defer func() { took.add(time.Since(began)) }()
		return server.Get(path, nil)
	})
}

// timelinePaths lists a page of 50 at the start and at the thousandth entry, or at the last page, for readers of each size.
func timelinePaths(server *rig.Serve) (paths []string, err error) {
	for _, feeds := range storetest.ReaderSizes {
		first := fmt.Sprint("/v1/timeline?limit=50&reader=of", feeds)
		deep := first
		for range 20 {
			var page client.TimelinePage
			if err := server.Get(deep, &page); err != nil {
				return nil, err
			}
			if page.Next != nil {
				deep = first + "&after=" + *page.Next
			}
		}
		paths = append(paths, first, deep)
	}
	return paths, nil
}

func (r *reads) timeCommands(l *lab, server *rig.Serve) error {
	some := storetest.FeedID(r.Feeds / 2)
	lines := []string{
		"--version", "show " + some, "list --reader few", "list", "entries --feed " + storetest.FeedID(0), "export", "boost " + some,
		"timeline --reader few", "events --reader few", "subscriptions --reader few", "open", "backfill " + some, "token add bench --role read",
		"find " + l.site.Feed("/found.xml", publisher.Channel{}, l.site.Posts(30, time.Hour)...).URL(),
	}
	for _, line := range lines {
		if err := timeRow("tidings "+line, func(took *samples) error { return timeCommand(server.Client(strings.Fields(line)...), took) }); err != nil {
			return err
		}
	}
	if r.Postgres {
		return nil
	}
	file := filepath.Join(l.dir, "backup.db")
	if err := timeRow("tidings backup", func(took *samples) error { return timeCommand(server.Client("backup", "--force", file), took) }); err != nil {
		return err
	}
	server.Kill()
	return timeRow("tidings restore", func(took *samples) error { return timeCommand(server.Client("restore", file), took) })
}

// timeRow repeats a measurement nine times, or for three seconds if that is less.
func timeRow(name string, measure func(*samples) error) error {
	var took samples
	for began := time.Now(); took.count() < 9 && time.Since(began) < 3*time.Second; {
		if err := measure(&took); err != nil {
			return err
		}
	}
	fmt.Printf("| `%s` | %.1f | %.1f |\n", name, took.percentile(50), took.percentile(100))
	return nil
}
