package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc/codes"

	"github.com/tidings-fetch/tidings/internal/contract"
	"github.com/tidings-fetch/tidings/internal/server/embedded"
	"github.com/tidings-fetch/tidings/internal/wait"
	"github.com/tidings-fetch/tidings/worker"
)

// embedTemporal starts a server in this process, and connects to it.
func (p *process) embedTemporal(ctx context.Context, listen, uiListen string) (*embedded.Server, error) {
	server, err := embedded.Start(ctx, embedded.Config{
		Dir: p.Data.Temporal(), Listen: listen, UIListen: uiListen,
		Namespace: client.DefaultNamespace, Log: p.Log,
		SearchAttributes: requiredAttributes, UnindexedAttributes: []string{contract.AttributeName},
	})
	if failed, ok := errors.AsType[*embedded.ListenError](err); ok {
		if failed.UI {
			return nil, cannotListen(failed.Address, "--temporal-ui-listen", failed.Err)
		}
		return nil, cannotListen(failed.Address, "--temporal-listen", failed.Err)
	}
	if err != nil {
		return nil, err
	}
	p.onClose(server.Stop)
	p.embedded = true
	return server, p.dial(ctx, client.Options{
		HostPort: server.Address(), ConnectionOptions: client.ConnectionOptions{DialOptions: server.DialOptions()},
	})
}

// joinTemporal connects to a cluster.
func (p *process) joinTemporal(ctx context.Context) error {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return fmt.Errorf("read the TEMPORAL_* settings: %w", err)
	}
	options.HostPort = cmp.Or(p.Temporal, options.HostPort, client.DefaultHostPort)
	if err := p.dial(ctx, options); err != nil {
		return fmt.Errorf("cannot reach Temporal at %s: %w; start it, or correct --temporal", options.HostPort, err)
	}
	p.awaitShards(ctx)
	return nil
}

// awaitShards is for a cluster that has just started: it answers before it can reach its workflows.
// Any error is left to the first real call.
func (p *process) awaitShards(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		_, err := p.temporal.DescribeWorkflowExecution(ctx, markID, "")
		code := serviceerror.ToStatus(err).Code()
		busy := code == codes.Unavailable || code == codes.DeadlineExceeded || errors.Is(err, context.DeadlineExceeded)
		if !busy || wait.For(ctx, time.Second) != nil {
			return
		}
		p.Log.Warn("waiting for Temporal", "error", err)
	}
}

func (p *process) dial(ctx context.Context, options client.Options) (err error) {
	handler, closer := p.metrics.Temporal()
	p.onClose(func() { _ = closer.Close() })
	options.MetricsHandler = handler
	worker.TuneClient(&options)
	options.Logger = log.NewStructuredLogger(slog.New(warningsOnly{p.Log.Handler(), p.drained}))
	p.namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	if p.temporal, err = client.DialContext(ctx, options); err == nil {
		p.onClose(p.temporal.Close)
	}
	return err
}

// prepareNamespace makes a namespace ready for feeds. One that is new, as after the loss of Temporal's
// data, has all workflows rebuilt from the store.
func (p *process) prepareNamespace(ctx context.Context, takeFrom string) error {
	id, err := p.namespaceID(ctx)
	if err != nil {
		return err
	}
	// An embedded server whose files are damaged is about to be rebuilt, and is marked then.
	if err := p.takeNamespace(ctx, takeFrom); err != nil && !p.embedded {
		return err
	}
	for _, name := range requiredAttributes {
		if err := p.ensureAttribute(ctx, name); err != nil {
			return fmt.Errorf("cannot add the search attribute %s: %w; add it to the namespace %q as a Keyword", name, err, p.namespace)
		}
	}
	p.addNameAttribute(ctx)
	return p.store.AdoptTemporal(ctx, id, time.Now())
}

func (p *process) namespaceID(ctx context.Context) (string, error) {
	described, err := p.temporal.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: p.namespace})
	if err != nil {
		return "", p.cannotUseNamespace(err)
	}
	return described.GetNamespaceInfo().GetId(), nil
}

func (p *process) cannotUseNamespace(err error) error {
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		err = fmt.Errorf("%w; create it, or set TEMPORAL_NAMESPACE", err)
	}
	return fmt.Errorf("cannot use the Temporal namespace %q: %w", p.namespace, err)
}

// watchNamespace notices a cluster that comes back empty.
func (p *process) watchNamespace(ctx context.Context) {
	for wait.For(ctx, 15*time.Second) == nil {
		if err := p.prepareNamespace(ctx, ""); err != nil && ctx.Err() == nil {
			p.Log.Warn("cannot reach Temporal or the store", "error", err)
		}
	}
}
