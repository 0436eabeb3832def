package fetch

import (
	"net/http"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxRetryAfter is the longest Retry-After that is believed.
const MaxRetryAfter = 30 * 24 * time.Hour

var delaySeconds = regexp.MustCompile(`^\d+(\.\d+)?$`)

// RetryAfter reads the header: seconds or a date. It returns the zero time for anything else, and for a date that has passed.
func RetryAfter(value string, now time.Time) time.Time {
	value = strings.TrimSpace(value)
	if delaySeconds.MatchString(value) {
		seconds, _ := strconv.ParseFloat(value, 64) // too many digits give infinity, which is capped too
		return now.Add(time.Duration(min(seconds, MaxRetryAfter.Seconds()) * float64(time.Second)))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		at, err = mail.ParseDate(value) // with a numeric zone
	}
	if err != nil || at.Before(now) {
		return time.Time{}
	}
	return now.Add(min(at.Sub(now), MaxRetryAfter))
}
