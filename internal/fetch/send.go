package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

// UserAgent returns the header for a bot's name and public URL. No subscribers leaves the count out.
func UserAgent(name, publicURL string, subscribers int) string {
	var notes []string
	if publicURL != "" {
		notes = append(notes, "+"+strings.TrimSuffix(publicURL, "/")+"/bot")
	}
	if subscribers > 0 {
		notes = append(notes, fmt.Sprintf("%d subscribers", subscribers))
	}
	if len(notes) == 0 {
		return name + "/1.0"
	}
	return name + "/1.0 (" + strings.Join(notes, "; ") + ")"
}

// UserAgent returns what the visit's requests carry.
func (v *Visit) UserAgent(ctx context.Context) (string, error) {
	name, publicURL, err := v.client.identity.Bot(ctx)
	if !v.policy.Feed {
		return UserAgent(name, publicURL, 0), err
	}
	return UserAgent(name, publicURL, v.req.Subscribers), err
}

func (v *Visit) newRequest(ctx context.Context, t target, hop Hop) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, hop.Method, t.url.String(), bytes.NewReader(hop.Body))
	if err != nil {
		return nil, failure(InvalidURL, "no request can be made of this method and URL")
	}
	agent, err := v.UserAgent(ctx)
	if err != nil {
		return nil, err
	}
	if hop.Header != nil {
		req.Header = hop.Header.Clone()
	}
	req.Header.Set("User-Agent", agent)
	req.Header.Set("Accept-Encoding", "gzip, br, zstd")
	if user := v.start.user; user != nil && t.origin == v.start.origin {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	if err := v.client.identity.Sign(ctx, req); err != nil {
		return nil, fmt.Errorf("sign a request: %w", err)
	}
	return req, nil
}

// send puts one admitted request on the wire and reads its answer, within the limits.
func (v *Visit) send(parent context.Context, t target, hop Hop) (*Response, error) {
	c := v.client
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	req, err := v.newRequest(ctx, t, hop)
	if err != nil {
		return nil, err
	}
	clock := startClock(cancel, v.allowance-v.spent)
	defer clock.stop()
	clock.limit(c.limits.Headers)
	answer, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, v.explain(parent, context.Cause(ctx), t.host, err)
	}
	defer func() { _ = answer.Body.Close() }()

	resp := &Response{Status: answer.StatusCode, Header: answer.Header, URL: t.url}
	if resp.Status/100 == 2 {
		clock.keepPace(c.limits.Headers)
		if err := c.readBody(ctx, resp, answer, v.policy, clock); err != nil {
			resp.Close()
			if errors.Is(context.Cause(ctx), errStepTime) {
				return nil, failure(Timeout, "%s sent its answer more slowly than the limit of %d KiB in %s", t.host, minProgress>>10, inWords(c.limits.Headers))
			}
			return nil, v.explain(parent, context.Cause(ctx), t.host, err)
		}
	} else {
		// The status is the answer. The body is read only to spot a challenge and to keep the connection.
		clock.limit(c.limits.Headers / 10)
		_ = c.readBody(ctx, resp, answer, Policy{MaxBytes: maxErrorBytes, Truncates: true}, clock)
	}
	resp.Duration = clock.elapsed()
	v.spent += resp.Duration
	resp.Challenge = isChallenge(resp.Header, resp.Body)
	if resp.Status == http.StatusTooManyRequests || resp.Status == http.StatusServiceUnavailable {
		resp.RetryAt = RetryAfter(resp.Header.Get("Retry-After"), c.now())
	}
	return resp, nil
}

// explain turns the transport's error into ours. cause is why the hop was cancelled, if it was.
func (v *Visit) explain(parent context.Context, cause error, host string, err error) error {
	if parent.Err() != nil {
		return parent.Err()
	}
	if ours, ok := errors.AsType[*Error](err); ok && cause == nil {
		return ours
	}
	dns, unresolved := errors.AsType[*net.DNSError](err)
	certificate, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	system, refused := errors.AsType[*os.SyscallError](err)
	// Quoted text is the server's, and may echo the request.
	detail, _, _ := strings.Cut(err.Error(), ` "`)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errOutage), errors.Is(err, errBusy):
		return &Held{Until: v.client.now().Add(outageWait).Truncate(time.Millisecond), Reason: err.Error()}
	case errors.Is(cause, errTotalTime):
		return failure(Timeout, "%s did not finish within the limit of %s", host, inWords(v.allowance))
	case unresolved:
		return failure(Network, "cannot look up %s: %s", host, dns.Err)
	case errors.Is(cause, errStepTime), timeout != nil && timeout.Timeout():
		return failure(Timeout, "%s did not answer within the limit of %s", host, inWords(v.client.limits.Headers))
	case untrusted:
		return failure(TLS, "the certificate of %s is not trusted: %v", host, certificate.Err)
	case strings.Contains(detail, "tls: "): // most of the package's errors have no type
		return failure(TLS, "no secure connection to %s: %s", host, detail)
	case refused:
		return failure(Network, "the connection to %s failed: %v", host, system.Err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return failure(Network, "%s closed the connection before its answer was complete", host)
	}
	return failure(Network, "the request to %s failed: %s", host, detail)
}

func inWords(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}
