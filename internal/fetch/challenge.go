package fetch

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

// challengeHeaders are how bot managers mark their own pages.
var challengeHeaders = []string{"Cf-Mitigated", "X-Vercel-Mitigated", "X-Amzn-Waf-Action"}

// challengeMarks appear on challenge pages, and not on the pages that those products let through.
var challengeMarks = []string{
	"_cf_chl_opt", "<title>just a moment", "checking your browser", "enable javascript and cookies",
	"verify you are human", "anubis_challenge", "<title>ddos-guard", "/sgcaptcha/", "sucuri_cloudproxy_js",
	"captcha-delivery.com", "incapsula incident id",
}

// maxChallengeBytes is larger than a challenge page, and smaller than most articles about one.
const maxChallengeBytes = 64 << 10

func isChallenge(header http.Header, body []byte) bool {
	for _, name := range challengeHeaders {
		if action := header.Get(name); action == "challenge" || action == "captcha" {
			return true
		}
	}
	if len(body) == 0 || len(body) > maxChallengeBytes || !strings.HasPrefix(http.DetectContentType(body), "text/html") {
		return false
	}
	page := string(bytes.ToLower(body))
	has := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(page, mark) })
	}
	if has("<rss", "<feed", "<rdf:rdf") { // a feed that starts with a comment or a script's warning
		return false
	}
	// The home-made kind is a bare page whose script sets a cookie and loads the address again.
	return has(challengeMarks...) || has("document.cookie") && has("location.reload", "location.replace", "location.href", "location=", "location =") && !has("<link", "<article")
}
