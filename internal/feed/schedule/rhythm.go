package schedule

import (
	"slices"
	"time"
)

const (
	// PostsKept is how many of a feed's latest posts its rhythm goes by.
	PostsKept = 200
	// Stretch is the longest wait of a feed with a rhythm, in intervals.
	Stretch = 1.5

	sightingsKept = 48
	// manyPosts in the Window give a feed the shortest interval.
	manyPosts = 4 * BusyPosts
	// After so many checks in a row have found only misdated posts, the dates of the earlier ones are not believed either.
	misdatedRun = 3
)

// Lesson is what a check or a push teaches a feed's rhythm.
type Lesson struct {
	// Stored are the dates of posts that were there before anybody looked. They start a rhythm off.
	Stored []time.Time
	// New are the dates of the posts that were found At a time, and that were not there Since an earlier one. An undated post's is zero.
	New       []time.Time
	Since, At time.Time
	// Checked is false for a push.
	Checked bool
}

// Learn returns the Rhythm of a feed whose facts have gone from before to after by a check or a push.
func Learn(before, after Facts, l Lesson) []byte {
	m, g := decode(before.Rhythm), gridOf(after.ID)
	known := len(m.posts)
	for _, date := range l.Stored {
		if date.Unix()%(60*dayMinutes) != 0 { // midnight is what a date without a time of day gives
			m.addPost(date)
		}
	}
	m.sight(after, l)
	// A busy feed's next post changes little, so it waits for the plan to expire.
	if len(m.posts) > known && (after.Posts < manyPosts || known < judged) {
		m.expires = 0
	}
	m.posts = m.posts[max(len(m.posts)-PostsKept, 0):]
	m.sightings = m.sightings[max(len(m.sightings)-sightingsKept, 0):]
	if l.Checked {
		m.ledger = m.ledger.add(charge{g.step(l.At), int(used(before, l.At) / time.Second)})
	}
	if t, free := termsOf(after, regularOf(after)); free {
		m.advance(g, t, after.LastCheckedAt)
	} else {
		m.plan = plan{price: m.price}
	}
	return m.encode()
}

// used is how much of the week's budget a check takes. One that the rhythm planned takes an interval. Any other, such
// as a refresh or a retry, takes the time since the one before, so that it neither earns checks nor costs any.
func used(before Facts, now time.Time) time.Duration {
	r := regularOf(before)
	switch at, _, planned := plannedCheck(before, r); {
	case before.LastCheckedAt.IsZero():
		return 0
	case planned && before.Failures == 0 && !now.Before(at.Add(-slip)):
		return r.interval
	}
	return min(max(now.Sub(before.LastCheckedAt), 0), r.interval)
}

func (m *memory) addPost(at time.Time) {
	if i, found := slices.BinarySearch(m.posts, minuteOf(at)); !found && at.Unix() > weekMinutes*60 {
		m.posts = slices.Insert(m.posts, i, minuteOf(at))
	}
}

// sight adds the new posts, and notes what they show of the feed's lag. One that has no date, or that a check
// missed long after its date, is taken to have been posted some time since that check.
func (m *memory) sight(f Facts, l Lesson) {
	believed := 0
	for _, date := range l.New {
		missed, seen := minuteOf(l.Since)-minuteOf(date), minuteOf(l.At)-minuteOf(date)
		if missed > maxLag {
			m.addPost(l.At.Add(-share(f, l.At.Sub(l.Since))))
			continue
		}
		believed++
		m.addPost(date)
		if l.Checked && missed > 0 {
			m.sightings = append(m.sightings, sighting{missed, false})
		}
		if l.Checked && seen > 0 && seen <= maxLag {
			m.sightings = append(m.sightings, sighting{seen, true})
		}
	}
	if believed > 0 {
		m.misdated = 0
	} else if len(l.New) > 0 {
		if m.misdated++; m.misdated == misdatedRun {
			m.posts, m.expires = m.posts[max(len(m.posts)-misdatedRun, 0):], 0
		}
	}
}

// termsOf returns false for a feed whose checks the rhythm may not move.
func termsOf(f Facts, r regular) (t terms, free bool) {
	shortest, longest := BusyFloor, time.Duration(Stretch*float64(r.interval))
	if f.Paid {
		longest = min(longest, PaidCeiling)
	} else if f.ActiveReaders < Crowd {
		shortest = FewReadersFloor
	}
	free = !f.Even && !f.Boosted && !f.Push && f.ActiveReaders > 0 && !f.LastCheckedAt.IsZero() && r.interval < DormantInterval
	return terms{int(r.interval / time.Second), int(shortest / time.Second), int(longest / time.Second)}, free
}

// advance drops the planned checks that have been made, and plans anew unless the next one still holds.
func (m *memory) advance(g grid, t terms, checked time.Time) {
	now := g.step(checked)
	for len(m.checks) > 0 && m.checks[0].step <= now {
		if m.checks = m.checks[1:]; len(m.checks) == 0 {
			m.expires = 0
		}
	}
	holds := m.terms == t && now < m.expires
	if holds && len(m.checks) > 0 {
		from, to := t.window(g, checked)
		next := m.checks[0].step
		holds = next >= min(max(from, m.ledger.openings(t)[0]), to) && next <= to
	}
	if !holds {
		m.replan(g, t, checked)
	}
}

// Replan returns a feed's Rhythm after a change of its readers or boosts. Next gives the same with or without it, but then has no plan to make.
func Replan(f Facts) []byte {
	if t, free := termsOf(f, regularOf(f)); free {
		return replanned(f, t)
	}
	return f.Rhythm
}

func replanned(f Facts, t terms) []byte {
	if stored := open(f.Rhythm); stored == nil || stored.plan(0).terms == t {
		return f.Rhythm
	}
	m := decode(f.Rhythm)
	m.replan(gridOf(f.ID), t, f.LastCheckedAt)
	return m.encode()
}

// plannedCheck returns the next check of a feed that has a rhythm.
func plannedCheck(f Facts, r regular) (at time.Time, why occasion, found bool) {
	t, free := termsOf(f, r)
	if !free {
		return at, why, false
	}
	g, stored := gridOf(f.ID), open(replanned(f, t))
	p := stored.plan(1)
	if len(p.checks) == 0 {
		return at, why, false
	}
	at = g.time(p.checks[0].step)
	wait := min(max(at.Sub(f.LastCheckedAt), seconds(t.shortest)), seconds(t.longest))
	return f.LastCheckedAt.Add(wait), p.checks[0].occasion, true
}
