// Package awake keeps a laptop from falling asleep, where the system has a way.
package awake

import "context"

// Keep lasts until stop is called, or the process ends.
func Keep() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go keep(ctx)
	return stop
}
