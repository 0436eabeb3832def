package fetch

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func TestAGoodChainIsRememberedOnlyForItsHostAndItsLife(t *testing.T) {
	const year = 365 * 24 * time.Hour
	now := time.Now()
	endsIn := func(life time.Duration) func(*x509.Certificate) {
		return func(c *x509.Certificate) { c.NotAfter = now.Add(life) }
	}
	issue := func(parent *authority, life time.Duration) *authority {
		a := newAuthority(t, parent)
		if parent == nil {
			parent = a
		}
		a.Certificate = parent.sign(a.Certificate, endsIn(life))
		return a
	}
	root := issue(nil, year)
	var trust Config
	root.trusted(&trust)
	for name, c := range map[string]struct{ intermediate, leaf, remembered time.Duration }{
		"both last":             {year, year, chainLife},
		"the leaf ends":         {year, time.Hour, time.Hour},
		"the intermediate ends": {time.Hour, year, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			intermediate := issue(root, c.intermediate)
			leaf := func() *x509.Certificate {
				return intermediate.sign(&x509.Certificate{DNSNames: []string{"a.test"}}, endsIn(c.leaf))
			}
			v, served := newVerifier(trust.RootCAs), []*x509.Certificate{leaf(), intermediate.Certificate}
			testkit.OK(t, v.verify("a.test", served, nil, now))

			v.roots = x509.NewCertPool() // so that only its memory can pass a chain
			passes := func(host string, served []*x509.Certificate, after time.Duration) bool {
				return v.verify(host, served, nil, now.Add(after)) == nil
			}
			testkit.Same(t, "within its life", passes("a.test", served, c.remembered-time.Minute), true)
			testkit.Same(t, "after its life", passes("a.test", served, c.remembered+time.Minute), false)
			testkit.Same(t, "for another host", passes("b.test", served, 0), false)
			testkit.Same(t, "with another leaf", passes("a.test", []*x509.Certificate{leaf(), served[1]}, 0), false)
		})
	}
}

func TestAKnownCertificateIsNoUseWithoutItsKeyOrOnAnotherHost(t *testing.T) {
	ca := newAuthority(t, nil)
	r, certificate := newRig(t, ca.trusted), ca.leaf()
	url := r.secure(certificate)
	r.must(r.do(Request{URL: url}))
	r.wantFailure(errOf(r.do(Request{URL: strings.Replace(url, "a.test", "b.test", 1)})), TLS, "not trusted")

	certificate.PrivateKey = testkit.Must(rsa.GenerateKey(rand.Reader, 2048))
	impostor := r.secure(certificate, func(s *httptest.Server) { s.TLS.SessionTicketsDisabled = true })
	if _, err := r.do(Request{URL: impostor}); err == nil {
		t.Error("a server without the certificate's key was believed")
	}
}
