package feeds

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidings-fetch/tidings/internal/store"
)

// DefaultReader follows what is added without naming a reader.
const DefaultReader = "default"

const maxReaderID = 200

// ReaderChange holds the fields to set; a nil one stays as it is. ActiveUntil is store.Forever for no end.
type ReaderChange struct {
	Plan        *store.Plan
	ActiveUntil *time.Time
}

// PutReader makes or changes a reader.
func (s *Service) PutReader(ctx context.Context, id string, change ReaderChange) (r store.Reader, err error) {
	if err := checkReaderID(id); err != nil {
		return r, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		before, err := tx.EnsureReader(ctx, id)
		if err != nil {
			return err
		}
		r = before
		if change.Plan != nil {
			r.Plan = *change.Plan
		}
		if change.ActiveUntil != nil {
			r.ActiveUntil = *change.ActiveUntil
		}
		if err := tx.SaveReader(ctx, r); err != nil {
			return err
		}
		// Apps push active_until forward at every visit, and that changes no schedule.
		stillActive := before.ActiveUntil.After(s.Now()) && !r.ActiveUntil.Before(before.ActiveUntil)
		if r.Plan == before.Plan && stillActive {
			return nil
		}
		return tx.WakeReader(ctx, id)
	})
	return r, err
}

func checkReaderID(id string) error {
	if id == "" || len(id) > maxReaderID || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return Refuse(InvalidInput, "a reader's id is 1 to %d bytes of printable text", maxReaderID)
	}
	return nil
}
