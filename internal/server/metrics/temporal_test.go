package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func TestTheSDKsMetricsKeepTheirTags(t *testing.T) {
	m := New()
	handler, closer := m.Temporal()
	for _, tags := range [][3]string{{"a", "b", "c"}, {"b", "a", "c"}, {"a", "b", "d"}, {"a", "b", "c"}} {
		handler.WithTags(map[string]string{"x": tags[0], "y": tags[1]}).WithTags(map[string]string{"z": tags[2]}).Counter("calls").Inc(1)
	}
	testkit.OK(t, closer.Close())
	page := httptest.NewRecorder()
	m.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	var got []string
	for line := range strings.Lines(page.Body.String()) {
		if tagged, found := strings.CutPrefix(line, "calls_total"); found {
			got = append(got, strings.TrimSpace(tagged))
		}
	}
	testkit.Same(t, "the counters", got, []string{`{x="a",y="b",z="c"} 2`, `{x="a",y="b",z="d"} 1`, `{x="b",y="a",z="c"} 1`})
}
