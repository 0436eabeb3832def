package ingest

import (
	"time"

	"github.com/tidings-fetch/tidings/internal/store"
)

// matcher decides which stored entry each item is. No single field can be trusted, so it goes from the
// strongest evidence to the weakest, and each stored entry is claimed at most once.
type matcher struct {
	items   []*item
	seen    []store.Seen
	claimed map[int64]bool
	// How often each GUID, link and title occurs in the document and in the store.
	inDocument, inStore tally
}

type tally struct{ guids, links, titles map[int64]int }

func newTally() tally { return tally{map[int64]int{}, map[int64]int{}, map[int64]int{}} }

func (t tally) add(k store.Keys) {
	t.guids[k.GUID]++
	t.links[k.Link]++
	t.titles[k.Title]++
}

// trait is the part of an entry that one pass compares.
type trait struct{ guid, link, title, fingerprint, date int64 }

// A pass offers each item at most this many candidates, which keeps a feed of look-alikes linear.
const maxCandidates = 50

// match sets seen on each item that is stored already. A partial document, as hubs push, says nothing
// by what it leaves out.
func match(items []*item, seen []store.Seen, partial bool) {
	m := matcher{items: items, seen: seen, claimed: map[int64]bool{}, inDocument: newTally(), inStore: newTally()}
	for _, it := range items {
		m.inDocument.add(it.keys)
	}
	for _, s := range seen {
		m.inStore.add(s.Keys)
	}
	always := func(*item, *store.Seen) bool { return true }

	// Unchanged, or edited only in its body.
	m.pass(func(k store.Keys, _ int64) trait { return trait{guid: k.GUID, fingerprint: k.Fingerprint} }, always)
	m.pass(func(k store.Keys, date int64) trait {
		return trait{guid: k.GUID, link: k.Link, title: k.Title, date: date}
	},
		func(it *item, s *store.Seen) bool {
			return !it.Published.IsZero() || m.ownGUID(it) || m.ownLink(it) || it.words() == s.Keys.Words
		})
	// Those matches show that this publisher keeps its entries steady, so a difference means another entry.
	steady := len(m.claimed) > 0 || partial

	// Only the GUID differs.
	m.pass(func(k store.Keys, _ int64) trait { return trait{fingerprint: k.Fingerprint} },
		func(it *item, _ *store.Seen) bool { return !steady || !it.Published.IsZero() || m.ownLink(it) })
	// An edit under the same GUID, unless everything says that the GUID was used again.
	m.pass(func(k store.Keys, _ int64) trait { return trait{guid: k.GUID} },
		func(it *item, s *store.Seen) bool {
			return m.ownGUID(it) && (it.keys.Link == s.Keys.Link || it.keys.Link == 0 || s.Keys.Link == 0 || resembles(it, s))
		})
	// The same post under another GUID.
	m.pass(func(k store.Keys, date int64) trait { return trait{link: k.Link, title: k.Title, date: date} },
		func(it *item, _ *store.Seen) bool { return !it.Published.IsZero() || (!steady && m.ownLink(it)) })
	// A link that no other entry has stands in for a GUID that is missing, shared or ever-changing.
	m.pass(func(k store.Keys, _ int64) trait { return trait{link: k.Link} },
		func(it *item, s *store.Seen) bool {
			switch {
			case !m.ownLink(it):
				return false
			case it.keys.GUID == 0 || s.Keys.GUID == 0 || it.keys.GUID == s.Keys.GUID:
				return len(items) > 1 || resembles(it, s)
			}
			return !steady && (sameDate(it, s) || (it.keys.Title == s.Keys.Title && (len(items) > 1 || it.words() == s.Keys.Words)))
		})
	if steady {
		return
	}
	// Every link changed at once: a new domain, or a token in each.
	m.pass(func(k store.Keys, date int64) trait { return trait{title: k.Title, date: date} },
		func(it *item, s *store.Seen) bool {
			return m.ownTitle(it) && (len(items) > 1 || !it.Published.IsZero()) && it.words() == s.Keys.Words
		})
	// Every date is the time of the request.
	if stampedTogether(items) {
		m.pass(func(k store.Keys, _ int64) trait { return trait{link: k.Link, title: k.Title} },
			func(it *item, s *store.Seen) bool { return it.words() == s.Keys.Words })
	}
}

func (m *matcher) pass(traitOf func(k store.Keys, date int64) trait, same func(*item, *store.Seen) bool) {
	if len(m.claimed) == len(m.items) {
		return
	}
	candidates := map[trait][]*store.Seen{}
	for i := range m.seen {
		if s := &m.seen[i]; !m.claimed[s.ID] {
			t := traitOf(s.Keys, dateKey(s.PublishedAt))
			candidates[t] = append(candidates[t], s)
		}
	}
	for _, it := range m.items {
		t := traitOf(it.keys, dateKey(it.Published))
		if it.seen != nil || t == (trait{}) {
			continue
		}
		like := candidates[t]
		for i, s := range like[:min(len(like), maxCandidates)] {
			if same(it, s) {
				it.seen, m.claimed[s.ID] = s, true
				like[i] = like[0]
				candidates[t] = like[1:]
				break
			}
		}
	}
}

func (m *matcher) ownGUID(it *item) bool {
	return own(it.keys.GUID, m.inDocument.guids, m.inStore.guids)
}

func (m *matcher) ownLink(it *item) bool {
	return own(it.keys.Link, m.inDocument.links, m.inStore.links)
}

func (m *matcher) ownTitle(it *item) bool {
	return own(it.keys.Title, m.inDocument.titles, m.inStore.titles)
}

// own reports whether a key belongs to one entry alone.
func own(key int64, inDocument, inStore map[int64]int) bool {
	return key != 0 && inDocument[key] == 1 && inStore[key] <= 1
}

func resembles(it *item, s *store.Seen) bool {
	return (it.keys.Title != 0 && it.keys.Title == s.Keys.Title) || sameDate(it, s) || (s.Keys.Words != 0 && it.words() == s.Keys.Words)
}

func sameDate(it *item, s *store.Seen) bool {
	return !it.Published.IsZero() && dateKey(it.Published) == dateKey(s.PublishedAt)
}

func dateKey(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

func stampedTogether(items []*item) bool {
	for _, it := range items {
		if it.Published.Sub(items[0].Published).Abs() > time.Minute {
			return false
		}
	}
	return len(items) > 1
}

// distinct drops the items that a document lists twice.
func distinct(items []*item) []*item {
	listed := make(map[trait]bool, len(items))
	kept := items[:0]
	for _, it := range items {
		t := trait{guid: it.keys.GUID, fingerprint: it.keys.Fingerprint}
		if !listed[t] {
			listed[t] = true
			kept = append(kept, it)
		}
	}
	return kept
}
