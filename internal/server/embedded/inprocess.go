//go:build !slim

package embedded

import (
	"context"
	"slices"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// inProcessGRPC turns gRPC calls within the process into function calls, which spares the framing,
// system calls and goroutine switches of the eight or so calls that make up a workflow task.
// Messages are still encoded, because both sides change them and some types agree only on the wire.
type inProcessGRPC struct {
	methods map[string]method // filled before the first call
	open    context.Context
	close   context.CancelFunc
	damage  *damage
}

type method func(ctx context.Context, decode func(any) error) (any, error)

func newInProcessGRPC(d *damage) *inProcessGRPC {
	open, cancel := context.WithCancel(context.Background())
	return &inProcessGRPC{methods: map[string]method{}, open: open, close: cancel, damage: d}
}

// register routes a service's unary methods to its handler.
func (g *inProcessGRPC) register(service *grpc.ServiceDesc, handler any, interceptors []grpc.UnaryServerInterceptor) {
	intercept := chain(interceptors)
	for _, m := range service.Methods {
		name := "/" + service.ServiceName + "/" + m.MethodName
		g.methods[name] = func(ctx context.Context, decode func(any) error) (any, error) {
			return m.Handler(handler, grpc.NewContextWithServerTransportStream(ctx, stream(name)), decode, intercept)
		}
	}
}

// dialOption must be a connection's last interceptor. Unregistered methods go over the connection.
func (g *inProcessGRPC) dialOption() grpc.DialOption {
	return grpc.WithChainUnaryInterceptor(g.intercept)
}

func (g *inProcessGRPC) intercept(ctx context.Context, name string, request, reply any,
	conn *grpc.ClientConn, send grpc.UnaryInvoker, opts ...grpc.CallOption,
) error {
	if m, ok := g.methods[name]; ok {
		return g.call(ctx, m, request, reply)
	}
	return send(ctx, name, request, reply, conn, opts...)
}

// errStopped is not "unavailable", which callers would spend seconds retrying.
var errStopped = status.Error(codes.Canceled, "the Temporal server has stopped")

func (g *inProcessGRPC) call(caller context.Context, m method, request, reply any) error {
	if err := g.interrupted(caller); err != nil {
		return err
	}
	// As over a network, the handler gets the caller's deadline, cancellation and metadata, but no values.
	ctx, cancel := context.WithCancel(g.open)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	if deadline, ok := caller.Deadline(); ok {
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	md, _ := metadata.FromOutgoingContext(caller)

	response, err := m(metadata.NewIncomingContext(ctx, md), func(into any) error { return transcode(request, into) })
	if interruption := g.interrupted(caller); interruption != nil {
		return interruption
	}
	if err != nil {
		return status.Convert(err).Err()
	}
	if task, ok := response.(*workflowservice.PollWorkflowTaskQueueResponse); ok {
		handOver(task, reply.(proto.Message))
		return nil
	}
	// A history comes undecoded from the disk, so this is where damage to one shows.
	return g.damage.check(transcode(response, reply))
}

func (g *inProcessGRPC) interrupted(caller context.Context) error {
	if g.open.Err() != nil {
		return errStopped
	}
	return status.FromContextError(caller.Err()).Err()
}

func transcode(from, into any) error {
	wire, err := proto.Marshal(from.(proto.Message))
	if err != nil {
		return status.Errorf(codes.Internal, "encode %T: %v", from, err)
	}
	if err := proto.Unmarshal(wire, into.(proto.Message)); err != nil {
		return status.Errorf(codes.Internal, "error deserializing %T: %v", into, err)
	}
	return nil
}

// handOver saves encoding a workflow task with its whole history. The frontend has decoded it for this caller alone.
func handOver(from, into proto.Message) {
	from.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		into.ProtoReflect().Set(field, value)
		return true
	})
}

// chain makes one interceptor of several; the first is the outermost.
func chain(interceptors []grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		for _, intercept := range slices.Backward(interceptors) {
			next := handler
			handler = func(ctx context.Context, request any) (any, error) { return intercept(ctx, request, info, next) }
		}
		return handler(ctx, request)
	}
}

// stream names the method being called and drops the response's metadata, which only feeds metrics.
type stream string

func (s stream) Method() string             { return string(s) }
func (stream) SetHeader(metadata.MD) error  { return nil }
func (stream) SendHeader(metadata.MD) error { return nil }
func (stream) SetTrailer(metadata.MD) error { return nil }
