package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

// clients is how many calls are in flight at once.
const clients = 4

// each calls do for 0 to n-1, from a few clients.
func each(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(clients)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// cpuPer returns the milliseconds of CPU that each process spends on one of n pieces of work.
// It waits a little longer, for what they finish in the background.
func cpuPer(n int, processes []*rig.Process, work func() error) (ms []float64, err error) {
	before := make([]time.Duration, len(processes))
	for i, p := range processes {
		before[i] = p.CPU()
	}
	if err := work(); err != nil {
		return nil, err
	}
	time.Sleep(2 * time.Second)
	for i, p := range processes {
		ms = append(ms, milliseconds(p.CPU()-before[i])/float64(n))
	}
	return ms, nil
}

// awaitIdle waits until the processes take less than busyMS of CPU in two seconds.
func awaitIdle(what string, processes []*rig.Process, busyMS float64, limit time.Duration) error {
	return await(what, 0, limit, func() (bool, error) {
		ms, err := cpuPer(1, processes, func() error { return nil })
		return sum(ms) < busyMS, err
	})
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// await polls until done says so.
func await(what string, every, limit time.Duration, done func() (bool, error)) error {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(every) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("waited %s for %s", limit, what)
}

// samples collects durations from many goroutines.
type samples struct {
	mu    sync.Mutex
	taken []time.Duration
}

func (s *samples) add(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken = append(s.taken, d)
}

func (s *samples) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.taken)
}

// percentile is in milliseconds.
func (s *samples) percentile(p int) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.Sort(s.taken)
	return milliseconds(s.taken[(len(s.taken)*p+99)/100-1])
}

func (s *samples) String() string {
	if s.count() == 0 {
		return "no samples"
	}
	return fmt.Sprintf("median %.1f ms, 99th percentile %.1f ms, worst %.1f ms, of %d", s.percentile(50), s.percentile(99), s.percentile(100), s.count())
}

// metric adds up the series of a Prometheus metric that begin with a prefix.
func metric(api rig.API, prefix string) (total float64, err error) {
	var text string
	if err := api.Get("/metrics", &text); err != nil {
		return 0, err
	}
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			total += value
		}
	}
	return total, nil
}

func timeCommand(cmd *exec.Cmd, took *samples) error {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, &complaint)
	}
	took.add(time.Since(began))
	return nil
}
