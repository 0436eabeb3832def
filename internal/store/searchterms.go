package store

import (
	"context"
	"slices"
	"strings"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
)

// namedFeeds lists the feeds that a word names in full: by an id, a workflow's id or a URL, even one that they had earlier.
func (q queries) namedFeeds(ctx context.Context, word string) ([]string, error) {
	url, err := feedurl.Normalize(strings.Replace(word, ":"+feedurl.Cut+"@", "@", 1)) // as a page shows a password
	if err != nil || !strings.Contains(word, "://") && !strings.Contains(word, "?") {
		return all[string](ctx, q, `SELECT coalesce(nullif(merged_into, ''), id) FROM feeds WHERE id = $1`, feedIDIn(word))
	}
	address := bareAddress(url)
	return all[string](ctx, q, `SELECT feed_id FROM feed_urls WHERE url_hash = $1
		UNION SELECT id FROM feeds WHERE host = $2 AND substr(url, length(url) + 1 - $4) = $3`,
		feed.At(url).Key(), feedurl.Host(url), address, len(address))
}

func feedIDIn(word string) string {
	word = strings.ToLower(word)
	if kind, id, _ := strings.Cut(word, "-"); slices.Contains(contract.OfAFeed, contract.Kind(kind)) {
		return id
	}
	return word
}

// bareAddress is a normalised URL without its scheme and credentials.
func bareAddress(url string) string {
	parts := feedurl.Parts(url)
	return parts.Host + parts.RequestURI()
}

// urlPiece takes a word for a piece of a URL, and spells it as stored ones are.
func urlPiece(word string) string {
	if before, _, _ := strings.Cut(word, feedurl.Cut); strings.Contains(before, "/") { // it may be copied from a log
		word = before
	}
	if path, _, hasQuery := strings.Cut(word, "?"); hasQuery && !strings.Contains(path, "/") { // "feed.xml" is no host
		return Fold(word)
	}
	if url, err := feedurl.Normalize(word); err == nil {
		word = strings.TrimSuffix(bareAddress(url), "/")
	}
	return Fold(word)
}
