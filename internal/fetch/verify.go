package fetch

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	chainsKept = 100_000
	// A good chain is verified anew after chainLife, since the system may stop trusting it.
	chainLife = 24 * time.Hour
)

// verifier does what crypto/tls would, but takes further intermediates and remembers the chains that were good.
// Their signatures are the dearest part of a handshake, and a feed shows the same ones at every check.
type verifier struct {
	roots     *x509.CertPool
	goodUntil *otter.Cache[chainKey, time.Time]
}

// chainKey is the hash of a host's name and the certificates that it served.
type chainKey [sha256.Size]byte

func newVerifier(roots *x509.CertPool) verifier {
	return verifier{roots, otter.Must(&otter.Options[chainKey, time.Time]{MaximumSize: chainsKept})}
}

func keyOfChain(host string, served []*x509.Certificate) chainKey {
	hash := sha256.New()
	hash.Write([]byte(host + "\x00"))
	for _, certificate := range served {
		hash.Write(certificate.Raw) // DER says where it ends
	}
	return chainKey(hash.Sum(nil))
}

// verify checks a server's chain and name. A fetched certificate is never trusted for itself.
func (v verifier) verify(host string, served, fetched []*x509.Certificate, now time.Time) error {
	key := keyOfChain(host, served)
	if until, found := v.goodUntil.GetIfPresent(key); found && now.Before(until) {
		return nil
	}
	intermediates := x509.NewCertPool()
	for _, certificates := range [][]*x509.Certificate{served[1:], fetched} {
		for _, certificate := range certificates {
			intermediates.AddCert(certificate)
		}
	}
	chains, err := served[0].Verify(x509.VerifyOptions{DNSName: host, Roots: v.roots, Intermediates: intermediates, CurrentTime: now})
	if err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: served, Err: err}
	}
	until := now.Add(chainLife)
	for _, certificate := range chains[0] {
		if certificate.NotAfter.Before(until) {
			until = certificate.NotAfter
		}
	}
	v.goodUntil.Set(key, until)
	return nil
}
