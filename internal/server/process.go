// Package server assembles the two kinds of process, `serve` and `worker`, from the other packages.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/tidings-fetch/tidings/activities"
	"github.com/tidings-fetch/tidings/internal/check"
	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/fetch"
	"github.com/tidings-fetch/tidings/internal/fetch/botauth"
	"github.com/tidings-fetch/tidings/internal/fetch/browser"
	"github.com/tidings-fetch/tidings/internal/server/datadir"
	"github.com/tidings-fetch/tidings/internal/server/health"
	"github.com/tidings-fetch/tidings/internal/server/metrics"
	"github.com/tidings-fetch/tidings/internal/server/stats"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/validator"
	"github.com/tidings-fetch/tidings/worker"
)

// Config is what both kinds of process take.
type Config struct {
	Data datadir.Dir
	// Database is a PostgreSQL URL or a SQLite file; empty means the one in Data.
	Database string
	// Temporal is a cluster's address; empty means the embedded server.
	Temporal string
	Listen   string
	Pools    []contract.Pool

	SourceIP, PublicIP netip.Addr
	AllowNets          []netip.Prefix
	// LoopbackOnly keeps every request on this machine, for tests, the demo and the benchmark.
	LoopbackOnly bool
	Chromium     string

	// Connections to PostgreSQL, and how many workflows are kept in memory.
	Connections, WorkflowCache int

	// Drain is how long a stop may take. Running checks have most of it to finish.
	Drain   time.Duration
	Version string
	Log     *slog.Logger
}

// process is the parts that both kinds have. They are closed in the reverse of their opening.
type process struct {
	Config
	store     *store.Store
	bot       *botauth.Bot
	temporal  client.Client
	namespace string
	metrics   *metrics.Metrics
	observe   func(check.Event)
	load      activities.Load
	health    health.Monitor
	closers   []func()
	// hasNameAttribute says that the namespace has contract.AttributeName, which Tidings can do without.
	hasNameAttribute atomic.Bool
	warnOfName       sync.Once
	// embedded says that Temporal runs in this process.
	embedded bool
	// drainUntil is when running work must end. It is set before the closers run.
	drainUntil atomic.Pointer[time.Time]
	ballast    []byte
}

func newProcess(c Config) *process {
	slog.SetDefault(c.Log)     // or net/http and others would write plain text among the records
	runtime.MemProfileRate = 0 // Temporal links the profiler in, which would sample all the time
	return &process{Config: c, metrics: metrics.New(), ballast: newBallast()}
}

// newBallast is never touched, and so takes no memory itself. A small heap is collected less often for it, without
// the large heaps growing as they would with a higher GOGC. There is none under a GOMEMLIMIT, which would count it.
func newBallast() []byte {
	if debug.SetMemoryLimit(-1) < math.MaxInt64 {
		return nil
	}
	return make([]byte, 128<<20)
}

// background runs a task until the process closes.
func (p *process) background(task func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	p.onClose(func() {
		stop()
		running.Wait()
	})
}

// openStore opens the store, has prepare migrate or check it, and reports each check to report.
func (p *process) openStore(ctx context.Context, prepare func(*store.Store, context.Context) error, report func(check.Event)) (err error) {
	location := cmp.Or(p.Database, p.Data.Database())
	if err := p.Data.RefuseEmptied(location); err != nil {
		return err
	}
	if p.store, err = store.Open(ctx, location); err != nil {
		return fmt.Errorf("%w; check --db", err)
	}
	p.onClose(func() { _ = p.store.Close() })
	p.store.SetConnections(p.Connections)
	if err := prepare(p.store, ctx); err != nil {
		return err
	}
	p.bot = botauth.New(p.store, time.Now)
	recorder := stats.New(p.store)
	p.background(recorder.Run)
	p.observe = func(e check.Event) {
		p.metrics.Observe(e)
		recorder.Observe(e)
		report(e)
	}
	return nil
}

func (p *process) newFetcher(source netip.Addr) (*fetch.Client, error) {
	return p.openFetcher(fetch.Config{AllowNets: p.AllowNets, SourceIP: source})
}

// newValidator has a fetcher of its own, so that it never gets a connection that a wider guard let through.
func (p *process) newValidator(allowNets []netip.Prefix) (*validator.Validator, error) {
	fetcher, err := p.openFetcher(fetch.Config{AllowNets: allowNets, ForValidator: true})
	return &validator.Validator{Store: p.store, Fetcher: fetcher, Now: time.Now}, err
}

// openFetcher adds what all of a process's fetchers have in common.
func (p *process) openFetcher(c fetch.Config) (*fetch.Client, error) {
	// The other pools are task queues, which a process without them does not poll.
	without := slices.DeleteFunc([]contract.Pool{contract.PoolInteractive, contract.PoolAdmin}, func(pool contract.Pool) bool {
		return slices.Contains(p.Pools, pool)
	})
	c.Store, c.Identity, c.LoopbackOnly, c.Without = p.store, p.bot, p.LoopbackOnly, without
	fetcher, err := fetch.New(c)
	if err == nil {
		p.onClose(fetcher.Close)
	}
	return fetcher, err
}

// startWorkers starts the pools that take work from Temporal, sending through fetcher.
func (p *process) startWorkers(ctx context.Context, fetcher *fetch.Client) error {
	c := worker.Config{
		Store: p.store, Observe: p.observe, Load: &p.load, Temporal: p.temporal, Pools: p.Pools, Fetcher: fetcher,
		WorkflowCache: p.WorkflowCache, Drain: p.Drain, Version: p.Version, Log: p.Log,
		HasNameAttribute: &p.hasNameAttribute,
	}
	sends := slices.Contains(p.Pools, contract.PoolStatic) || slices.Contains(p.Pools, contract.PoolBrowser)
	if address := cmp.Or(p.PublicIP, p.SourceIP); address.IsValid() && sends {
		c.Address = address.Unmap().String()
	}
	if slices.Contains(p.Pools, contract.PoolBrowser) {
		chromium, err := browser.New(p.Chromium, fetcher)
		if err != nil {
			return err
		}
		p.onClose(chromium.Close)
		c.Browser = chromium
	}
	stop, err := worker.Start(ctx, c)
	if err == nil {
		p.onClose(func() { stop(*p.drainUntil.Load()) })
	}
	return err
}

// stopped turns the error of a start that was interrupted into a clean stop.
func stopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
