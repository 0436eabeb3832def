package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// LateBounds divide scheduled checks into bands by how late they began. Each band has a column.
var LateBounds = [...]time.Duration{time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute}

// Tally counts what the fleet did in a period.
type Tally struct {
	Start                                  time.Time
	Updated, Unchanged, Failed, Disallowed int64
	NewEntries, Bytes, Holds               int64
	// Late[i] counts the checks under LateBounds[i] that fit no earlier band; the last counts the rest.
	Late [len(LateBounds) + 1]int64
}

var tallyColumns = strings.Fields("updated unchanged failed disallowed new_entries bytes holds late_0 late_1 late_2 late_3 late_4 late_5")

// counts is in the order of tallyColumns.
func (t *Tally) counts() []*int64 {
	counts := []*int64{&t.Updated, &t.Unchanged, &t.Failed, &t.Disallowed, &t.NewEntries, &t.Bytes, &t.Holds}
	for i := range t.Late {
		counts = append(counts, &t.Late[i])
	}
	return counts
}

func (t *Tally) fields() []any {
	fields := []any{&t.Start}
	for _, count := range t.counts() {
		fields = append(fields, count)
	}
	return fields
}

// Checks is the number of checks, whatever their outcome.
func (t Tally) Checks() int64 { return t.Updated + t.Unchanged + t.Failed + t.Disallowed }

// Count counts one check.
func (t *Tally) Count(outcome Outcome) {
	switch outcome {
	case Updated:
		t.Updated++
	case Unchanged:
		t.Unchanged++
	case Failed:
		t.Failed++
	case Disallowed:
		t.Disallowed++
	}
}

// Add adds another tally's counts.
func (t *Tally) Add(other Tally) {
	theirs := other.counts()
	for i, count := range t.counts() {
		*count += *theirs[i]
	}
}

// eachTallyColumn joins a format of a column's name and its parameter's number.
func eachTallyColumn(format string) string {
	parts := make([]string, len(tallyColumns))
	for i, column := range tallyColumns {
		parts[i] = fmt.Sprintf(format, column, i+2)
	}
	return strings.Join(parts, ", ")
}

// AddTally adds to the row of a period, which every process writes to.
func (tx *Tx) AddTally(ctx context.Context, t Tally) error {
	args := []any{t.Start}
	for _, count := range t.counts() {
		args = append(args, *count)
	}
	return tx.run(ctx, `INSERT INTO stats (start_at, `+eachTallyColumn("%[1]s")+`) VALUES ($1, `+eachTallyColumn("$%[2]d")+`)
		ON CONFLICT (start_at) DO UPDATE SET `+eachTallyColumn("%[1]s = stats.%[1]s + excluded.%[1]s"), args...)
}

// PruneTallies forgets the periods before a time.
func (tx *Tx) PruneTallies(ctx context.Context, before time.Time) error {
	return tx.run(ctx, `DELETE FROM stats WHERE start_at < $1`, before)
}

// Tallies sums the periods into n steps that begin at from. A step in which nothing happened is there too.
func (q queries) Tallies(ctx context.Context, from time.Time, step time.Duration, n int) ([]Tally, error) {
	found, err := all(ctx, q, (*Tally).fields, `SELECT min(start_at), `+eachTallyColumn("CAST(sum(%[1]s) AS BIGINT)")+`
		FROM stats WHERE start_at >= $1 AND start_at < $2 GROUP BY (start_at - $1) / $3`,
		from, from.Add(step*time.Duration(n)), step.Milliseconds())
	steps := make([]Tally, n)
	for i := range steps {
		steps[i].Start = from.Add(step * time.Duration(i))
	}
	for _, t := range found {
		steps[t.Start.Sub(from)/step].Add(t)
	}
	return steps, err
}

// FirstTally is the start of the oldest period that is kept, or the zero time.
func (q queries) FirstTally(ctx context.Context) (time.Time, error) {
	return one(ctx, q, value[time.Time], `SELECT min(start_at) FROM stats`)
}
