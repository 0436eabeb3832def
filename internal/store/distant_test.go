package store_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/testing/storetest"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func addDrafts(b *testing.B, st *store.Store, id string, entries []feed.Draft) {
	if err := st.Write(b.Context(), func(tx *store.Tx) error { return storetest.AddEntries(b.Context(), tx, id, entries, noon) }); err != nil {
		b.Error(err)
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

func ensureFeed(b *testing.B, st *store.Store, url string) (id string) {
	testkit.OK(b, st.Write(b.Context(), func(tx *store.Tx) error {
		f, err := storetest.EnsureFeed(b.Context(), tx, url, noon)
		id = f.ID
		return err
	}))
	return id
}
