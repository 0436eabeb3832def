package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tidings-fetch/tidings/client"
	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

type imports struct {
	Count int `default:"12" help:"How many imports at once."`
	Feeds int `default:"500" help:"How many feeds each has, picked from twice as many."`
}

func (m *imports) Run(l *lab) error {
	postgres, err := rig.StartPostgres()
	if err != nil {
		return err
	}
	l.cleanup(postgres.Close)
	server, err := l.serve("--db", postgres.URL())
	if err != nil {
		return err
	}
	newCrowd(l.site)
	origins, err := l.origins(1, 100)
	if err != nil {
		return err
	}
	var group errgroup.Group
	var took samples
	for n := range m.Count {
		urls := crowdURLs(origins, 2*m.Feeds)
		rand.Shuffle(len(urls), reflect.Swapper(urls))
		group.Go(func() error {
			began := time.Now()
			defer func() { took.add(time.Since(began)) }()
			return server.Call(http.MethodPost, fmt.Sprint("/v1/readers/r", n, "/opml"), strings.Join(urls[:m.Feeds], "\n"), nil)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	time.Sleep(11 * time.Second) // until PostgreSQL's statistics are current
	deadlocks, err := postgres.Number(`SELECT 1`, `SELECT sum(deadlocks)::bigint FROM pg_stat_database`)
	fmt.Printf("all were stored: %s; %d deadlocks\n", &took, deadlocks)
	return err
}

type flood struct {
	Entries int `default:"5000" help:"How many new entries each check finds."`
}

func (f *flood) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t, site := &tidings{Serve: server}, l.site.Feed("/flood.xml", publisher.Channel{Keep: f.Entries})
	id, err := t.addUnpaced(site.URL())
	var feed client.Feed
	for check := 0; err == nil && feed.ErrorCode == nil; check++ {
		posts := make([]publisher.Entry, f.Entries)
		for i := range posts {
			posts[i] = l.site.Post(check*f.Entries + i)
		}
		site.Publish(posts...)
		if err = timeRefresh(t, id, new(samples)); err == nil {
			err = t.Get("/v1/feeds/"+id, &feed)
		}
	}
	if err != nil {
		return err
	}
	stored, err := t.entries()
	if err != nil {
		return err
	}
	fmt.Printf("with %d entries stored, a check fails with %s\n", stored, *feed.ErrorCode)

	purged := make(chan error, 1)
	go func() { purged <- t.Call(http.MethodDelete, "/v1/feeds/"+id, nil, nil) }()
	var writes samples
	for len(purged) == 0 {
		began := time.Now()
		if err := t.Call(http.MethodPut, fmt.Sprint("/v1/readers/r", writes.count()), `{"plan": "pro"}`, nil); err != nil {
			return err
		}
		writes.add(time.Since(began))
	}
	fmt.Printf("a write during its purge: %s\n", &writes)
	return <-purged
}
