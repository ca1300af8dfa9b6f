//go:build postgres

package postgres

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

const benchSteps = 200

var benchResult = strings.Repeat("The table was converted. ", 8)

// BenchmarkStepReports has each client report the steps of its own 200-step plans
// to one replica, which hands over the next step each time. In turns with that,
// as many clients run BEGIN, UPDATE and COMMIT, each on its own row of the same database.
func BenchmarkStepReports(b *testing.B) {
	for _, clients := range []int{1, 16, 64} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			const turns = 10
			perTurn := max(b.N/clients/turns, 1)
			database := cluster.Database(b)
			report, replica := reporter(b, database, clients, (turns+1)*perTurn)
			commit := committer(b, database, clients)
			var bare, full, spentBefore time.Duration
			for turn := range turns + 1 {
				if turn == 1 {
					bare, full, spentBefore = 0, 0, processorTime(replica) // the first opened the connections
				}
				bare += together(b, clients, turn*perTurn, perTurn, commit)
				full += together(b, clients, turn*perTurn, perTurn, report)
			}
			count := float64(clients * turns * perTurn)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(count/full.Seconds(), "reports/s")
			b.ReportMetric(count/bare.Seconds(), "bare/s")
			b.ReportMetric(bare.Seconds()/full.Seconds(), "ratio")
			reportPeakMemory(b, replica)
			if spent := processorTime(replica) - spentBefore; spent > 0 {
				b.ReportMetric(float64(spent.Microseconds())/count, "cpu-µs/report")
			}
		})
	}
}

// operation is a client's n'th.
type operation func(client, n int) error

func together(b *testing.B, clients, first, count int, do operation) time.Duration {
	began := time.Now()
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for n := first; n < first+count; n++ {
				if !assert.NoError(b, do(client, n)) {
					return
				}
			}
		})
	}
	running.Wait()
	return time.Since(began)
}

// reporter sends plain requests, since the SDK's client would take as much processor time as the server.
func reporter(b *testing.B, database string, clients, each int) (operation, *mcptest.Server) {
	o := teamtest.NewOperator(b, database)
	token, replica := o.Token("bench", "acme", "executor"), o.Replica("--max-steps", "200")
	author := teamtest.Connect(b, replica.URL, token, mcptest.Host{})
	steps := make([]string, benchSteps)
	for i := range steps {
		steps[i] = fmt.Sprint("Convert table ", i+1)
	}
	plans := make([][]string, clients)
	for client := range plans {
		for n := 0; n < each; n += benchSteps {
			plans[client] = append(plans[client], author.Call("create_plan", args{"goal": fmt.Sprint("Convert ", client, "/", n), "steps": steps, "start": true}).PlanID)
		}
	}
	web := &http.Client{Transport: teamtest.Bearer{Token: token, Next: &http.Transport{MaxIdleConnsPerHost: clients}}}
	return func(client, n int) error {
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_step","arguments":` +
			`{"plan_id":%q,"step_id":"%d","claim":1,"status":"completed","result":%q}}}`
		response, err := web.Post(replica.URL, "application/json", strings.NewReader(fmt.Sprintf(call, plans[client][n/benchSteps], n%benchSteps+1, benchResult)))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err == nil && (!bytes.Contains(body, []byte("structuredContent")) || bytes.Contains(body, []byte("repeated"))) {
			err = fmt.Errorf("the report was not stored: %s", body)
		}
		return err
	}, replica
}

// committer has as many connections as a replica.
func committer(b *testing.B, database string, clients int) operation {
	pool, err := pgxpool.New(b.Context(), database+"&pool_max_conns=16")
	require.NoError(b, err)
	b.Cleanup(pool.Close)
	_, err = pool.Exec(b.Context(), fmt.Sprintf(`CREATE TABLE bare (id int PRIMARY KEY, value text); INSERT INTO bare SELECT generate_series(0, %d)`, clients))
	require.NoError(b, err)
	return func(client, _ int) error {
		return pgx.BeginFunc(b.Context(), pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(b.Context(), `UPDATE bare SET value = $2 WHERE id = $1`, client, benchResult)
			return err
		})
	}
}

// reportPeakMemory reports nothing except on Linux.
func reportPeakMemory(b *testing.B, replica *mcptest.Server) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", replica.Cmd.Process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	if _, err := fmt.Sscan(peak, &kilobytes); err == nil {
		b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
	}
}

// processorTime is what a replica has used, in user and system mode. It is zero except on Linux.
func processorTime(replica *mcptest.Server) time.Duration {
	const tick, userField = 10 * time.Millisecond, 13
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", replica.Cmd.Process.Pid))
	var user, system time.Duration
	if fields := strings.Fields(string(stat)); len(fields) > userField+1 {
		_, _ = fmt.Sscan(fields[userField]+" "+fields[userField+1], &user, &system) // they are numbers
	}
	return (user + system) * tick
}
