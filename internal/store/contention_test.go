package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/testing/storetest"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func TestTheLogsLockIsHeldForTwoRoundTrips(t *testing.T) {
	var r relay
	s := fixture{r.open(t), t, t.Context()}
	id := s.addFeed("https://a.test/")
	for _, first := range []int64{1, 201} { // the first prepares the statements
		s.write(func(tx *store.Tx) error {
			defer r.trips.Store(0)
			tx.Announce(noon, feed.EntryRef{FeedID: id, ID: 1})
			return storetest.AddEntries(s.ctx, tx, id, drafts(first, first+199), noon)
		})
	}
	testkit.Same(t, "round trips, with the one that takes the lock", r.trips.Load(), 3)
	testkit.Same(t, "entries", len(s.logged(store.LogFilter{})), 400)
}

func TestAYieldingWriteLetsOneThatLocksInTheOtherOrderPass(t *testing.T) {
	s := fixture{storetest.Open(t, storetest.PostgresURL(t)), t, t.Context()}
	a, b := s.addFeed("https://a.test/"), s.addFeed("https://b.test/")
	lock := func(tx *store.Tx, id string) error {
		_, err := tx.LockFeed(s.ctx, id, noon)
		return err
	}
	startedOver, yielded, merges := make(chan struct{}), make(chan error, 1), 0
	s.write(func(tx *store.Tx) error {
		merges++
		s.ok(lock(tx, b))
		passed, tries := make(chan struct{}), 0
		defer close(passed)
		go func() {
			yielded <- s.WriteYielding(s.ctx, func(tx *store.Tx) error {
				if tries++; tries == 2 {
					close(startedOver)
					<-passed
				}
				return errors.Join(lock(tx, a), lock(tx, b))
			})
		}()
		<-startedOver
		return lock(tx, a)
	})
	s.ok(<-yielded)
	testkit.Same(t, "tries of the other", merges, 1)
}

func TestAnEntryWakesOnlyThoseWhoWaitForIt(t *testing.T) {
	onBoth(t, func(t *testing.T, s fixture) {
		busy, quiet, former := s.addFeed("https://a.test/", "ann"), s.addFeed("https://b.test/", "bob"), s.addFeed("https://c.test/")
		crowded := s.addFeed("https://d.test/", "a", "b", "c", "d", "zoe")
		s.write(func(tx *store.Tx) error { return tx.Merge(s.ctx, former, busy, 1) })
		filters := []store.LogFilter{{}, {Reader: "ann"}, {Reader: "bob"}, {Reader: "zoe"}, {Feed: busy}, {Feed: former}, {Feed: quiet}}
		for id, want := range map[string][]int{busy: {0, 1, 4, 5}, quiet: {0, 2, 6}, crowded: {0, 3}} {
			head := testkit.Must(s.LogHead(s.ctx))
			s.addEntries(id, noon, drafts(1, 2))
			testkit.Same(t, "woken", testkit.Must(s.Woken(s.ctx, head, filters)), want)
		}
	})
}

func TestAReaderGetsTheSameEntriesWhateverTheSizeOfTheirList(t *testing.T) {
	onBoth(t, func(t *testing.T, s fixture) {
		busy, own := s.addFeed("https://busy.test/"), s.addFeed("https://own.test/", "one", "many")
		s.write(func(tx *store.Tx) error {
			for n := range 300 {
				f := testkit.Must(storetest.EnsureFeed(s.ctx, tx, fmt.Sprint("https://quiet.test/", n), noon))
				s.ok(tx.Subscribe(s.ctx, "many", feed.Subscription{FeedID: f.ID}))
			}
			return nil
		})
		var want []int64
		for n, random := int64(1), rand.New(rand.NewPCG(1, 2)); n < 900; {
			others := random.Int64N(150)
			s.addEntries(busy, noon, drafts(n, n+others))
			s.addEntries(own, noon, drafts(n, n))
			want, n = append(want, n), n+others+1
		}
		for _, reader := range []string{"one", "many"} {
			for _, limit := range []int{1, 5, 100} {
				var got []int64
				for filter := (store.LogFilter{Reader: reader, Limit: limit}); ; {
					entries, next, err := s.Log(s.ctx, filter)
					s.ok(err)
					if filter.After = next; len(entries) == 0 {
						break
					}
					for _, e := range entries {
						got = append(got, e.ID)
					}
				}
				testkit.Same(t, fmt.Sprint(reader, " by ", limit), got, want)
			}
		}
	})
}

func TestACheckEndsInOneRoundTripAndTheCommit(t *testing.T) {
	var r relay
	s := fixture{r.open(t), t, t.Context()}
	id := s.addFeed("https://a.test/")
	for number := range int64(2) { // the first prepares the statements
		s.write(func(tx *store.Tx) error {
			before := testkit.Must(tx.LockFeed(s.ctx, id, noon))
			after := before
			after.Checks = number + 1
			r.trips.Store(0)
			tx.Expect(contract.Feed, id, noon)
			return tx.EndCheck(s.ctx, &before, &after, &feed.Check{Number: after.Checks, At: noon}, noon)
		})
	}
	testkit.Same(t, "round trips", r.trips.Load(), 2)
	testkit.Same(t, "checks counted", testkit.Must(s.Feed(s.ctx, id, noon)).Checks, 2)
	testkit.Same(t, "checks stored", len(testkit.Must(s.Checks(s.ctx, id, 0, 10))), 2)
	testkit.Same(t, "wake-ups", testkit.Must(s.CountWakeups(s.ctx, noon.Add(store.Grace), noon.Add(store.Grace))), 1)
}

func TestALightWriteOfEntriesIsRepeatedAsALastingOne(t *testing.T) {
	onBoth(t, func(t *testing.T, s fixture) {
		id := s.addFeed("https://a.test/")
		for entries, want := range []int{1, 2} {
			runs := 0
			s.ok(s.WriteLight(s.ctx, func(tx *store.Tx) error {
				runs++
				return storetest.AddEntries(s.ctx, tx, id, drafts(1, int64(entries)), noon)
			}))
			testkit.Same(t, "runs", runs, want)
			testkit.Same(t, "entries", len(s.logged(store.LogFilter{})), entries)
		}
	})
}
