package linked

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// BenchmarkSyncOfTags should grow in proportion to the file, though each of its tags is a plan.
func BenchmarkSyncOfTags(b *testing.B) {
	for _, count := range []int{20, 200} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			tags := make([]string, count)
			for i := range tags {
				tags[i] = fmt.Sprintf(`"tag%d": {"tasks": [{"id": 1, "title": "Boil", "status": "pending"}]}`, i)
			}
			m := mcptest.New(b)
			path := m.Write("tasks.json", "{"+strings.Join(tags, ",")+"}")
			m.Run("sync", path)
			for b.Loop() {
				m.Run("sync", path)
			}
		})
	}
}

// BenchmarkReports gives the servers' processor time for each report on a plan of 200 steps, less that of starting
// and ending them, and the longest wait for a reply.
func BenchmarkReports(b *testing.B) {
	const steps = 200
	for _, agents := range []int{1, 32} {
		for _, command := range []string{"import", "sync"} {
			b.Run(fmt.Sprintf("agents=%d/%s", agents, command), func(b *testing.B) {
				var processor, longest time.Duration
				for b.Loop() {
					idle, _ := report(b, command, agents, steps, 0)
					busy, wait := report(b, command, agents, steps, steps)
					processor, longest = processor+busy-idle, max(longest, wait)
				}
				b.ReportMetric(processor.Seconds()*1000/float64(steps*b.N), "cpu-ms/report")
				b.ReportMetric(longest.Seconds()*1000, "longest-ms")
			})
		}
	}
}

// report has agents, each with a server of its own, share some reports on a file that a command has read.
func report(b *testing.B, command string, agents, steps, reports int) (processor, longest time.Duration) {
	m := mcptest.New(b)
	id := strings.TrimSuffix(strings.Fields(m.Run(command, m.Write(file, jobs(steps))))[1], ":")
	clients, waits := make([]*mcptest.Client, agents), make([]time.Duration, agents)
	for i := range clients {
		clients[i] = m.Stdio()
	}
	var crew sync.WaitGroup
	for i, client := range clients {
		crew.Go(func() {
			for step := i; step < reports; step += agents {
				began := time.Now()
				reply, err := client.Try("execute_step", args{
					"plan_id": id, "step_id": fmt.Sprint("T", step), "status": "completed", "result": "Done.",
					"take_next": false,
				})
				waits[i] = max(waits[i], time.Since(began))
				assert.NoError(b, err)
				assert.Empty(b, reply.Refusal+joined(reply.Warnings))
			}
		})
	}
	crew.Wait()
	for _, client := range clients {
		require.NoError(b, client.Session.Close())
		processor += client.Cmd.ProcessState.UserTime() + client.Cmd.ProcessState.SystemTime()
	}
	return processor, slices.Max(waits)
}
