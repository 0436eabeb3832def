package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidings-fetch/tidings/internal/feed/feedurl"
	"github.com/tidings-fetch/tidings/internal/fetch/pace"
)

const (
	siteRow = "site"
	hostRow = "host"
	// paceKept outlasts every hold and lease, and the day of traffic that is reported.
	paceKept = 25 * time.Hour
)

// PaceRow is a site's state as it was last read or written. With only its Site set, nothing is known of that.
type PaceRow struct {
	Site  string
	state string
}

// State is zero for a site that has had no request.
func (r PaceRow) State() (pace.Site, error) { return decodePace([]byte(cmp.Or(r.state, "{}"))) }

// Pace reads a site's state. Every request also needs the version of the domains' settings, which grows with each change.
func (q queries) Pace(ctx context.Context, site string) (_ PaceRow, domainsVersion int64, err error) {
	q, done := q.forLookup()
	defer done()
	found, err := one[struct {
		Version int64
		State   string
	}](ctx, q, `SELECT version, coalesce((`+selectPace+`), '') AS state FROM domains_version`, siteRow, site)
	return PaceRow{site, found.State}, found.Version, err
}

// PaceStep changes a site's state and a host's gate. It may run more than once, and reads the clock itself: a lock may be long in coming.
type PaceStep func(*pace.Site, *pace.Gate) (now time.Time)

// UpdatePace applies step to a site's state, atomically across all processes, and returns the new row. With a host,
// its gate is loaded and saved too. If nobody has changed the row since it was last seen, one statement does it.
func (s *Store) UpdatePace(ctx context.Context, last PaceRow, host string, step PaceStep) (next PaceRow, err error) {
	next.Site = last.Site
	if host == "" && last.state != "" {
		if next.state, err = s.swapPace(ctx, last, step); err != nil || next.state != "" {
			return next, err
		}
	}
	err = s.WriteLight(ctx, func(tx *Tx) (err error) {
		var state, gate pace.Site
		if state, err = lockPace(ctx, tx, siteRow, last.Site); err == nil && host != "" {
			gate, err = lockPace(ctx, tx, hostRow, host)
		}
		if err != nil {
			return err
		}
		now := step(&state, &gate.Gate)
		if next.state, err = savePace(ctx, tx.queries, siteRow, last.Site, &state, now); err == nil && host != "" {
			_, err = savePace(ctx, tx.queries, hostRow, host, &gate, now)
		}
		return err
	})
	return next, err
}

// swapPace returns "" if the row is no longer the last one.
func (s *Store) swapPace(ctx context.Context, last PaceRow, step PaceStep) (saved string, err error) {
	state, err := last.State()
	if err != nil {
		return "", err
	}
	err = s.engine.once(ctx, func(db runner) error {
		q := queries{db: db, postgres: s.postgres}
		text, expires := encodePace(&state, step(&state, new(pace.Gate)))
		swapped, err := q.exec(ctx, updatePace+` AND state = $5`+q.lightly(), siteRow, last.Site, expires, text, last.state)
		if swapped > 0 {
			saved = text
		}
		return err
	})
	s.refusals.note(err)
	return saved, err
}

const (
	selectPace = `SELECT state FROM pace WHERE kind = $1 AND name = $2`
	updatePace = `UPDATE pace SET expires_at = $3, state = $4 WHERE kind = $1 AND name = $2`
)

// lockPace reads a row, which it adds if need be. A host's gate reads and writes as a site that has nothing else.
func lockPace(ctx context.Context, tx *Tx, kind, name string) (pace.Site, error) {
	text, err := one[[]byte](ctx, tx.queries, selectPace+tx.forUpdate(), kind, name)
	if errors.Is(err, ErrNotFound) {
		text, err = one[[]byte](ctx, tx.queries, `INSERT INTO pace VALUES ($1, $2, 0, '{}')
			ON CONFLICT (kind, name) DO UPDATE SET name = $2 RETURNING state`, kind, name)
	}
	if err != nil {
		return pace.Site{}, err
	}
	return decodePace(text)
}

