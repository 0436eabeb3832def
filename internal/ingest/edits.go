package ingest

import "github.com/tidings-fetch/tidings/internal/store"

// Settling is how many checks an entry must hold still before a change counts as a fresh edit again.
const Settling = 3

// An edit is always stored. These bound how many in close succession also move the entry in the log.
const (
	rewordings = 3
	touchUps   = 1 // only numbers or markup changed
)

// judge decides whether a changed entry is announced at a check, and updates its history.
// A change is widespread when most of the document changed with it, which is how counters and ads look.
func judge(it *item, check int64, widespread bool) (edits store.Edits, announce bool) {
	was := it.seen
	if it.keys.Content == was.Keys.Content || was.Pruned {
		return was.Edits, false
	}
	edits = store.Edits{On: check, Run: 1}
	if was.Edits.Run > 0 && check-was.Edits.On <= Settling {
		edits.Run = was.Edits.Run + 1
	}
	reworded := it.keys.Words != was.Keys.Words || it.keys.Title != was.Keys.Title
	allowed := int64(touchUps)
	switch {
	case reworded && !widespread:
		allowed = rewordings
	case !reworded && widespread:
		edits.Muted = was.Edits.Muted
		return edits, false
	}
	announce = edits.Run <= allowed
	edits.Muted = !announce
	return edits, announce
}
