// Package fetch is the only door to the network. Every request passes the same address guard,
// domain blocks, robots.txt, pace, identity and limits, so that no caller can forget one.
package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/tidings-fetch/tidings/internal/robots"
	"github.com/tidings-fetch/tidings/internal/store"
)

// Identity is who the bot says it is.
type Identity interface {
	Bot(ctx context.Context) (name, publicURL string, err error)
	Sign(ctx context.Context, req *http.Request) error
}

// Config sets up a Client.
type Config struct {
	Store        *store.Store
	Identity     Identity
	AllowNets    []netip.Prefix
	SourceIP     netip.Addr
	LoopbackOnly bool
	Now          func() time.Time
	Limits       Limits
}

// Limits bound a request. A zero field takes its default.
type Limits struct {
	Headers time.Duration
	Total   time.Duration
}

// Client makes requests.
type Client struct{}

var errUnbuilt = errors.New("fetch: not built yet")

func New(Config) (*Client, error)                                { return &Client{}, nil }
func (c *Client) Do(context.Context, Request) (*Response, error) { return nil, errUnbuilt }
func (c *Client) Standing(context.Context, Kind, string) error   { return errUnbuilt }
func (c *Client) Robots(context.Context, Kind, string) (robots.Verdict, error) {
	return robots.Verdict{}, errUnbuilt
}
func (c *Client) Private(ctx context.Context, rawURL string) bool { return false }
func (c *Client) Close()                                          {}
func isWeb(u *url.URL) bool                                       { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }
