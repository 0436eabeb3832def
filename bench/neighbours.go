package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidings-fetch/tidings/internal/testing/publisher"
)

// neighbours measures what some feeds or webhooks cost the others.
type neighbours struct {
	Drip     drip      `cmd:"" help:"A large feed's check beside sites that drip large bodies."`
	Silent   silent    `cmd:"" help:"A healthy feed's checks beside sites that never answer."`
	Webhooks receivers `cmd:"" help:"The time until an entry has reached each of many webhooks."`
	Signals  signals   `cmd:"" help:"The longest history of a workflow under steady signals."`
}

type drip struct {
	Sites int `default:"3" help:"Sites that drip."`
	MB    int `default:"9" name:"mb" help:"What each sends before it slows down."`
}

func (d *drip) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t, padding := &tidings{Serve: server}, strings.Repeat(" ", 1<<20)
	small := l.site.Feed("/small.xml", publisher.Channel{}, l.site.Posts(5, time.Hour)...)
	id, err := t.add(l.site.Handle("/large.xml", publisher.Body("application/rss+xml", append(small.Bytes(), strings.Repeat(padding, 10)...))))
	if err != nil {
		return err
	}
	var begun atomic.Int64
	l.site.Handle("/drip.xml", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		begun.Add(1)
		for range d.MB {
			_, _ = fmt.Fprint(w, padding)
		}
		for ; r.Context().Err() == nil; time.Sleep(time.Second) {
			_, _ = fmt.Fprint(w, padding[:16<<10])
			_ = http.NewResponseController(w).Flush()
		}
	}))
	urls, err := l.onSites(d.Sites, "/drip.xml")
	if err != nil {
		return err
	}
	if err := t.importURLs(l.dir, urls, "--no-wait"); err != nil {
		return err
	}
	if err := await("the drips", time.Second, time.Minute, func() (bool, error) { return begun.Load() >= int64(d.Sites), nil }); err != nil {
		return err
	}
	time.Sleep(2 * time.Second)
	var took samples
	err = timeRefresh(t, id, &took)
	fmt.Printf("a check of 10 MB: %.0f ms; peak memory %d MB\n", took.percentile(100), t.PeakMemory()>>20)
	return err
}

type silent struct {
	Sites int  `default:"1500" help:"Sites that never answer."`
	Once  bool `help:"They answer once first, and so are checked in local activities."`
}

func (s *silent) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t := &tidings{Serve: server}
	feed := l.site.Feed("/quick.xml", publisher.Channel{}, l.site.Posts(5, time.Hour)...)
	// A site that takes over a second is checked through the task queue, and a quicker one is not.
	slowURL := l.site.Handle("/slow.xml", publisher.Slow(1100*time.Millisecond, feed))
	var ids [2]string
	for i, url := range []string{feed.URL(), slowURL} {
		if ids[i], err = t.add(url); err != nil {
			return err
		}
	}
	var asked atomic.Int64
	hang := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		<-r.Context().Done()
	})
	if err := s.fallSilent(l, t, feed, hang); err != nil {
		return err
	}
	var took [2]samples
	// Long enough for the last of them to time out, and to be recorded.
	for began := time.Now(); err == nil && time.Since(began) < 70*time.Second; time.Sleep(time.Second) {
		err = each(len(ids), func(i int) error { return timeRefresh(t, ids[i], &took[i]) })
	}
	fmt.Printf("a quick site: %s\na site that takes 1.1 s: %s\n%d requests got no answer; peak memory %d MB, CPU %s\n",
		&took[0], &took[1], asked.Load(), t.PeakMemory()>>20, t.CPU())
	return err
}

// fallSilent has every site's check begun, and answered by hang.
func (s *silent) fallSilent(l *lab, t *tidings, before, hang http.Handler) error {
	urls, err := l.onSites(s.Sites, "/silent.xml")
	if err != nil {
		return err
	}
	if !s.Once {
		l.site.Handle("/silent.xml", hang)
		return t.importURLs(l.dir, urls, "--no-wait")
	}
	l.site.Handle("/silent.xml", before)
	if err := t.importURLs(l.dir, urls); err != nil {
		return err
	}
	l.site.Handle("/silent.xml", hang)
	feeds, err := t.feeds("")
	if err != nil {
		return err
	}
	return each(len(feeds), func(i int) error { return t.refresh(feeds[i].ID) })
}

// onSites returns a path's URL on each of n new sites.
func (l *lab) onSites(n int, path string) ([]string, error) {
	urls, err := l.origins(1, n)
	for i := range urls {
		urls[i] += path
	}
	return urls, err
}
