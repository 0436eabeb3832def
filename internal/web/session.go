package web

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidings-fetch/tidings/internal/api"
)

const sessionLife = 30 * 24 * time.Hour

// operatorKey marks the context of a request that has shown the token.
type operatorKey struct{}

// operatorOnly takes the token as the link printed at start has it, as a cookie, or as the API does.
func (s *site) operatorOnly(h http.Handler) http.Handler {
	admit := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), operatorKey{}, true)))
	})
	byHeader := api.RequireToken(s.Token, admit)
	ask := s.serve(func(w http.ResponseWriter, r *http.Request) error {
		back, query := *r.URL, r.URL.Query()
		query.Del("token")
		back.RawQuery = query.Encode()
		if r.Form.Has("token") {
			return s.beginSession(w, r, back.RequestURI())
		}
		return s.askForToken(w, r, back.RequestURI(), "")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("token"):
			ask.ServeHTTP(w, r)
		case s.hasSession(r):
			admit.ServeHTTP(w, r)
		case strings.HasPrefix(strings.ToLower(r.Header.Get("Authorization")), "bearer "):
			byHeader.ServeHTTP(w, r)
		default:
			ask.ServeHTTP(w, r)
		}
	})
}

func (s *site) askForToken(w http.ResponseWriter, r *http.Request, back, complaint string) error {
	w.Header().Set("WWW-Authenticate", `Bearer realm="tidings"`)
	return s.show(w, r, page{Template: "signin", Title: "Sign in", Data: back, Refusal: &problem{Status: http.StatusUnauthorized, Detail: complaint}})
}

func (s *site) signIn(w http.ResponseWriter, r *http.Request) error {
	back := field(r, "back")
	// Only a path of ours: browsers take "//host" and "/\host" for another site.
	if _, err := url.ParseRequestURI(back); err != nil || back[0] != '/' || strings.HasPrefix(back, "//") || strings.Contains(back, `\`) {
		back = "/"
	}
	return s.beginSession(w, r, back)
}

func (s *site) beginSession(w http.ResponseWriter, r *http.Request, back string) error {
	if !api.TokenMatches(s.Token, field(r, "token")) {
		return s.askForToken(w, r, back, "That is not this server's token.")
	}
	http.SetCookie(w, sessionCookie(r, s.session(s.Feeds.Now().Add(sessionLife).Unix()), int(sessionLife.Seconds())))
	http.Redirect(w, r, back, http.StatusSeeOther)
	return nil
}

func (s *site) signOut(w http.ResponseWriter, r *http.Request) error {
	http.SetCookie(w, sessionCookie(r, "", -1))
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// session is signed with the token and does not hold it, since browsers send a cookie to every port of its host.
func (s *site) session(ends int64) string {
	text := strconv.FormatInt(ends, 10)
	mac := hmac.New(sha256.New, []byte(s.Token))
	mac.Write([]byte("session until " + text))
	return text + "." + hex.EncodeToString(mac.Sum(nil))
}

func (s *site) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil || s.Token == "" {
		return false
	}
	text, _, _ := strings.Cut(cookie.Value, ".")
	ends, err := strconv.ParseInt(text, 10, 64)
	return err == nil && ends > s.Feeds.Now().Unix() && api.TokenMatches(s.session(ends), cookie.Value)
}

// cookieName holds the port, so that two servers on one host do not sign each other's users out.
func cookieName(r *http.Request) string {
	return strings.TrimSuffix("tidings_"+(&url.URL{Host: r.Host}).Port(), "_")
}

func sessionCookie(r *http.Request, value string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}
