package gate

import (
	"context"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func TestCommandOutcomes(t *testing.T) {
	t.Setenv("PLANSTEP_TOKEN", "secret")
	t.Setenv("OPENAI_API_KEY", "secret")
	t.Setenv("PROJECT_SETTING", "kept")
	slow := acting("sleep")
	slow.Timeout = 200 * time.Millisecond

	for name, c := range map[string]struct {
		command Command
		exit    int
		output  string
	}{
		"no shell reads the arguments": {acting("echo", "$HOME", "a b; c", "*"), 0, "$HOME|a b; c|*"},
		"both streams are kept":        {acting("fail"), 3, "to stdout\nto stderr"},
		"there is no input":            {acting("stdin"), 0, "0 <nil>"},
		"secrets stay behind":          {acting("getenv", "PLANSTEP_TOKEN", "OPENAI_API_KEY", "PROJECT_SETTING"), 0, "[][][kept]"},
		"a time-out":                   {slow, -1, "[the check timed out after 200ms]"},
		"no program":                   {Command{}, -1, `check "unit" cannot start: it names no program`},
	} {
		t.Run(name, func(t *testing.T) {
			got := runCommand(t.Context(), newPlace(t), c.command)
			assert.GreaterOrEqual(t, got.DurationMS, c.command.Timeout.Milliseconds())
			got.DurationMS = 0
			assert.Equal(t, plan.CheckRun{Name: "unit", Passed: c.exit == 0, ExitCode: c.exit, Output: c.output}, got)
		})
	}
}

func TestOnlyTheEndOfLongOutputIsKept(t *testing.T) {
	got := runCommand(t.Context(), newPlace(t), acting("flood"))
	assert.True(t, got.Passed)
	assert.InDelta(t, maxOutput-2, len(got.Output), 2)
	assert.Regexp(t, "^…é+\uFFFD the end$", got.Output)
}

func TestACancelledCheckDoesNotStart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := runCommand(ctx, newPlace(t), acting("echo", "ran"))
	assert.False(t, got.Passed)
	assert.Contains(t, got.Output, "cancelled")
}

// childWatch learns of a lingering process's life from its connection, which
// closes when it dies on any system, reaped or not.
type childWatch struct {
	listener *net.TCPListener
	child    net.Conn
}

const patience = 30 * time.Second

func watchChild(t *testing.T) *childWatch {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return &childWatch{listener: listener}
}

func (w *childWatch) address() string { return w.listener.Addr().String() }

func (w *childWatch) awaitStart(t *testing.T) {
	require.NoError(t, w.listener.SetDeadline(time.Now().Add(patience)))
	child, err := w.listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { child.Close() })
	w.child = child
}

func (w *childWatch) requireDeath(t *testing.T) {
	require.NoError(t, w.child.SetDeadline(time.Now().Add(patience)))
	_, err := w.child.Read(make([]byte, 1))
	require.Error(t, err)
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the check's child is still alive")
}

func TestNoProcessOutlivesItsCheck(t *testing.T) {
	for ending, want := range map[string]plan.CheckRun{
		"exit":     {Passed: true, Output: "started"},
		"cancel":   {ExitCode: -1, Output: "started\n[the check was cancelled]"},
		"time-out": {ExitCode: -1, Output: "started\n[the check timed out after 3s]"},
	} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			place, watch := newPlace(t), watchChild(t)
			command := acting("parent", watch.address())
			if ending == "time-out" {
				command.Timeout = 3 * time.Second
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			outcome := make(chan plan.CheckRun, 1)
			go func() { outcome <- runCommand(ctx, place, command) }()

			watch.awaitStart(t)
			switch ending {
			case "exit":
				write(t, place.Dir, "exit", "")
			case "cancel":
				cancel()
			}
			watch.requireDeath(t)
			got := <-outcome
			want.Name, want.DurationMS = "unit", got.DurationMS
			assert.Equal(t, want, got)
		})
	}
}

func TestNoProcessOutlivesAKilledServer(t *testing.T) {
	watch := watchChild(t)
	server := acting("server", watch.address(), t.TempDir()).start()
	watch.awaitStart(t)
	require.NoError(t, server.Process.Kill())
	require.Error(t, server.Wait())
	watch.requireDeath(t)
}

func BenchmarkCommand(b *testing.B) {
	place := newPlace(b)
	for b.Loop() {
		require.True(b, runCommand(b.Context(), place, acting("echo")).Passed)
	}
}
