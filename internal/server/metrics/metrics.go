// Package metrics counts what a process does, for Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tidings-fetch/tidings/internal/check"
	"github.com/tidings-fetch/tidings/internal/feed"
)

// Metrics are one process's. No label holds a feed, a host or a URL.
type Metrics struct {
	registry              *prometheus.Registry
	checks                *prometheus.CounterVec
	holds, bytes, entries prometheus.Counter
	lateness, duration    prometheus.Histogram
}

func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	seconds := func(name, help string, buckets ...float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	m := &Metrics{
		registry: registry,
		checks:   with.NewCounterVec(prometheus.CounterOpts{Name: "tidings_checks_total", Help: "Finished checks."}, []string{"outcome"}),
		holds:    counter("tidings_holds_total", "Checks put off by a site's pace, crawl-delay or pause."),
		bytes:    counter("tidings_fetched_bytes_total", "Bytes that checks received, before decompression."),
		entries:  counter("tidings_new_entries_total", "New entries, whether fetched or pushed."),
		lateness: seconds("tidings_check_lateness_seconds", "How long after its time a scheduled check began.",
			0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300, 1800),
		duration: seconds("tidings_check_duration_seconds", "How long a check spent on the network.",
			0.05, 0.25, 1, 5, 30, 120),
	}
	for _, outcome := range []feed.Outcome{feed.OutcomeUpdated, feed.OutcomeUnchanged, feed.OutcomeFailed, feed.OutcomeDisallowed} {
		m.checks.WithLabelValues(string(outcome))
	}
	return m
}

// Observe counts a check, a hold or a push.
func (m *Metrics) Observe(e check.Event) {
	if _, held := e.Result.(feed.Postponed); held {
		m.holds.Inc()
	}
	m.entries.Add(float64(e.News.New))
	if e.Check == nil {
		return
	}
	m.checks.WithLabelValues(string(e.Check.Outcome)).Inc()
	m.bytes.Add(float64(e.Check.Bytes))
	m.duration.Observe(float64(e.Check.DurationMS) / 1000)
	if e.Scheduled {
		m.lateness.Observe(e.Late.Seconds())
	}
}

// Handler serves the metrics. Those that cannot be read, as when the store is unreachable, are left out.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}
