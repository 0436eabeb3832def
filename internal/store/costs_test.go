//go:build unix

package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/testing/storetest"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// loopOnCPU reports the CPU time of the whole process, which includes SQLite's.
func loopOnCPU(b *testing.B, op func()) {
	began := cpuTime()
	for b.Loop() {
		op()
	}
	b.ReportMetric((cpuTime()-began).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

// seeded opens a SQLite store from storetest.Seed, after some more statements.
func seeded(b *testing.B, feeds, entries int, statements ...string) *store.Store {
	location := storetest.Locations["sqlite"](b)
	testkit.OK(b, storetest.Seed(b.Context(), location, feeds, entries))
	db := testkit.Must(sql.Open("sqlite", location))
	for _, statement := range statements {
		testkit.Must(db.Exec(statement))
	}
	testkit.OK(b, db.Close())
	return storetest.Open(b, location)
}

func addDrafts(b *testing.B, st *store.Store, id string, entries []feed.Draft) {
	if err := st.Write(b.Context(), func(tx *store.Tx) error { return storetest.AddEntries(b.Context(), tx, id, entries, noon) }); err != nil {
		b.Error(err)
	}
}

// Fifty entries a second are written to a feed that none of the waiting readers follows.
func BenchmarkEntryWhileOthersWait(b *testing.B) {
	for _, readers := range []int{0, 2000} {
		b.Run(fmt.Sprint(readers), func(b *testing.B) {
			st := seeded(b, 2, 0, storetest.Numbers(2000)+`INSERT INTO readers (id, plan, active_until) SELECT 'r' || n, 'free', 1 FROM numbers`,
				storetest.Numbers(2000)+`INSERT INTO subscriptions (feed_id, reader_id) SELECT '`+storetest.FeedID(1)+`', 'r' || n FROM numbers`)
			ctx, stop := context.WithCancel(b.Context())
			var polls sync.WaitGroup
			for n := range readers {
				polls.Go(func() {
					filter := store.LogFilter{Reader: fmt.Sprint("r", n+1), Limit: 100}
					for st.AwaitLog(ctx, filter) == nil {
						_, filter.After, _ = st.Log(ctx, filter)
					}
				})
			}
			time.Sleep(3 * time.Second) // for all to begin waiting
			var n int64
			loopOnCPU(b, func() {
				n++
				addDrafts(b, st, storetest.FeedID(0), drafts(n, n))
				time.Sleep(20 * time.Millisecond)
			})
			stop()
			polls.Wait()
		})
	}
}

// Twelve writers store entries in a PostgreSQL that is 1 ms further away.
func BenchmarkWritersOfADistantLog(b *testing.B) {
	for _, each := range []int64{1, 20, 200} {
		b.Run(fmt.Sprint(each), func(b *testing.B) {
			st := (&relay{delay: time.Millisecond}).open(b)
			ids := make([]string, 12)
			for i := range ids {
				ids[i] = ensureFeed(b, st, fmt.Sprint("https://a.test/", i))
			}
			var last atomic.Int64
			round := func() {
				var writers sync.WaitGroup
				for _, id := range ids {
					n := last.Add(each)
					writers.Go(func() { addDrafts(b, st, id, drafts(n-each+1, n)) })
				}
				writers.Wait()
			}
			round() // prepares the statements
			for b.Loop() {
				round()
			}
			b.ReportMetric(float64(b.N*len(ids))/b.Elapsed().Seconds(), "commits/s")
		})
	}
}

// A feed is read, and then joined as a subscribe does it. Of its readers, one in ten has lapsed.
func BenchmarkAudience(b *testing.B) {
	for _, readers := range []int{10, 99, 200_000} {
		b.Run(fmt.Sprint(readers), func(b *testing.B) {
			ctx, id := b.Context(), storetest.FeedID(0)
			st := seeded(b, 1, 0, `DELETE FROM subscriptions`,
				storetest.Numbers(readers)+`INSERT INTO readers (id, plan, active_until) SELECT 'r' || n, 'free', (n % 10) * 2000000000000 + n FROM numbers`,
				storetest.Numbers(readers)+`INSERT INTO subscriptions (feed_id, reader_id) SELECT '`+id+`', 'r' || n FROM numbers`)
			testkit.OK(b, st.Tally(ctx, noon))
			b.Run("read", func(b *testing.B) {
				loopOnCPU(b, func() { testkit.Same(b, "subscribers", testkit.Must(st.Feed(ctx, id, noon)).Subscribers, readers) })
			})
			b.Run("join and leave", func(b *testing.B) {
				update := func(change func(*store.Tx) error) {
					testkit.OK(b, st.Write(ctx, func(tx *store.Tx) error {
						f := testkit.Must(tx.LockFeed(ctx, id, noon))
						return errors.Join(change(tx), tx.RereadAudience(ctx, &f, noon), tx.SaveFeed(ctx, &f, &f, noon))
					}))
				}
				loopOnCPU(b, func() {
					update(func(tx *store.Tx) error { return tx.Subscribe(ctx, "few", feed.Subscription{FeedID: id}) })
					update(func(tx *store.Tx) error { return tx.Unsubscribe(ctx, "few", id, noon) })
				})
			})
		})
	}
}

func ensureFeed(b *testing.B, st *store.Store, url string) (id string) {
	testkit.OK(b, st.Write(b.Context(), func(tx *store.Tx) error {
		f, err := storetest.EnsureFeed(b.Context(), tx, url, noon)
		id = f.ID
		return err
	}))
	return id
}
