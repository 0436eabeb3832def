//go:build !slim

package embedded

import (
	"context"
	"net"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/api/historyservice/v1"
	"go.temporal.io/server/api/matchingservice/v1"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/rpc/interceptor"
	"go.temporal.io/server/service"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/matching"
	"go.temporal.io/server/temporal"
	"go.uber.org/fx"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
)

// services are Temporal's frontend, history and matching services. Only the frontend has a port.
//
// The fourth service, the system worker, is left out. It runs batch operations, Temporal's
// schedules and scanners, none of which Tidings uses; history deletes closed runs by itself.
type services struct {
	server    temporal.Server
	frontend  *grpc.Server
	inProcess *inProcessGRPC
	log       *logger
}

func startServices(listener net.Listener, data *storage, log *logger) (*services, error) {
	s := &services{inProcess: newInProcessGRPC(log.damage), log: log}
	historyPipe, matchingPipe := bufconn.Listen(64<<10), bufconn.Listen(64<<10)
	dialOptions := map[primitives.ServiceName][]grpc.DialOption{
		primitives.HistoryService:  {s.inProcess.dialOption(), dialPipe(historyPipe)},
		primitives.MatchingService: {s.inProcess.dialOption(), dialPipe(matchingPipe)},
	}
	// provide builds a service as the server itself would. No server option exposes a service's
	// handler, listener or dial options, and in-process gRPC needs all three.
	provide := func(name primitives.ServiceName, l net.Listener, modules ...fx.Option) fx.Option {
		return fx.Provide(func(p temporal.ServiceProviderParamsCommon) (temporal.ServicesGroupOut, error) {
			app := fx.New(
				p.GetCommonServiceOptions(name),
				fx.Decorate(func() net.Listener { return l }),
				fx.Replace(dialOptions),
				fx.Options(modules...),
			)
			return temporal.NewService(app, name, p.Logger), app.Err()
		})
	}

	server, err := temporal.NewServerFx(
		fx.Options(
			temporal.TopLevelModule,
			provide(primitives.HistoryService, historyPipe, history.QueueModule, history.Module, replication.Module,
				fx.Invoke(func(h *history.Handler, p service.GrpcServerOptionsParams) {
					s.inProcess.register(&historyservice.HistoryService_ServiceDesc, h, innerInterceptors(p))
				})),
			provide(primitives.MatchingService, matchingPipe, matching.Module,
				fx.Invoke(func(h *matching.Handler, p service.GrpcServerOptionsParams) {
					s.inProcess.register(&matchingservice.MatchingService_ServiceDesc, h, innerInterceptors(p))
				})),
			provide(primitives.FrontendService, listener, frontend.Module,
				fx.Supply([]grpc.UnaryServerInterceptor(nil)),
				fx.Populate(&s.frontend),
				// The frontend starts last, so it has no members to wait for.
				fx.Invoke(func(h *interceptor.HealthInterceptor) { h.SetHealthy(true) }),
				fx.Invoke(func(h frontend.Handler, p frontendParams) {
					s.inProcess.register(&workflowservice.WorkflowService_ServiceDesc, h, frontendInterceptors(p))
				})),
		),
		temporal.ForServices(nil),
		temporal.WithConfig(serverConfig(dialable(listener), data)),
		temporal.WithDynamicConfigClient(settings),
		temporal.WithLogger(s.log),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		// Fixed members need no gossip, and leave nothing stale behind after a crash.
		temporal.WithStaticHosts(map[primitives.ServiceName]static.Hosts{
			primitives.FrontendService: static.SingleLocalHost(dialable(listener)),
			primitives.HistoryService:  static.SingleLocalHost("passthrough:///history"),
			primitives.MatchingService: static.SingleLocalHost("passthrough:///matching"),
			primitives.WorkerService:   static.SingleLocalHost("passthrough:///worker"),
		}),
	)
	if err != nil {
		return nil, err
	}
	s.server = server
	return s, server.Start()
}

// stop cuts off the callers first, since the services would wait seconds for long polls to end.
func (s *services) stop() {
	s.log.mute()
	s.frontend.Stop()
	s.inProcess.close()
	_ = s.server.Stop() // it reports failures to the log only
}

func dialPipe(pipe *bufconn.Listener) grpc.DialOption {
	return grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return pipe.DialContext(ctx)
	})
}

// innerInterceptors are those of history and matching, without those for rate limits and trailers.
func innerInterceptors(p service.GrpcServerOptionsParams) []grpc.UnaryServerInterceptor {
	chain := []grpc.UnaryServerInterceptor{p.ServiceErrorInterceptor.Intercept, p.TelemetryInterceptor.UnaryIntercept}
	chain = append(chain, p.AdditionalInterceptors...)
	return append(chain, p.RetryableInterceptor.Intercept)
}

type frontendParams struct {
	fx.In
	Log        log.Logger
	Errors     *interceptor.ServiceErrorInterceptor
	Namespaces *interceptor.NamespaceValidatorInterceptor
	Telemetry  *interceptor.TelemetryInterceptor
	Caller     *interceptor.CallerInfoInterceptor
	Retries    *interceptor.RetryableInterceptor
}

// frontendInterceptors leave out those for authorization, rate limits and other clusters. Calls to the port meet all.
func frontendInterceptors(p frontendParams) []grpc.UnaryServerInterceptor {
	return []grpc.UnaryServerInterceptor{
		p.Errors.Intercept, interceptor.NewFrontendServiceErrorInterceptor(p.Log), p.Telemetry.UnaryIntercept,
		p.Namespaces.StateValidationIntercept, p.Caller.Intercept, p.Retries.Intercept,
	}
}
