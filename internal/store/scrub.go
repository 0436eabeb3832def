package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidings-fetch/tidings/internal/wait"
)

// Deleted bytes can stay in three places. secure_delete zeroes rows and pages as they are freed. It misses the
// copies that SQLite leaves in a page's unallocated space when it moves rows between pages, and the log.

const (
	// securedVersion is the user_version of a file in which all was deleted under secure_delete.
	securedVersion = 1
	// scrubBatch is how many pages one transaction looks at.
	scrubBatch = 256
	// From this many pages on, an overflow page can begin like a b-tree page.
	ambiguousPages = 1 << 25
	// logWait is how long writers wait for the log's readers at one go.
	logWait = 100 * time.Millisecond
)

// secure rewrites a file that was once written without secure_delete.
func (e *sqliteEngine) secure(ctx context.Context) error {
	version, err := one[int](ctx, queries{db: e.db}, `PRAGMA user_version`)
	if err != nil || version >= securedVersion {
		return err
	}
	if err := e.vacuum(ctx); err != nil {
		return fmt.Errorf("%w; rewriting the store needs free disk space of twice its size", err)
	}
	if err := e.alone(ctx, func(q queries) error { return q.run(ctx, fmt.Sprint("PRAGMA user_version = ", securedVersion)) }); err != nil {
		return err
	}
	_, err = e.truncateLog(ctx) // only to return the space
	return err
}

// scrub removes every trace of deleted rows from the file and its log.
func (e *sqliteEngine) scrub(ctx context.Context) error {
	if err := e.clearPages(ctx); err != nil {
		return err
	}
	for {
		if done, err := e.truncateLog(ctx); done || err != nil {
			return err
		}
		if err := wait.For(ctx, 4*logWait); err != nil { // a long reader, such as a backup
			return err
		}
	}
}

func (e *sqliteEngine) clearPages(ctx context.Context) error {
	file, err := one[struct{ PageCount, AutoVacuum int64 }](ctx, queries{db: e.db},
		`SELECT page_count, auto_vacuum FROM pragma_page_count, pragma_auto_vacuum`)
	if err != nil {
		return err
	}
	if file.AutoVacuum != 0 || file.PageCount >= ambiguousPages { // a page's first byte would not tell its type
		return e.vacuum(ctx)
	}
	// The first page holds only the schema.
	for first := int64(2); first <= file.PageCount && err == nil; first += scrubBatch {
		err = e.transact(ctx, false, func(db runner) error {
			return clearRange(ctx, queries{db: db}, first, min(first+scrubBatch-1, file.PageCount))
		})
	}
	return err
}

func clearRange(ctx context.Context, q queries, first, last int64) error {
	var numbers []int64
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	pages, err := all[struct {
		Pgno int64
		Data []byte
	}](ctx, q, `SELECT pgno, data FROM sqlite_dbpage WHERE pgno`+q.in("$1"), list(q, numbers))
	for _, page := range pages {
		if space := unallocated(page.Data); err == nil && slices.ContainsFunc(space, func(b byte) bool { return b != 0 }) {
			clear(space)
			err = q.run(ctx, `UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, page.Pgno, page.Data)
		}
	}
	return err
}

// unallocated is the part of a b-tree page between its cell pointers and its cells. Other pages have none.
// See https://www.sqlite.org/fileformat.html#b_tree_pages.
func unallocated(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	var header int
	switch page[0] {
	case interiorIndex, interiorTable:
		header = 12
	case leafIndex, leafTable:
		header = 8
	default:
		return nil
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if to == 0 {
		to = 1 << 16
	}
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

// truncateLog moves the log into the file and empties it, unless a reader still needs it.
func (e *sqliteEngine) truncateLog(ctx context.Context) (done bool, err error) {
	err = e.aloneWith(ctx, "busy_timeout", fmt.Sprint(logWait.Milliseconds()), sqliteBusyTimeout, func(q queries) error {
		result, err := one[struct{ Busy, Log, Checkpointed int }](ctx, q, `PRAGMA wal_checkpoint(TRUNCATE)`)
		done = err == nil && result.Busy == 0
		return err
	})
	return done, err
}

// vacuum builds its copy on disk, since the store may be larger than the memory.
func (e *sqliteEngine) vacuum(ctx context.Context) error {
	return e.aloneWith(ctx, "temp_store", "file", "memory", func(q queries) error { return q.run(ctx, `VACUUM`) })
}

// aloneWith is alone with a pragma changed meanwhile.
func (e *sqliteEngine) aloneWith(ctx context.Context, pragma, value, usual string, fn func(queries) error) error {
	return e.alone(ctx, func(q queries) error {
		err := q.run(ctx, "PRAGMA "+pragma+" = "+value)
		if err == nil {
			err = fn(q)
		}
		return errors.Join(err, q.run(context.WithoutCancel(ctx), "PRAGMA "+pragma+" = "+usual))
	})
}
