//go:build postgres

package formats

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

// running is a database in use, and a replica that serves it.
type running struct {
	*mcptest.Machine
	t       *testing.T
	replica *mcptest.Server
	agent   *mcptest.Client
}

func readiness(t *testing.T, replica *mcptest.Server) int {
	return teamtest.Fetch(t, teamtest.Root(replica)+"/readyz", "", "").Status
}

// restore runs pg_restore while the replica is probed and asked for its plans.
func (r running) restore(archive string, flags ...string) {
	done := make(chan struct{})
	var probes sync.WaitGroup
	defer probes.Wait()
	defer close(done)
	probes.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(2 * time.Millisecond):
				readiness(r.t, r.replica)
				teamtest.Fetch(r.t, r.replica.URL, "", teamtest.ListPlans)
			}
		}
	})
	cluster.Restore(r.t, r.Store, archive, flags...)
}

var waysToRestore = map[string]func(r running, archive string){
	"over the tables": func(r running, archive string) { r.restore(archive, "--clean", "--if-exists") },
	"in one transaction": func(r running, archive string) {
		r.restore(archive, "--clean", "--if-exists", "--single-transaction")
	},
	"into a database made anew": func(r running, archive string) {
		cluster.MakeAnew(r.t, r.Store)
		assert.Equal(r.t, http.StatusServiceUnavailable, readiness(r.t, r.replica))
		refusal := r.agent.Refused("store_unavailable", "create_plan", args{"goal": "Get in the way", "steps": "Go"})
		assert.Contains(r.t, refusal, "tables are missing")
		readiness(r.t, r.HTTP()) // nor does a replica that starts now make tables for a probe
		r.restore(archive)
	},
}

func TestADumpOfEachFormatIsRestoredUnderARunningReplica(t *testing.T) {
	t.Parallel()
	for format := 1; format <= store.Format; format++ {
		source, plans := fixture{min(format, releasedFormat), "", database}.unpack(t)
		if format > releasedFormat {
			source.Run("migrate", "--upgrade")
		}
		archive := cluster.Archive(t, source.Store)
		for way, restore := range waysToRestore {
			t.Run(fmt.Sprint("v", format, " ", way), func(t *testing.T) {
				t.Parallel()
				r := running{Machine: fixture{backend: database}.machine(t), t: t}
				r.replica = r.HTTP()
				r.agent = mcptest.Connect(t, r.replica.URL, mcptest.Host{})
				lost := r.agent.Create("Come after the backup", "Go")

				restore(r, archive)
				id := plans.id(t, underWay)
				if format < store.Format {
					assert.Equal(t, http.StatusServiceUnavailable, readiness(t, r.replica))
					assert.Contains(t, r.agent.Refused("store_unavailable", "get_plan", args{"plan_id": id}),
						"planstep migrate --upgrade")
					assert.Contains(t, r.Run("migrate", "--upgrade"), "Upgraded")
				}
				assert.Equal(t, http.StatusOK, readiness(t, r.replica))
				assertHolds(t, "plans", plans.values(t), exportAll(t, r.Machine).values(t))
				r.agent.Refused("unknown_plan", "get_plan", args{"plan_id": lost})
				r.agent.Complete(id, "approved")
			})
		}
	}
}

func TestDeletingFromADatabaseSaysWhereTheTextStays(t *testing.T) {
	t.Parallel()
	m := fixture{backend: database}.machine(t)
	assert.Contains(t, m.Try("", "delete", writePrivate(m.Stdio(), "", 1), "--yes").Stderr, "VACUUM FULL")
	assert.NotContains(t, string(cluster.Dump(t, m.Store)), fmt.Sprintf("%x", private))
}
