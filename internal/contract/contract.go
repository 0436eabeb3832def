// Package contract names what crosses Temporal: workflows, signals, queues and their payloads.
// Running workflows hold these names and JSON fields in their histories, so they only ever grow.
package contract

import (
	"errors"
	"strings"
)

// ErrNoWorkflow reports a signal or query for a feed that has no running workflow.
var ErrNoWorkflow = errors.New("no workflow is running for this feed")

// Kind is a type of workflow. Each workflow looks after one row of the store.
type Kind string

// The kinds of workflow.
const (
	Feed      Kind = "feed"
	Thumbnail Kind = "thumbnail"
	Icon      Kind = "icon"
	Lease     Kind = "lease"
	Webhook   Kind = "webhook"
	Preview   Kind = "preview"
	Backfill  Kind = "backfill"
	Move      Kind = "move"
)

// OfAFeed lists the kinds whose workflows have a feed's id.
var OfAFeed = []Kind{Feed, Preview, Lease, Backfill, Move}

// Erasure is no workflow, but a wake-up that has one deleted. Its id is that workflow's.
const Erasure Kind = "erasure"

// WorkflowID is the id of the workflow that looks after the row with this id.
func (k Kind) WorkflowID(id string) string { return string(k) + "-" + id }

// WorkflowType is the name under which the kind is registered.
func (k Kind) WorkflowType() string { return strings.ToUpper(string(k[:1])) + string(k[1:]) }

// Queue is the task queue that the kind runs on.
func (k Kind) Queue() string {
	if k == Feed {
		return StaticQueue
	}
	return BackgroundQueue
}

// Task queues. Static workers serve the first two, with separate slots so that other work never delays a check.
const (
	StaticQueue     = "tidings-static"
	BackgroundQueue = "tidings-chores"
	BrowserQueue    = "tidings-browser"
)

// Signals and the query. Every kind takes SignalWake: "read the store again".
const (
	SignalBoost   = "boost"
	SignalUnboost = "unboost"
	SignalRefresh = "refresh"
	SignalWake    = "wake"
	QueryStatus   = "status"
)

// Keyword search attributes. The first two are on a feed's own workflow. The name is on every workflow
// that serves one feed, unless the namespace lacks that attribute.
const (
	AttributeHost   = "FeedHost"
	AttributeStatus = "FeedStatus"
	AttributeName   = "FeedName"
)

// Pool is a role that a process takes.
type Pool string

// The pools.
const (
	PoolStatic      Pool = "static"
	PoolInteractive Pool = "interactive"
	PoolAdmin       Pool = "admin"
	PoolBrowser     Pool = "browser"
)
