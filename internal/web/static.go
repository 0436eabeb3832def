package web

import (
	"embed"
	"fmt"
	"io"
	"net/http"

	"github.com/zeebo/xxh3"

	"github.com/tidings-fetch/tidings/internal/api"
)

//go:embed static
var staticFiles embed.FS

// staticURL changes with the file, so that browsers can keep it for good.
func staticURL(name string) (string, error) {
	data, err := staticFiles.ReadFile("static/" + name)
	return fmt.Sprintf("/static/%s?v=%x", name, xxh3.Hash(data)), err
}

func staticFile(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, staticFiles, "static/"+r.PathValue("name"))
	return nil
}

// robotsFile keeps crawlers from following links to reports, each of which costs a publisher requests.
func robotsFile(w http.ResponseWriter, _ *http.Request) error {
	_, _ = io.WriteString(w, "User-agent: *\nDisallow: /validator?\n")
	return nil
}

func (s *site) icon(w http.ResponseWriter, r *http.Request) error {
	image, err := s.store.IconImage(r.Context(), r.PathValue("id"))
	if err == nil {
		api.ServeIcon(w, r, image)
	}
	return err
}
