package workflows

import (
	"strings"
	"time"

	"github.com/tidings-fetch/tidings/internal/contract"
)

const (
	checksShown = 8
	detailsTime = "2 Jan 15:04:05 UTC"
)

// recentChecks are the latest checks, newest first.
type recentChecks []string

func (s *recentChecks) add(outcome string, now time.Time) {
	if outcome != "" {
		line := "- " + now.UTC().Format(detailsTime) + ": " + contract.Literal(outcome)
		*s = append(recentChecks{line}, (*s)[:min(len(*s), checksShown-1)]...)
	}
}

// details returns the Markdown for the top of the feed's page in the Web UI.
func (s *recentChecks) details(state *contract.FeedState) string {
	next := contract.Literal(state.Wait)
	if at := state.Schedule.NextCheckAt; at != nil {
		next = "Next check " + at.UTC().Format(detailsTime) + ", " + next
	}
	return "**" + contract.Literal(state.Name) + "** is " + string(state.Status) + ". " + next + "\n\n" + strings.Join(*s, "\n")
}

// brief leaves room in a summary for what follows.
func brief(text string, room int) string {
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room], "") + "…"
}
