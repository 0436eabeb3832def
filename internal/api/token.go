package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// TokenMatches compares in a time that tells nothing of the token, not even its length. An empty token matches nothing.
func TokenMatches(token, given string) bool {
	want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1 && token != ""
}

// RequireToken lets through only the requests that carry the token.
func RequireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || !TokenMatches(token, strings.TrimSpace(given)) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="tidings"`)
			writeProblem(w, problem(http.StatusUnauthorized, "unauthorized", "send the server's API token as Authorization: Bearer TOKEN"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
