// Package dates reads the dates of feeds in whatever shape they come, and refuses to guess between two readings.
package dates

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The reasons for which a date is refused. Each completes the sentence "The date …".
var (
	ErrUnreadable    = errors.New("cannot be read")
	ErrAmbiguous     = errors.New("could have either the day or the month first")
	ErrUnknownZone   = errors.New("has a time zone that is not known")
	ErrAmbiguousZone = errors.New("has a time zone name that several countries use")
	ErrPlaceholder   = errors.New("is a placeholder for a missing date")
)

const (
	maxLength = 100 // bytes
	maxOffset = 14  // hours
)

var (
	// clock matches the time of day and, loosely, the half of the day before or after it.
	clock = regexp.MustCompile(`(?i)(오전|오후|上午|下午|午前|午後)?\s*(\d{1,2})[:h](\d{1,2})(?::(\d{1,2})(?:[.,]\d+)?)?(?:\s*([ap])\.?m\b\.?)?`)
	// compact matches the basic format of ISO 8601.
	compact = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)(\D.*)?)?$`)
	// lateYear matches the year where the C library puts it, after the time.
	lateYear = regexp.MustCompile(`(?:^|\s)(\d{4})(?:\s|$)`)
)

// Date is a moment in UTC, in whole seconds.
type Date struct {
	time.Time
	NoZone bool // the text gave a time of day but no zone, and was read as UTC
}

// Parse reads a date. The feed's language, which may be empty, settles what CST means.
func Parse(text, language string) (Date, error) {
	date, err := parse(strings.TrimSpace(text), language)
	date.Time = date.UTC().Truncate(time.Second)
	switch {
	case err != nil:
		return Date{}, err
	case date.Unix() == 0 || date.Year() <= 1:
		return Date{}, ErrPlaceholder
	case date.Year() < 1000 || date.Year() > 9999:
		return Date{}, ErrUnreadable
	}
	return date, nil
}

func parse(text, language string) (Date, error) {
	if len(text) > maxLength {
		return Date{}, ErrUnreadable
	}
	for _, layout := range []string{time.RFC1123Z, time.RFC3339, "Mon, 02 Jan 2006 15:04:05 GMT"} {
		t, err := time.Parse(layout, text)
		if _, east := t.Zone(); err == nil && max(east, -east) <= maxOffset*3600 {
			return Date{Time: t}, nil
		}
	}
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && (len(text) == 10 || len(text) == 13) && text[0] == '1' {
		if len(text) == 13 {
			n /= 1000
		}
		return Date{Time: time.Unix(int64(n), 0)}, nil
	}
	if m := compact.FindStringSubmatch(text); m != nil {
		if text = strings.Join(m[1:4], "-"); m[4] != "" {
			text += " " + strings.Join(m[4:7], ":") + m[7]
		}
	}
	return parseLoose(text, language)
}

// parseLoose takes out the time of day. The calendar day is what stands before it, and the zone what follows.
func parseLoose(text, language string) (Date, error) {
	at := clock.FindStringIndex(text)
	if at == nil {
		day, err := parseDay(text)
		return Date{Time: day}, err
	}
	dayText, zoneText := text[:at[0]], text[at[1]:]
	if m := lateYear.FindStringSubmatch(zoneText); m != nil {
		dayText, zoneText = dayText+" "+m[1], strings.Replace(zoneText, m[0], " ", 1)
	}
	day, err := parseDay(dayText)
	if err != nil {
		return Date{}, err
	}
	hour, minute, second, ok := timeOfDay(clock.FindStringSubmatch(text))
	if !ok {
		return Date{}, ErrUnreadable
	}
	if zoneText = strings.Trim(strings.TrimPrefix(zoneText, " Uhr"), " ,\t\n"); zoneText == "" && strings.ContainsAny(text, "년오") {
		zoneText = "KST" // Korean is written in one zone only
	}
	zone, err := parseZone(zoneText, language)
	if err != nil {
		return Date{}, err
	}
	return Date{time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, zone), zoneText == ""}, nil
}

func timeOfDay(m []string) (hour, minute, second int, ok bool) {
	hour, minute, second = number(m[2]), number(m[3]), number(m[4])
	switch half := m[1] + strings.ToLower(m[5]); {
	case half == "" || hour > 12:
	case half == "p" || half == "오후" || half == "下午" || half == "午後":
		hour = hour%12 + 12
	default:
		hour %= 12
	}
	return hour, minute, second, (hour < 24 || hour == 24 && second == 0 && minute == 0) && minute < 60 && second <= 60
}

// number returns the value of some digits, and 0 for none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
