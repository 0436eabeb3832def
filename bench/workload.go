package main

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tidings-fetch/tidings/internal/testing/publisher"
	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

const entriesPerFeed = 30

// Workload is the feeds and checks that each reader is given.
type Workload struct {
	Articles string `default:"../shared/corpus" help:"A folder of real feeds to take articles from."`
	Feeds    int    `default:"100" help:"How many feeds, each on a site of its own."`
	Rounds   int    `default:"25" help:"How many checks of each feed, for each kind of check."`
}

// reader is a system under test.
type reader interface {
	add(url string) (id string, err error)
	refresh(id string) error
	entries() (int, error)
	processes() []*rig.Process
}

// change is what a check finds.
type change int

const (
	notModified change = iota
	sameEntries
	oneNew
)

// A phase gives the change for the n-th check.
type phase struct {
	name   string
	change func(n int) change
}

var (
	mix    = phase{"mix", func(n int) change { return []change{0, 1, 0, 0, 1, 0, 2, 0, 1, 0}[n%10] }}
	phases = []phase{
		{"304", func(int) change { return notModified }},
		{"same entries", func(int) change { return sameEntries }},
		{"one new", func(int) change { return oneNew }},
		mix,
	}
)

// subject is one feed of the workload.
type subject struct {
	*publisher.Feed
	url, id string
	posts   int
	// answered gets the status of each request.
	answered chan int
}

// trial is a workload on one reader.
type trial struct {
	Workload
	reader
	site      *publisher.Site
	articles  []string
	subjects  []*subject
	published atomic.Int64
}

func (w Workload) prepare(l *lab, block int, r reader) (*trial, error) {
	t := &trial{Workload: w, reader: r, site: l.site}
	origins, err := l.origins(block, w.Feeds)
	if err == nil {
		t.articles, err = readArticles(w.Articles)
	}
	if err != nil {
		return nil, err
	}
	for i, origin := range origins {
		path := fmt.Sprintf("/%d/%d.xml", block, i)
		s := &subject{url: origin + path, answered: make(chan int, 8)}
		s.Feed = l.site.Feed(path, publisher.Channel{Title: "Feed " + path, Link: origin, Keep: entriesPerFeed})
		for age := entriesPerFeed; age > 0; age-- {
			t.publish(s, i, time.Now().AddDate(0, 0, -age))
		}
		l.site.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			noted := &statusNoter{w, http.StatusOK}
			s.ServeHTTP(noted, r)
			s.answered <- noted.status
		}))
		t.subjects = append(t.subjects, s)
	}
	return t, nil
}

func (t *trial) publish(s *subject, i int, date time.Time) {
	s.posts++
	post := t.site.Post(int(t.published.Add(1)))
	post.Date, post.HTML = date, t.articles[(i*7+s.posts)%len(t.articles)]
	s.Publish(post)
}

func (t *trial) meanBytes() (total int) {
	for _, s := range t.subjects {
		total += len(s.Bytes())
	}
	return total / len(t.subjects)
}

// trials are one workload on several readers. They take turns, a batch of feeds at a time, so that a drift in
// the machine's speed meets them all alike. A reader's CPU is counted while it waits, too.
type trials []*trial

const batch = 50

// measure returns the CPU of each process of each reader, for one call of do.
func (ts trials) measure(rounds int, do func(t *trial, round, feed int) error) (ms [][]float64, err error) {
	var processes []*rig.Process
	for _, t := range ts {
		processes = append(processes, t.processes()...)
	}
	feeds := ts[0].Feeds
	all, err := cpuPer(rounds*feeds, processes, func() error {
		for round := range rounds {
			for first := 0; first < feeds; first += batch {
				for _, t := range ts {
					if err := each(min(batch, feeds-first), func(i int) error { return do(t, round, first+i) }); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, t := range ts {
		n := len(t.processes())
		ms, all = append(ms, all[:n]), all[n:]
	}
	return ms, nil
}

func (ts trials) addAll() ([][]float64, error) {
	return ts.measure(1, func(t *trial, _, i int) (err error) {
		s := t.subjects[i]
		if s.id, err = t.add(s.url); err == nil {
			<-s.answered
		}
		return err
	})
}

// checkAll runs a phase, and makes sure that the readers did all that they were asked.
func (ts trials) checkAll(p phase) ([][]float64, error) {
	ms, err := ts.measure(ts[0].Rounds, func(t *trial, round, i int) error { return t.check(i, p.change(i+round)) })
	if err != nil {
		return nil, err
	}
	for _, t := range ts {
		if stored, err := t.entries(); err != nil || stored != int(t.published.Load()) {
			return nil, errors.Join(err, fmt.Errorf("%s: %d entries are stored of %d", p.name, stored, t.published.Load()))
		}
	}
	return ms, nil
}

func (t *trial) check(i int, c change) error {
	s, want := t.subjects[i], http.StatusOK
	switch c {
	case notModified:
		want = http.StatusNotModified
	case sameEntries:
		s.Rebuild()
	case oneNew:
		t.publish(s, i, time.Now())
	}
	if err := t.refresh(s.id); err != nil {
		return err
	}
	select {
	case status := <-s.answered:
		if status != want {
			return fmt.Errorf("%s was answered %d, not %d", s.url, status, want)
		}
		return nil
	case <-time.After(time.Minute):
		return fmt.Errorf("%s was not checked", s.url)
	}
}

type statusNoter struct {
	http.ResponseWriter
	status int
}

func (n *statusNoter) WriteHeader(status int) {
	n.status = status
	n.ResponseWriter.WriteHeader(status)
}
