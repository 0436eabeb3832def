package fetch

import (
	"context"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	maxIssuerRequests = 4 // for one chain
	maxIssuerBytes    = 64 << 10
	issuerCacheBytes  = 4 << 20
	issuerLife        = 24 * time.Hour
	issuerRetry       = time.Minute
)

var issuerPolicy = Policy{Name: "certificate", Incidental: true, MaxBytes: maxIssuerBytes, Accept: "application/pkix-cert, */*;q=0.8"}

// issuers is what a certificate's "CA Issuers" URL held, which is nothing after a failure.
type issuers struct {
	certificates []*x509.Certificate
	size         int
	expiresAt    time.Time
}

func newIssuerCache() *otter.Cache[string, issuers] {
	return otter.Must(&otter.Options[string, issuers]{
		MaximumWeight: issuerCacheBytes,
		Weigher:       func(url string, found issuers) uint32 { return uint32(512 + len(url) + found.size) },
	})
}

// forIssuer marks the context of a request for a certificate, whose own server gets no such help.
type forIssuer struct{}

// missingIssuers follows the URLs in a server's certificates. It returns what completes the chain, or nil.
func (c *Client) missingIssuers(ctx context.Context, host string, served []*x509.Certificate) (fetched []*x509.Certificate) {
	if ctx.Value(forIssuer{}) != nil {
		return nil
	}
	ctx = context.WithValue(ctx, forIssuer{}, true)
	urls := issuerURLs(nil, served)
	for i := 0; i < min(len(urls), maxIssuerRequests); i++ {
		found := c.issuersAt(ctx, urls[i])
		if fetched = append(fetched, found...); len(found) > 0 && c.verifier.verify(host, served, fetched, time.Now()) == nil {
			return fetched
		}
		urls = issuerURLs(urls, found)
	}
	return nil
}

func issuerURLs(urls []string, certificates []*x509.Certificate) []string {
	for _, certificate := range certificates {
		for _, url := range certificate.IssuingCertificateURL {
			if _, err := parseTarget(url); err == nil && len(urls) < maxIssuerRequests && !slices.Contains(urls, url) {
				urls = append(urls, url)
			}
		}
	}
	return urls
}

func (c *Client) issuersAt(ctx context.Context, url string) []*x509.Certificate {
	if cached, ok := c.issuers.GetIfPresent(url); ok && !c.now().Before(cached.expiresAt) {
		c.issuers.Invalidate(url)
	}
	found, _ := c.issuers.Get(ctx, url, otter.LoaderFunc[string, issuers](c.fetchIssuers)) // none after an error
	return found.certificates
}

func (c *Client) fetchIssuers(ctx context.Context, url string) (issuers, error) {
	none := issuers{expiresAt: c.now().Add(issuerRetry)}
	session, err := c.incidentalSession(url, issuerPolicy)
	if err != nil {
		return none, err
	}
	resp, err := session.follow(ctx)
	if _, failed := errors.AsType[*Error](err); failed {
		return none, nil
	} else if err != nil {
		return none, err
	}
	defer resp.Close()
	if found := parseCertificates(resp.Body); resp.Status/100 == 2 && len(found) > 0 {
		return issuers{found, len(resp.Body), c.now().Add(issuerLife)}, nil
	}
	return none, nil
}

// parseCertificates reads DER or a PKCS #7 bundle, as RFC 5280 asks, or either in PEM, which is served too.
func parseCertificates(data []byte) []*x509.Certificate {
	if block, rest := pem.Decode(data); block != nil {
		return append(parseCertificates(block.Bytes), parseCertificates(rest)...)
	}
	var bundle struct {
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version          int
			Digests, Content asn1.RawValue
			Certificates     asn1.RawValue `asn1:"tag:0"`
		} `asn1:"explicit,tag:0"`
	}
	if _, err := asn1.Unmarshal(data, &bundle); err == nil {
		data = bundle.Signed.Certificates.Bytes
	}
	certificates, _ := x509.ParseCertificates(data) // none after an error
	return certificates
}
