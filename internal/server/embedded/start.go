//go:build !slim

package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tidings-fetch/tidings/internal/stack"
)

// Start returns once the server answers. ctx bounds the start only; Stop ends the server.
// Data that is damaged, or that lies in the future, is replaced by none.
func Start(ctx context.Context, cfg Config) (_ *Server, err error) {
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	// The ports come first, so that one in use is reported before any file is touched.
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return nil, &ListenError{Address: cfg.Listen, Err: err}
	}
	cfg.Listen = listener.Addr().String() // for a rebuild
	e := &engine{cfg: cfg}
	s := &Server{runner: e, address: dialable(listener), dialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(e.intercept)}}
	defer func() {
		if err != nil {
			_ = listener.Close()
			s.Stop()
		}
	}()

	if cfg.UIListen != "" {
		uiListener, err := net.Listen("tcp", cfg.UIListen)
		if err != nil {
			return nil, &ListenError{Address: cfg.UIListen, UI: true, Err: err}
		}
		e.ui, s.uiURL = append(e.ui, uiListener), "http://"+dialable(uiListener)
		ui, err := serveUI(uiListener, s.address, cfg)
		if err != nil {
			return nil, fmt.Errorf("start the Temporal Web UI: %w", err)
		}
		e.ui = append(e.ui, ui)
	}

	if err = e.start(ctx, listener); errors.Is(err, errDamaged) || errors.Is(err, errClock) {
		cfg.Log.Warn("rebuilding Temporal's data from the store", "cause", err)
		err = e.Rebuild(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// engine runs the services behind addresses and clients that outlast them.
type engine struct {
	cfg Config
	ui  []io.Closer
	// current is nil during a rebuild.
	current atomic.Pointer[run]
	// reached is the latest time that the clock has shown.
	reached time.Time
}

func (e *engine) start(ctx context.Context, listener net.Listener) error {
	e.reached = time.Now().Round(0)
	r, err := startRun(ctx, e.cfg, listener)
	e.current.Store(r)
	return err
}

var errRebuilding = status.Error(codes.Unavailable, "the Temporal server is being rebuilt")

func (e *engine) intercept(ctx context.Context, name string, request, reply any, conn *grpc.ClientConn, send grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	stack.Grow() // the call passes through up to three services
	r := e.current.Load()
	if r == nil {
		return errRebuilding
	}
	err := r.services.inProcess.intercept(ctx, name, request, reply, conn, send, opts...)
	if errors.Is(err, errStopped) && e.current.Load() != r {
		return errRebuilding
	}
	return err
}

func (e *engine) Fresh() bool { return e.current.Load().fresh }

func (e *engine) Fault(now time.Time) error {
	if now = now.Round(0); now.After(e.reached) {
		e.reached = now
	}
	return cmp.Or(context.Cause(e.current.Load().damage), clockFault(e.reached, now))
}

func (e *engine) Rebuild(ctx context.Context) error {
	if r := e.current.Swap(nil); r != nil {
		r.stop()
	}
	if err := discard(e.cfg.Dir); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", e.cfg.Listen)
	if err != nil {
		return &ListenError{Address: e.cfg.Listen, Err: err}
	}
	return e.start(ctx, listener)
}

func (e *engine) Stop() {
	if r := e.current.Load(); r != nil {
		r.stop()
	}
	for _, part := range e.ui {
		_ = part.Close()
	}
}

// dialable is the listener's address, with loopback in place of "every interface".
func dialable(l net.Listener) string {
	addr := *l.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return addr.String()
}
