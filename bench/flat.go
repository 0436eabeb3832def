package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/rig"
	"github.com/tidings-fetch/tidings/internal/testing/storetest"
)

// flat measures the costs that must not grow with what surrounds a job.
type flat struct {
	Audience audience     `cmd:"" help:"A subscribe and a check, for feeds with few and with many readers."`
	Polls    polls        `cmd:"" help:"A check with a new entry, while long polls wait for other feeds."`
	Quiet    quiet        `cmd:"" help:"The time for a reader of quiet feeds to pass the entries of others."`
	Articles longArticles `cmd:"" help:"A page of the log, and what a webhook reads, with huge articles."`
	Imports  imports      `cmd:"" help:"Imports at once that share some feeds, on PostgreSQL."`
	Flood    flood        `cmd:"" help:"A feed that invents entries at each check, and its purge."`
}

// addUnpaced adds a feed whose checks wait for no turn.
func (t *tidings) addUnpaced(url string) (id string, err error) {
	if err := t.Unthrottle(feedurl.Host(url)); err != nil {
		return "", err
	}
	return t.add(url)
}

// insertRows runs statements on the store of a server, which is stopped meanwhile.
func (l *lab) insertRows(server *rig.Serve, statements ...string) error {
	server.Kill()
	db, err := sql.Open("sqlite", server.Data.Database())
	if err != nil {
		return err
	}
	for i := 0; i < len(statements) && err == nil; i++ {
		_, err = db.Exec(statements[i])
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := l.start(server); err != nil {
		return err
	}
	return awaitIdle("the server to count the readers", []*rig.Process{server.Process}, 50, 5*time.Minute)
}

// followers are statements that add readers, each with a feed. Both are expressions of the number n.
func followers(count int, reader, feedID string) []string {
	return []string{
		fmt.Sprintf(`%s INSERT INTO readers (id, plan, active_until) SELECT DISTINCT %s, 'free', %d FROM numbers`, storetest.Numbers(count), reader, feed.Forever.UnixMilli()),
		fmt.Sprintf(`%s INSERT INTO subscriptions (reader_id, feed_id) SELECT %s, %s FROM numbers`, storetest.Numbers(count), reader, feedID),
	}
}

type audience struct {
	Readers []int `default:"10,99,200000" help:"How many readers each feed has."`
}

func (a *audience) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t, urls, ids := &tidings{Serve: server}, make([]string, len(a.Readers)), make([]string, len(a.Readers))
	var rows []string
	for i, readers := range a.Readers {
		urls[i] = l.site.Feed(fmt.Sprint("/", i, ".xml"), publisher.Channel{}, l.site.Posts(5, time.Hour)...).URL()
		if ids[i], err = t.addUnpaced(urls[i]); err != nil {
			return err
		}
		rows = append(rows, followers(readers-1, fmt.Sprintf(`'%d-' || n`, i), `'`+ids[i]+`'`)...)
	}
	if err := l.insertRows(server, rows...); err != nil {
		return err
	}
	subscribes, checks := make([]samples, len(ids)), make([]samples, len(ids))
	for round := range 100 * len(ids) {
		time.Sleep(50 * time.Millisecond) // Temporal reads its new tasks at most this often
		i, began := round%len(ids), time.Now()
		_, err := t.Subscribe("newcomer", urls[i])
		subscribes[i].add(time.Since(began))
		if err = errors.Join(err, t.Call(http.MethodDelete, "/v1/readers/newcomer", nil, nil), timeRefresh(t, ids[i], &checks[i])); err != nil {
			return err
		}
	}
	for i, readers := range a.Readers {
		fmt.Printf("%d readers\n  a subscribe: %s\n  a check: %s\n", readers, &subscribes[i], &checks[i])
	}
	return nil
}

type quiet struct {
	Feeds   []int `default:"500,1999,2000,5000" help:"How many quiet feeds each reader has."`
	Entries int   `default:"500000" help:"How many entries the others have."`
}

func (q *quiet) Run(l *lab) error {
	server, err := l.serveSeeded(1000, q.Entries)
	if err != nil {
		return err
	}
	var rows []string
	for _, feeds := range q.Feeds {
		id := fmt.Sprintf(`'quiet%d-' || n`, feeds)
		rows = append(rows, storetest.Numbers(feeds)+` INSERT INTO feeds (id, url, host, site, added_at) SELECT `+id+`, '', '', '', 1 FROM numbers`)
		rows = append(rows, followers(feeds, fmt.Sprintf(`'quiet%d'`, feeds), id)...)
	}
	err = l.insertRows(server, rows...)
	fmt.Println("| | median ms | worst ms |\n|---|---|---|")
	for i := 0; i < len(q.Feeds) && err == nil; i++ {
		err = timeGet(server, fmt.Sprint("/v1/entries?reader=quiet", q.Feeds[i]))
	}
	return err
}
