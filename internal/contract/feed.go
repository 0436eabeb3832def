package contract

import "time"

// Status sums up a feed.
type Status string

// The statuses of a feed.
const (
	StatusOK         Status = "ok"
	StatusFailing    Status = "failing"
	StatusDisallowed Status = "disallowed"
	StatusBlocked    Status = "blocked"
	StatusIdle       Status = "idle"
)

// Schedule says when a feed is checked next, and why.
type Schedule struct {
	// IntervalSeconds is the regular interval, before spreading and failures; nil while the feed is not checked.
	IntervalSeconds *int64     `json:"interval_seconds"`
	Reason          string     `json:"reason"`
	NextCheckAt     *time.Time `json:"next_check_at"`
	// NextCheckReason is the timer's: Reason, or what overrides it.
	NextCheckReason string     `json:"next_check_reason"`
	Failures        int        `json:"failures"`
	BoostedUntil    *time.Time `json:"boosted_until"`
	// Push is true while a WebSub hub is delivering.
	Push       bool       `json:"push"`
	HeldUntil  *time.Time `json:"held_until"`
	HeldReason *string    `json:"held_reason"`
}

// Boost is the optional payload of the boost and unboost signals.
type Boost struct {
	// Seconds is the boost's length. Go leaves a 0 out of the payload, which means 30 days.
	Seconds int64 `json:"seconds,omitempty"`
	// Reader owns the boost; empty means the operator.
	Reader string `json:"reader,omitempty"`
}

// FeedInput starts a feed's workflow. All but Input is set when a run continues an earlier one.
type FeedInput struct {
	Input
	State   *FeedState  `json:"state,omitempty"`
	Again   *CheckInput `json:"again,omitempty"`
	Pending Pending     `json:"pending,omitzero"`
	// Recent has the lines that the Web UI shows of the latest checks.
	Recent []string `json:"recent,omitempty"`
}

// Pending is the signals that a run leaves for the next one to act on.
type Pending struct {
	Boosts  []BoostInput `json:"boosts,omitempty"`
	Refresh bool         `json:"refresh,omitempty"`
	Wake    bool         `json:"wake,omitempty"`
}

// FeedVersion stands in for workflow.GetVersion where every run meets a change: that would cost each run two events.
const FeedVersion = 1

// FeedState is all that a feed's workflow knows. Every activity answers with a fresh one.
type FeedState struct {
	// Version is FeedVersion, or less in a state from an older history.
	Version int `json:"version,omitempty"`
	// Gone ends the workflow, and says why: the feed was purged or merged.
	Gone string `json:"gone,omitempty"`
	// Name is the feed's address without credentials or query.
	Name     string   `json:"name"`
	Host     string   `json:"host"`
	Status   Status   `json:"status"`
	Schedule Schedule `json:"schedule"`
	// FeedName is the value for AttributeName. It is empty if the namespace lacks that attribute.
	FeedName string `json:"feed_name,omitempty"`
	// FirstCheckDue says that the feed is about to be checked for the first time.
	FirstCheckDue bool `json:"first_check_due,omitempty"`
	// Last is the latest check's outcome, and Wait the reason for the coming timer, both in words.
	Last string `json:"last,omitempty"`
	Wait string `json:"wait"`
	// ChangesAt is when a boost, a lease or a reader runs out, if that is before the next check.
	ChangesAt time.Time `json:"changes_at,omitzero"`
	// Route is tried first. Quick says that the site answered fast last time.
	Route Route `json:"way,omitempty"`
	Quick bool  `json:"quick,omitempty"`
}

// Route is how a request reaches a publisher: DefaultRoute, BrowserRoute, or one static address.
type Route string

// DefaultRoute is whichever static worker is free.
const (
	DefaultRoute Route = ""
	BrowserRoute Route = "browser"
)

// Queue is the task queue of the workers that take this route.
func (r Route) Queue() string {
	switch r {
	case DefaultRoute:
		return StaticQueue
	case BrowserRoute:
		return BrowserQueue
	}
	return StaticQueue + "@" + string(r)
}

// BoostInput sets or, with End, ends a boost.
type BoostInput struct {
	FeedID string `json:"feed_id"`
	Boost
	End bool `json:"end,omitempty"`
	// Fault is why the signal that asked for this must be dropped.
	Fault string `json:"fault,omitempty"`
}

// CheckInput is one try of a check.
type CheckInput struct {
	FeedID string `json:"feed_id"`
	// ID is the same for every try and repeat of one check, which therefore counts once.
	ID string `json:"id"`
	// Due is the time that the timer was set for; it is zero for a refresh.
	Due   time.Time `json:"due,omitzero"`
	Route Route     `json:"way,omitempty"`
	// Tried lists the routes that failed, Missing those with no worker, and Failure is the latest failure.
	Tried   []Route  `json:"tried,omitempty"`
	Missing []Route  `json:"missing,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is a failed try, kept until the other routes have had their chance.
type Failure struct {
	Message    string    `json:"message"`
	Code       ErrorCode `json:"error_code,omitempty"`
	Status     int       `json:"status,omitempty"`
	Bytes      int64     `json:"bytes,omitempty"`
	DurationMS int64     `json:"duration_ms,omitempty"`
	RetryAt    time.Time `json:"retry_at,omitzero"`
	// TooFast is a 429 that a slower pace should cure.
	TooFast bool `json:"too_fast,omitempty"`
	// Elsewhere and InBrowser say which second tries the failure allows.
	Elsewhere bool `json:"elsewhere,omitempty"`
	InBrowser bool `json:"in_browser,omitempty"`
	// AllBarred says that this try and each before it met a 403, a challenge or a page.
	AllBarred bool `json:"all_barred,omitempty"`
}

// CheckResult holds the feed's new state, or the next try. With both, that try waits for the timer.
type CheckResult struct {
	State *FeedState  `json:"state,omitempty"`
	Again *CheckInput `json:"again,omitempty"`
}

// InUse reports whether a feed with this status is being requested from its publisher.
func (s Status) InUse() bool { return s == StatusOK || s == StatusFailing }
