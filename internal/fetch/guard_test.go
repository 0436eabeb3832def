package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyPublicAndAllowedAddressesArePermitted(t *testing.T) {
	g := guard{netip.MustParsePrefix("10.1.0.0/16")}
	for want, addresses := range map[bool]string{
		true: "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 10.1.2.3 ::ffff:10.1.2.3",
		false: `127.0.0.1 0.0.0.0 0.1.2.3 10.2.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 192.0.0.8 224.0.0.1
			255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if g.permits(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

func TestNoKindReachesLoopbackUnlessAllowed(t *testing.T) {
	r := newRig(t, func(c *Config) { c.AllowNets = nil })
	for kind := range Policies {
		r.wantFailure(errOf(r.try(Kind(kind), "a.test/feed")), AddressRefused, "--allow-net 127.0.0.1/32")
	}
	r.wantFailure(errOf(r.try(FirstAdd, "[::ffff:127.0.0.1]/feed")), AddressRefused, "--allow-net")
	r.wantSeen("", 0)
	if r.Private(t.Context(), r.url("a.test/hub")) {
		t.Error("a hub outside the allowed networks counts as private")
	}
	if report, err := r.store.Domain(t.Context(), "a.test", r.now()); err != nil || len(report.Robots) != 0 {
		t.Errorf("a robots.txt that was never asked for is cached: %+v, %v", report.Robots, err)
	}
}

func TestRequestsLeaveFromTheSourceAddress(t *testing.T) {
	source := netip.MustParseAddr("127.0.0.2")
	probe, err := net.Listen("tcp", source.String()+":0")
	if err != nil {
		t.Skip("this system has one loopback address")
	}
	_ = probe.Close()
	r := newRig(t, func(c *Config) { c.SourceIP = source })
	r.get(Check, "a.test/feed")
	for _, req := range r.seen("") {
		if netip.MustParseAddrPort(req.RemoteAddr).Addr() != source {
			t.Errorf("%s came from %s", req.URL, req.RemoteAddr)
		}
	}
	r.config.SourceIP = netip.MustParseAddr("192.0.2.77")
	if _, err := New(r.config); err == nil || !strings.Contains(err.Error(), "--source-ip 192.0.2.77") {
		t.Errorf("with an address that is not ours: %v", err)
	}
}

func TestOurOwnOutageIsToldFromAPublishersFailure(t *testing.T) {
	resolves, connected := true, true
	w := outageWatch{
		connected: func() bool { return connected },
		lookup: func(context.Context, string) ([]netip.Addr, error) {
			if resolves {
				return nil, nil
			}
			return nil, errors.New("no answer")
		},
	}
	far, near := &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
	unresolved := &net.OpError{Err: &net.DNSError{}}
	want := func(ours bool, host string, err error, when string) {
		t.Helper()
		if w.explains(t.Context(), host, err) != ours {
			t.Errorf("%s: want ours=%v", when, ours)
		}
	}
	w.reached("www.known.example", far)
	want(false, "gone.example", unresolved, "other names resolve")
	resolves = false
	want(false, "known.example", unresolved, "only its own site speaks for the resolver")
	want(false, "gone.example", &net.OpError{Addr: far, Err: syscall.ECONNREFUSED}, "a refused connection")
	want(true, "gone.example", unresolved, "no name resolves")
	connected = false
	want(true, "192.0.2.1", &net.OpError{Addr: far, Err: syscall.ENETUNREACH}, "no interface")
	want(false, "localhost", &net.OpError{Addr: near, Err: syscall.ECONNREFUSED}, "loopback needs no interface")
}
