package storetest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/store"
)

// Locations gives a place to Seed in each database.
var Locations = map[string]func(testing.TB) string{
	"sqlite":   func(t testing.TB) string { return filepath.Join(t.TempDir(), "tidings.db") },
	"postgres": PostgresURL,
}

// FeedID is the id of the n-th feed that Seed makes, counted from 0.
func FeedID(n int) string { return fmt.Sprintf("feed%d", 100_000_000+n) }

// FeedURL is its URL, under a name that is reserved for tests.
func FeedURL(n int) string { return fmt.Sprintf("https://%s/feed.xml", hostOf(n)) }

func hostOf(n int) string { return fmt.Sprintf("site%d.test", n) }

// ReaderSizes are how many feeds the readers "of10" and so on follow, picked at random.
var ReaderSizes = []int{10, 500, 5000}

// Seed fills an empty store, a SQLite file or a PostgreSQL URL, for benchmarks. It writes plain SQL on a
// connection of its own, which is many times quicker than going through the store.
//
// Entries are about 1 kB each, and feed 0 has a hundredth of them. One feed in 20 is failing. The reader
// "default" follows all feeds, and "few" 200. There is a week of statistics, and no workflow is due.
func Seed(ctx context.Context, location string, feeds, entries int) (err error) {
	st, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	if err := errors.Join(st.Migrate(ctx), st.Close()); err != nil {
		return err
	}
	driver, before, after := "sqlite", `PRAGMA synchronous = off; PRAGMA cache_size = -500000`, `PRAGMA wal_checkpoint(truncate)`
	if store.IsPostgres(location) {
		driver, before, after = "pgx", `SET synchronous_commit = off`, `VACUUM ANALYZE feeds, subscriptions, checks, entries, stats, readers`
	}
	db, err := sql.Open(driver, location)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)

	now := time.Now().Truncate(time.Minute).UnixMilli()
	statements := append([]string{before}, feedStatements(feeds, now)...)
	statements = append(statements, entryStatements(feeds, entries, now)...)
	for _, statement := range append(statements, statsStatement(now), after) {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("seed the store: %w", err)
		}
	}
	return nil
}

var (
	places   = strings.Fields("Harbour Valley Northern Coastal Garden Mountain Island Market River Forest City")
	subjects = strings.Fields("Science Cooking Railway Weather Design Chess Music Cycling History Birding Software Poetry Film")
	kinds    = strings.Fields("Notes Journal Weekly Review Letter Digest Podcast")
)

func feedStatements(feeds int, now int64) (statements []string) {
	const batch, hour = 1000, 3_600_000
	for from := 0; from < feeds; from += batch {
		var rows, urls []string
		for n := from; n < min(from+batch, feeds); n++ {
			title := fmt.Sprint(places[n%len(places)], " ", subjects[n%len(subjects)], " ", kinds[n%len(kinds)], " ", n)
			state := `'ok', 304, 0, ''`
			if n%20 == 19 {
				state = `'failing', 500, 3, 'the server answered 500 Internal Server Error'`
			}
			checked := now - int64(n%3600)*1000
			rows = append(rows, fmt.Sprintf(`('%s', '%s', '%[3]s', '%[3]s', 'https://%[3]s/', '%[4]s', '%[5]s', '%[6]s', %[7]s, %[8]d, %[9]d, %[9]d, %[9]d, %[10]d, 3, 10)`,
				FeedID(n), FeedURL(n), hostOf(n), title, store.Fold(title), strings.Repeat("What the feed is about. ", 6),
				state, now-60*24*hour, checked, checked+4*hour))
			urls = append(urls, fmt.Sprintf(`('%s', '%s')`, feed.KeyOf(FeedURL(n)), FeedID(n)))
		}
		statements = append(statements, `INSERT INTO feeds (id, url, host, site, site_url, title, name_key, description,
			status, last_status, failures, last_error, added_at, last_checked_at, last_success_at, last_post_at, next_check_at,
			checks, posts) VALUES `+strings.Join(rows, ", "), `INSERT INTO feed_urls (url_hash, feed_id) VALUES `+strings.Join(urls, ", "))
	}
	forever := feed.Forever.UnixMilli()
	for _, size := range ReaderSizes {
		statements = append(statements, fmt.Sprintf(`INSERT INTO readers (id, plan, active_until) VALUES ('of%d', 'free', %d)`, size, forever),
			fmt.Sprintf(`INSERT INTO subscriptions (feed_id, reader_id) SELECT id, 'of%d' FROM feeds ORDER BY random() LIMIT %[1]d`, size))
	}
	return append(statements,
		fmt.Sprintf(`INSERT INTO readers (id, plan, active_until) VALUES ('default', 'free', %d), ('few', 'free', %[1]d)`, forever),
		`INSERT INTO subscriptions (feed_id, reader_id) SELECT id, 'default' FROM feeds`,
		`INSERT INTO subscriptions (feed_id, reader_id) SELECT id, 'few' FROM feeds ORDER BY id DESC LIMIT 200`,
		fmt.Sprintf(`INSERT INTO wakeups (kind, id, at, label) SELECT 'feed', id, %d, host FROM feeds`, forever),
		fmt.Sprintf(`%s INSERT INTO checks (feed_id, number, at, outcome, status, new_entries, bytes, duration_ms, via, error)
			SELECT id, n, last_checked_at - (3 - n) * %d, CASE WHEN failures > 0 THEN 'failed' ELSE 'unchanged' END,
				last_status, 0, 0, 120, 'static', last_error FROM feeds, numbers`, Numbers(3), 4*hour))
}

// entryStatements spreads the entries over the last 29 days, with the feeds taking turns as they do in a real log.
func entryStatements(feeds, entries int, now int64) []string {
	if feeds == 0 || entries == 0 {
		return nil
	}
	step := 29 * 24 * time.Hour.Milliseconds() / int64(entries)
	html := "<p>" + strings.Repeat("A sentence of an ordinary article, in plain words. ", 14) + "</p>"
	return []string{
		fmt.Sprintf(`%s INSERT INTO entries (feed_id, id, seq, guid_key, link_key, title_key, words_key, content_key, fingerprint,
				edited_on, edit_run, muted, dated, backfill, posted_at, published_at, first_seen_at, logged_at, updated_at,
				page_id, page_image, guid, title, url, author, image_url, categories, enclosures, summary, content_html)
			SELECT 'feed' || (100000000 + feed), n, n, n, n, n, n, n, n, 0, 0, FALSE, TRUE, FALSE, at - 600000, at - 600000, at, at, 0,
				'', '', 'post-' || n, 'Post number ' || n, 'https://site' || feed || '.test/posts/' || n, '', '', '[]', '[]',
				'The first lines of the article, which a list shows under its title.', '%s'
			FROM (SELECT n, CASE WHEN n %% 100 = 0 THEN 0 ELSE (n - n / 100) %% %d END AS feed, %d + n * %d AS at FROM numbers) AS posts`,
			Numbers(entries), html, feeds, now-step*int64(entries), step),
		fmt.Sprintf(`UPDATE log_head SET seq = %d`, entries),
	}
}

func statsStatement(now int64) string {
	return fmt.Sprintf(`%s INSERT INTO stats SELECT %d - n * 60000, 40 + n %% 7, 360 + n %% 31, 20, 1, 60, 4000000, 5, 400, 15, 4, 1, 0, 0
		FROM numbers`, Numbers(7*24*60), now)
}

// Numbers begins a statement that can read the numbers n from 1 to last.
func Numbers(last int) string {
	return fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)`, last)
}
