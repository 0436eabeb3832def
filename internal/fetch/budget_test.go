package fetch

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

// sender yields a body's megabytes after its first at a pace. It then ends, or stalls until it is cut off.
type sender struct {
	megabytes int
	each      time.Duration
	stalls    bool
	ctx       context.Context
}

func (s *sender) Read(p []byte) (int, error) {
	if s.megabytes > 0 {
		s.megabytes--
		time.Sleep(s.each)
		return len(p), nil
	}
	if s.stalls {
		<-s.ctx.Done()
	}
	return 0, io.EOF
}

// receive runs a download in the background, and closes its response.
func receive(t *testing.T, b *budget, s sender) <-chan error {
	done := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		s.ctx = ctx
		resp, clock := &Response{}, &clock{cancel: cancel, start: time.Now(), allowance: time.Hour}
		err := b.readRest(ctx, resp, &s, Policies[Check], clock)
		clock.stop()
		resp.Close()
		done <- err
	}()
	return done
}

func TestSlowDownloadsGiveWayOnlyWhenMemoryRunsOut(t *testing.T) {
	for _, c := range []struct{ drips, megabytes, cutOff int }{{3, 9, 0}, {3, 48, 0}, {4, 48, 1}, {20, 9, 5}} {
		synctest.Test(t, func(t *testing.T) {
			b := newBudget()
			var drips []<-chan error
			for range c.drips {
				drips = append(drips, receive(t, b, sender{megabytes: c.megabytes, stalls: true}))
				time.Sleep(time.Millisecond)
			}
			began := time.Now()
			testkit.OK(t, <-receive(t, b, sender{megabytes: 10}))
			if took := time.Since(began); took > 2*slowChunk {
				t.Errorf("%+v: a quick body waited %s", c, took)
			}
			synctest.Wait()
			cutOff := 0
			for _, drip := range drips {
				if len(drip) > 0 && errors.Is(<-drip, errBusy) {
					cutOff++
				}
			}
			if (cutOff == 0) != (c.cutOff == 0) || cutOff > 2*c.cutOff {
				t.Errorf("%+v: %d were cut off", c, cutOff)
			}
		})
	}
}

func TestQuickDownloadsAllFinishWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, random := newBudget(), rand.New(rand.NewPCG(1, 2))
		var all []<-chan error
		for range 12 {
			all = append(all, receive(t, b, sender{megabytes: 20 + random.IntN(bodyChunks-20), each: time.Duration(10+random.IntN(5)) * time.Millisecond}))
		}
		for _, done := range all {
			testkit.OK(t, <-done)
		}
		testkit.Same(t, "free chunks", b.free, budgetChunks)
	})
}

func TestARequestPastTheSlowLimitIsHeld(t *testing.T) {
	r := newRig(t)
	r.mux.Handle("/silent", endless("", "", 10*time.Millisecond))
	limit, silent := r.LimitSlow(1), Request{URL: r.url("a.test/silent")}
	limit.after = 0
	ctx, cancel := context.WithCancel(t.Context())
	first := make(chan error)
	go func() { first <- errOf(limit.Do(ctx, silent)) }()
	testkit.Eventually(t, "the first to count as slow", func() bool { return len(limit.places) == 1 })

	if held, ok := errors.AsType[*Held](errOf(limit.Do(t.Context(), silent))); !ok || !strings.Contains(held.Reason, "slow sites") {
		t.Errorf("the second gave %v", held)
	}
	patient := *limit
	patient.after = time.Hour
	r.must(patient.Do(t.Context(), Request{URL: r.url("a.test/quick")}))

	cancel()
	testkit.Same(t, "the first was left to run", errors.Is(<-first, context.Canceled), true)
	testkit.Eventually(t, "its place to be free", func() bool { return len(limit.places) == 0 })
}

func TestATimeOutWaitsForItsTurnInItsPlace(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Limits.Total = time.Second })
	r.mux.Handle("/silent", endless("", "", 10*time.Millisecond))
	limit, silent := r.LimitSlow(2), Request{URL: r.url("a.test/silent")}
	limit.after, limit.timeouts = 0, rate.NewLimiter(rate.Every(time.Hour), 1)
	r.wantFailure(errOf(limit.Do(t.Context(), silent)), Timeout, "limit of 1 s")

	ctx, cancel := context.WithCancel(t.Context())
	second := make(chan error)
	go func() { second <- errOf(limit.Do(ctx, silent)) }()
	testkit.Eventually(t, "the second to wait", func() bool { return limit.timeouts.Tokens() < 0 })
	testkit.Same(t, "places taken", len(limit.places), 1)
	cancel()
	r.wantFailure(<-second, Timeout, "limit of 1 s")
}

func TestOnlyAMissedPulseIsAFreeze(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		running, stopped := watchFreeze(), watchFreeze()
		stopped.timer.Reset(minFreeze)
		time.Sleep(time.Minute)
		testkit.Same(t, "frozen", []bool{running.stop(), stopped.stop()}, []bool{false, true})
	})
}
