package hooks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkAHookWithNoNews takes turns with `planstep version`, and reports the ratio of their median times.
func BenchmarkAHookWithNoNews(b *testing.B) {
	c := newChat(b, claude, "")
	c.begins()
	timed := func(input string, args ...string) time.Duration {
		began := time.Now()
		outcome := c.Try(input, args...)
		took := time.Since(began)
		require.Empty(b, outcome.Stderr)
		return took
	}
	median := func(times []time.Duration) float64 { return float64(slices.Sorted(slices.Values(times))[len(times)/2]) }
	for _, each := range []struct{ name, input string }{
		{"no-plan", c.another().input(claude.after, c.shell("go test ./..."))},
		{"before-command", c.input(claude.before, c.shell("go test ./..."))},
		{"before-edit", c.input(claude.before, c.edit("main.go"))},
		{"after-read", c.input(claude.after, object{"tool_name": "Read"})},
		{"after-command", c.input(claude.after, c.shell("go test ./..."))},
		{"stop", c.input(claude.stop, nil)},
	} {
		b.Run(each.name, func(b *testing.B) {
			var hook, version []time.Duration
			for b.Loop() {
				hook, version = append(hook, timed(each.input, "hook", claude.name)), append(version, timed("", "version"))
			}
			b.ReportMetric(median(hook)/1e6, "ms")
			b.ReportMetric(median(hook)/median(version), "x-version")
		})
	}
}
