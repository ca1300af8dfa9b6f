package jobs

import (
	"context"
	"errors"
	"fmt"
)

// errUnwanted ends the context of a stoppable job whose last caller has cancelled.
var errUnwanted = fmt.Errorf("the call was cancelled: %w", context.Canceled)

type (
	cancellationKey struct{}
	lifeKey         struct{}
)

// WithCancellation gives a call the channel that is closed when its host cancels it. That is
// not the end of its context, which also comes when a host closes its input or drops a connection.
func WithCancellation(ctx context.Context, cancelled <-chan struct{}) context.Context {
	return context.WithValue(ctx, cancellationKey{}, cancelled)
}

// cancellationOf is nil for a call that cannot be cancelled.
func cancellationOf(ctx context.Context) <-chan struct{} {
	cancelled, _ := ctx.Value(cancellationKey{}).(<-chan struct{})
	return cancelled
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// Finishing returns the context for a part of a job that must not be broken off by a host's
// cancellation, such as a tool call whose effect would be left in doubt. Outside a job it is ctx.
func Finishing(ctx context.Context) context.Context {
	if life, ok := ctx.Value(lifeKey{}).(context.Context); ok {
		return life
	}
	return ctx
}

// stoppable returns a context that also ends with stop, and whose Finishing context is life.
func stoppable(life context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.WithValue(life, lifeKey{}, life))
	return ctx, func() { cancel(errUnwanted) }
}

func wasStopped(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errUnwanted) }
