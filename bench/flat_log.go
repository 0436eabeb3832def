package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidings-fetch/tidings/client"
	"github.com/tidings-fetch/tidings/internal/testing/publisher"
)

type polls struct {
	Waiting int `default:"2000" help:"How many long polls wait."`
}

func (p *polls) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t := &tidings{Serve: server}
	other, err := t.add(l.site.Feed("/quiet.xml", publisher.Channel{}).URL())
	if err == nil {
		err = l.insertRows(server, followers(p.Waiting, `'r' || n`, `'`+other+`'`)...)
	}
	for round := 0; round < 4 && err == nil; round++ {
		err = checkBesidePolls(l, t, fmt.Sprint("/busy", round, ".xml"), round%2*p.Waiting)
	}
	return err
}

// checkBesidePolls has a feed of its own, since a check costs more as the feed's posts add up.
func checkBesidePolls(l *lab, t *tidings, path string, waiting int) error {
	const checks = 200
	busy, asked := l.site.Feed(path, publisher.Channel{Keep: 5}, l.site.Post(0)), make(chan struct{}, 1)
	id, err := t.addUnpaced(l.site.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		busy.ServeHTTP(w, r)
		asked <- struct{}{}
	})))
	if err != nil {
		return err
	}
	<-asked
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	var ended atomic.Int64
	for n := range waiting {
		go func() {
			defer ended.Add(1)
			t.longPoll(ctx, fmt.Sprint("r", n+1))
		}()
	}
	time.Sleep(12 * time.Second) // for all to begin waiting, and for the last round's timers
	ms, err := cpuPer(checks, t.processes(), func() (err error) {
		for n := 1; n <= checks && err == nil; n++ {
			busy.Publish(l.site.Post(n))
			if err = t.refresh(id); err == nil {
				<-asked
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	if ended.Load() > 0 {
		return fmt.Errorf("%d polls ended before the checks did", ended.Load())
	}
	fmt.Printf("%d waiting: %.1f ms of CPU for a check with a new entry\n", waiting, sum(ms))
	return nil
}

// longPoll waits once for a reader's entries.
func (t *tidings) longPoll(ctx context.Context, reader string) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, t.URL+"/v1/entries?wait=60&reader="+reader, nil) // the URL is valid
	req.Header = t.Header.Clone()
	if resp, err := http.DefaultClient.Do(req); err == nil {
		_ = resp.Body.Close()
	}
}

type longArticles struct {
	Count int `default:"40" help:"How many articles of 3.5 MB."`
}

func (a *longArticles) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t, feed := &tidings{Serve: server}, l.site.Feed("/feed.xml", publisher.Channel{Keep: 1})
	id, err := t.addUnpaced(feed.URL())
	for n := 0; n < a.Count && err == nil; n++ {
		post := l.site.Post(n)
		post.HTML = strings.Repeat(fmt.Sprintf("<p>Article %3d, in 35 bytes each</p>", n), 100_000)
		feed.Publish(post)
		err = timeRefresh(t, id, new(samples))
	}
	if err != nil {
		return err
	}
	var page string
	if err := t.Get("/v1/entries", &page); err != nil {
		return err
	}
	var sent atomic.Int64
	url := l.site.Handle("/app", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		sent.Add(n)
	}))
	before := t.BytesRead()
	if err := t.Call(http.MethodPost, "/v1/webhooks", map[string]string{"url": url, "after": "0"}, nil); err != nil {
		return err
	}
	err = await("the webhook", time.Second, 5*time.Minute, func() (bool, error) {
		var list client.WebhookPage
		err := t.Get("/v1/webhooks", &list)
		return err == nil && list.Webhooks[0].Lag == 0, err
	})
	fmt.Printf("a page of the log: %.1f MB\na webhook: %d MB read to send %d MB\n", float64(len(page))/1e6, (t.BytesRead()-before)/1e6, sent.Load()/1e6)
	return err
}
