package validator

// Code names a kind of finding. docs/validator.md lists them.
type Code string

// Why no feed could be read.
const (
	InvalidURL       Code = "invalid_url"
	AddressRefused   Code = "address_refused"
	DomainBlocked    Code = "domain_blocked"
	RobotsDisallowed Code = "robots_disallowed"
	Paused           Code = "paused"
	Unreachable      Code = "unreachable"
	BadCertificate   Code = "bad_certificate"
	BadRedirect      Code = "bad_redirect"
	BadCompression   Code = "bad_compression"
	TooLarge         Code = "too_large"
	BadStatus        Code = "bad_status"
	Challenge        Code = "challenge_page"
	NotAFeed         Code = "not_a_feed"
)

// What is wrong with the document.
const (
	WrongCharset      Code = "wrong_charset"
	ControlCharacters Code = "control_characters"
	StrayText         Code = "stray_text"
	Malformed         Code = "malformed"
	Truncated         Code = "truncated"
	UnreadableDates   Code = "unreadable_dates"
	MissingTimeZone   Code = "missing_time_zone"
	BadLinks          Code = "bad_links"
	LongEntries       Code = "long_entries"
	NoEntries         Code = "no_entries"
	MissingGUIDs      Code = "missing_guids"
	SharedGUIDs       Code = "shared_guids"
	ChangingGUIDs     Code = "changing_guids"
	MissingDates      Code = "missing_dates"
	FutureDates       Code = "future_dates"
	WrongSelfLink     Code = "wrong_self_link"
	MissingSelfLink   Code = "missing_self_link"
)

// What is wrong with the way it is served.
const (
	WebPage            Code = "web_page"
	PermanentRedirect  Code = "permanent_redirect"
	WrongContentType   Code = "wrong_content_type"
	NoCompression      Code = "no_compression"
	NoValidators       Code = "no_validators"
	FutureLastModified Code = "future_last_modified"
	IgnoredValidators  Code = "ignored_validators"
	SecondFetchFailed  Code = "second_fetch_failed"
	CrawlDelay         Code = "crawl_delay"
	InsecureHub        Code = "insecure_hub"
	HubFailing         Code = "hub_failing"
)
