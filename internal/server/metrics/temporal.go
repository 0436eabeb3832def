package metrics

import (
	"io"
	"sync"
	"time"

	"github.com/uber-go/tally/v4"
	tallyprometheus "github.com/uber-go/tally/v4/prometheus"
	"github.com/zeebo/xxh3"
	"go.temporal.io/sdk/client"
	sdktally "go.temporal.io/sdk/contrib/tally"
)

// Temporal collects the Temporal SDK's own metrics until it is closed.
func (m *Metrics) Temporal() (client.MetricsHandler, io.Closer) {
	scope, closer := tally.NewRootScope(tally.ScopeOptions{
		CachedReporter: tallyprometheus.NewReporter(tallyprometheus.Options{
			Registerer: m.registry, DefaultTimerType: tallyprometheus.HistogramTimerType,
			// The SDK uses a few names with two sets of labels; Prometheus keeps the first.
			OnRegisterError: func(error) {},
		}),
		Separator: tallyprometheus.DefaultSeparator, SanitizeOptions: &sdktally.PrometheusSanitizeOptions,
	}, 5*time.Second)
	return &cachingHandler{MetricsHandler: sdktally.NewMetricsHandler(sdktally.NewPrometheusNamingScope(scope))}, closer
}

// cachingHandler remembers the handler for each set of tags. The SDK asks for the same few at every task and call.
type cachingHandler struct {
	client.MetricsHandler
	tagged sync.Map // by the tags' hash
}

func (h *cachingHandler) WithTags(tags map[string]string) client.MetricsHandler {
	var hash uint64
	for name, value := range tags {
		hash += xxh3.HashStringSeed(value, xxh3.HashString(name))
	}
	known, found := h.tagged.Load(hash)
	if !found {
		known, _ = h.tagged.LoadOrStore(hash, &cachingHandler{MetricsHandler: h.MetricsHandler.WithTags(tags)})
	}
	return known.(*cachingHandler)
}
