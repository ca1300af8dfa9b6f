package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/server"
)

// embedded serves in this process, where Go's profilers see it.
func embedded(t testing.TB) *planstepDriver {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	s, err := server.New(server.Options{Store: filepath.Join(dir, "plans.db"), Workspace: t.TempDir(), MaxSteps: 2000})
	require.NoError(t, err)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error)
	go func() { served <- s.ServeStdio(t.Context(), serverIn, serverOut) }()
	client := &session{in: clientOut, out: bufio.NewReader(clientIn)}
	t.Cleanup(func() {
		assert.NoError(t, client.err)
		assert.NoError(t, clientOut.Close())
		assert.NoError(t, <-served)
		assert.NoError(t, s.Close())
	})
	client.initialize()
	return &planstepDriver{session: client}
}

func TestCostOfAnEightStepPlan(t *testing.T) {
	d := embedded(t)
	d.listTools()
	carryOut(d, 8)
	t.Logf("%+v", d.traffic)
	assert.Equal(t, mostCalls, d.calls)
	assert.LessOrEqual(t, d.toolList, mostToolList)
	assert.LessOrEqual(t, d.bytes(), mostBytes)
}

func TestRecordingReplacesOnlyTheTable(t *testing.T) {
	const before, after = "<!-- bench -->\nother\n<!-- /bench -->\n<!-- scale -->\n", "<!-- /scale -->\nafter\n"
	page := filepath.Join(t.TempDir(), "page.md")
	require.NoError(t, os.WriteFile(page, []byte(before+"old\n"+after), 0o600))
	require.NoError(t, record(page, "scale", "new\n"))
	content, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Equal(t, before+"new\n"+after, string(content))

	require.NoError(t, os.WriteFile(page, []byte("no table\n"), 0o600))
	assert.ErrorContains(t, record(page, "scale", "new\n"), "no place for the table")
}

func TestTableReportsAMissAsAMiss(t *testing.T) {
	timed := func(ms float64) *figures { return &figures{times: map[scene]float64{short: ms, long: ms}} }
	peers := []*figures{timed(5), timed(2)}
	printed := (&table{ours: timed(2.5), floor: timed(2), peers: peers, watching: watching{3, 2}}).String()
	assert.Contains(t, printed, "| ≤ 2.5× the floor | met (1.25×) |")
	assert.Contains(t, printed, "| ≤ 2.5× the floor; faster than each peer | met (1.25×); **missed** (1.25×) |")
	assert.Contains(t, printed, "| 3.00 ms |  |  | ≤ 1.2× the mean unwatched | **missed** (1.50×) |")
}

func BenchmarkReport(b *testing.B) {
	for _, steps := range []int{short.steps, long.steps, veryLong.steps} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			d := embedded(b)
			b.ReportAllocs()
			for b.Loop() {
				if d.done+1 >= d.steps {
					b.StopTimer()
					d.begin(steps)
					b.StartTimer()
				}
				d.advance(result)
			}
		})
	}
}
