// Package web serves the pages: the open ones for publishers, and the operator's dashboard behind the token.
package web

import (
	"log/slog"
	"net/http"

	"github.com/tidings-fetch/tidings/internal/botauth"
	"github.com/tidings-fetch/tidings/internal/catalog"
	"github.com/tidings-fetch/tidings/internal/feeds"
	"github.com/tidings-fetch/tidings/internal/validator"
)

// Deps is what the pages stand on.
type Deps struct {
	Feeds     *feeds.Service
	Bot       *botauth.Bot
	Catalog   *catalog.Service
	Validator *validator.Validator
	Token     string
	// TemporalUI is the Web UI's URL up to and including /namespaces/<name>, or empty.
	TemporalUI string
	Version    string
	Log        *slog.Logger
}

type site struct{ Deps }

// New returns the handler of every page. Mount it at /.
func New(deps Deps) http.Handler {
	s := &site{deps}
	mux := http.NewServeMux()
	for pattern, h := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /bot/ips.json": s.addressesJSON, "GET /bot/ips.txt": s.addressesText,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := h(w, r); err != nil {
				s.Log.Error("a page failed", "error", err)
				http.Error(w, "something went wrong", http.StatusInternalServerError)
			}
		})
	}
	return mux
}