func decodePace(text []byte) (state pace.Site, err error) {
	if err := json.Unmarshal(text, &state); err != nil {
		return state, fmt.Errorf("store: read pace: %w", err)
	}
	return state, nil
}

func encodePace(state *pace.Site, now time.Time) (text string, expires pace.Millis) {
	encoded, _ := json.Marshal(state) // numbers and strings always encode
	return string(encoded), max(now.UnixMilli(), state.Horizon()) + paceKept.Milliseconds()
}

func savePace(ctx context.Context, q queries, kind, name string, state *pace.Site, now time.Time) (saved string, err error) {
	saved, expires := encodePace(state, now)
	return saved, q.run(ctx, updatePace, kind, name, expires, saved)
}

// liftHolds ends the pauses and slowdowns of the sites that a domain is part of or covers, and returns those that had one.
func (tx *Tx) liftHolds(ctx context.Context, domain string, now time.Time) (lifted []string, err error) {
	sites, err := all[string](ctx, tx.queries,
		`SELECT name FROM pace WHERE kind = $1 AND (name = $2 OR `+hostUnder("name", "$3")+`) ORDER BY name`, siteRow, feedurl.Site(domain), domain)
	if err != nil {
		return nil, err
	}
	for _, site := range sites {
		state, err := lockPace(ctx, tx, siteRow, site)
		if err == nil && state.Lift(now.UnixMilli()) {
			lifted = append(lifted, site)
			_, err = savePace(ctx, tx.queries, siteRow, site, &state, now)
		}
		if err != nil {
			return nil, err
		}
	}
	return lifted, nil
}

// resetQueues empties a domain's queues, whose tickets were spaced by settings that no longer hold.
func (tx *Tx) resetQueues(ctx context.Context, domain string) error {
	keys, err := all[struct{ Kind, Name string }](ctx, tx.queries, `SELECT kind, name FROM pace WHERE `+hostUnder("name", "$1")+` ORDER BY kind DESC, name`, domain)
	if err != nil {
		return err
	}
	for _, k := range keys {
		state, err := lockPace(ctx, tx, k.Kind, k.Name)
		if err != nil {
			return err
		}
		next := state.Next
		if state.Gate = (pace.Gate{}); k.Kind == hostRow {
			state.Next = next // the publisher's crawl-delay is not the operator's to cut short
		}
		if _, err := savePace(ctx, tx.queries, k.Kind, k.Name, &state, time.Now()); err != nil {
			return err
		}
	}
	return nil
}

func (q queries) traffic(ctx context.Context, domain, site string, now time.Time) (Traffic, error) {
	states, err := all[[]byte](ctx, q, `SELECT state FROM pace WHERE kind = $1 AND (name = $2 OR `+hostUnder("name", "$3")+`)`, siteRow, site, domain)
	if err != nil {
		return Traffic{}, err
	}
	var t Traffic
	var last, paused, slowGap pace.Millis
	for _, text := range states {
		state, err := decodePace(text)
		if err != nil {
			return Traffic{}, err
		}
		hours := state.Traffic.ByHour(now.UnixMilli())
		t.ThisHour += hours[0]
		for _, count := range hours {
			t.LastDay += count
		}
		state.Expire(now.UnixMilli())
		t.InFlight += len(state.Flying)
		last, paused = max(last, state.Traffic.Last), max(paused, state.PausedUntil(pace.Feeds))
		slowGap = max(slowGap, state.Slowdown.GapAt(now.UnixMilli()))
	}
	if slowGap > 0 {
		t.SlowedTo = 1000 / float64(slowGap)
	}
	if last != 0 {
		t.LastRequestAt = time.UnixMilli(last).UTC()
	}
	if paused > now.UnixMilli() {
		t.PausedUntil = time.UnixMilli(paused).UTC()
	}
	return t, nil
}

// LastCheckDue returns the latest time between from and to at which a feed of host is due, or the zero time.
func (q queries) LastCheckDue(ctx context.Context, host string, from, to time.Time) (time.Time, error) {
	return one[time.Time](ctx, q,
		`SELECT MAX(next_check_at) FROM feeds WHERE host = $1 AND next_check_at > $2 AND next_check_at < $3`, host, from, to)
}
