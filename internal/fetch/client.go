// Package fetch is the only way to the network. Every request passes the same address guard,
// domain blocks, robots.txt, pace, identity and limits, so that no caller can forget one.
package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/feed"
	"github.com/tidings-fetch/tidings/internal/store"
	"github.com/tidings-fetch/tidings/internal/wait"
)

// Identity is who the bot says it is.
type Identity interface {
	Bot(ctx context.Context) (name, publicURL string, err error)
	Sign(ctx context.Context, req *http.Request) error
}

// Config sets up a Client. Store and Identity are required.
type Config struct {
	Store     *store.Store
	Identity  Identity
	AllowNets []netip.Prefix // non-public networks that may be fetched
	SourceIP  netip.Addr
	// LoopbackOnly knows no names but localhost, *.localhost and *.test, and reaches only loopback.
	// AllowNets must still cover it.
	LoopbackOnly bool
	// StandIns gives the address that a LoopbackOnly client dials for a "host:port".
	StandIns map[string]string
	RootCAs  *x509.CertPool // nil trusts the system's
	Now      func() time.Time
	Sleep    func(time.Duration) // waits by the clock of Now; nil waits in real time
	Limits   Limits
	// ForValidator marks a client that anybody may aim. It shares no failure to read robots.txt with other clients,
	// and tells nothing of a host outside its AllowNets, not even from what they have stored.
	ForValidator bool
	// Without names the pools whose requests this process does not make.
	Without []contract.Pool
}

// The usual time limits.
const (
	HeadersTimeout = 30 * time.Second
	TotalTimeout   = 2 * time.Minute
)

// Limits bound the time that a request spends on the network. A zero field takes its default.
type Limits struct {
	Headers time.Duration // from dialling to the response's headers, on each hop
	Total   time.Duration // all hops and the body
}

// Client makes requests. It is safe for concurrent use.
type Client struct {
	store         *store.Store
	identity      Identity
	now           func() time.Time
	sleep         func(time.Duration)
	limits        Limits
	dialer        *dialer
	transport     *http.Transport
	verifier      verifier
	tlsSessions   tls.ClientSessionCache
	issuers       *otter.Cache[string, issuers]
	fallbacks     *otter.Cache[uint64, time.Time]
	budget        *budget
	adds          addLines
	domains       domainCache
	robots        *otter.Cache[robotsKey, parsedRobots] // parsed copies of the store's files
	robotsFetches singleflight.Group
	without       []contract.Pool
	forValidator  bool
}

// New returns a client that ignores proxy settings in the environment, since a proxy would hide the address from the guard.
func New(cfg Config) (*Client, error) {
	if cfg.Store == nil || cfg.Identity == nil {
		return nil, errors.New("fetch: a store and an identity are required")
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	limits := Limits{Headers: cmp.Or(cfg.Limits.Headers, HeadersTimeout), Total: cmp.Or(cfg.Limits.Total, TotalTimeout)}
	d, err := newDialer(cfg, limits.Headers)
	if err != nil {
		return nil, err
	}
	c := &Client{
		store: cfg.Store, identity: cfg.Identity, now: cfg.Now, sleep: cfg.Sleep, limits: limits, without: cfg.Without, forValidator: cfg.ForValidator,
		dialer: d, budget: newBudget(), robots: newRobotsCache(), fallbacks: newFallbackCache(),
		verifier: newVerifier(cfg.RootCAs), tlsSessions: tls.NewLRUClientSessionCache(2048), issuers: newIssuerCache(),
	}
	c.transport, c.adds.bySite = c.newTransport(), map[string]*addLine{}
	return c, nil
}

func (c *Client) wait(ctx context.Context, d time.Duration) error {
	if c.sleep == nil {
		return wait.For(ctx, d)
	}
	c.sleep(d)
	return ctx.Err()
}

// Close ends the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

func (c *Client) requirePool(pool contract.Pool) error {
	if slices.Contains(c.without, pool) {
		return feed.Refuse(feed.PoolMissing, "this server runs without the %s pool; start it with --pool %[1]s, or ask one that has it", pool)
	}
	return nil
}

// Do makes a request and follows its redirects. Any HTTP status is a Response. An error is a *Held,
// an *Error, or else our own fault, such as an unreachable store or a cancelled ctx.
func (c *Client) Do(ctx context.Context, req Request) (*Response, error) {
	if err := c.requirePool(Policies[req.Kind].Pool); err != nil {
		return nil, err
	}
	session, err := c.NewSession(req)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if session.policy.Adds && session.policy.Feed {
		return session.followInLine(ctx)
	}
	return session.follow(ctx)
}
