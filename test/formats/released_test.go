//go:build compat

package formats

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/released"
)

func TestTheReleaseWritesItsMissingFixtures(t *testing.T) {
	if !*write {
		t.Skip("only with -write")
	}
	for _, f := range fixtures {
		if _, err := os.Stat(f.folder()); err != nil && f.format == releasedFormat {
			m := released.On(t, f.machine(t))
			fill(t, m)
			f.pack(t, m)
		}
	}
}

func TestTheReleaseSharesAStoreOfFormat1AndReadsItWhole(t *testing.T) {
	t.Parallel()
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, _ backend) {
		fill(t, m)
		old, plans := released.On(t, m), exportAll(t, m)
		assertHolds(t, "plans", exportAll(t, old).values(t), plans.values(t))
		old.Stdio().Complete(plans.id(t, underWay), "approved")
		assert.True(t, m.Stdio().Complete(plans.id(t, underWay), "approved").Repeated)
	})
}

func TestTheReleaseCannotWriteAnUpgradedStore(t *testing.T) {
	t.Parallel()
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, b backend) {
		old := released.On(t, m)
		connected := mcptest.Connect(t, old.HTTP().URL, mcptest.Host{})
		id := connected.Create("Eat", "Shop", "Cook")
		connected.Complete(id, "1")
		before := stored(t, m.Store, id)
		assert.Contains(t, m.Run("migrate", "--upgrade"), "Upgraded")

		// A new connection to a database is refused in other words, so this shows that the old one was used.
		assert.Contains(t, connected.Refused("store_unavailable", "execute_step", args{"plan_id": id}), "format version 2")
		for _, c := range []*mcptest.Client{connected, old.Stdio()} {
			for tool, arguments := range map[string]args{
				"execute_step": in(id, report("2", "completed")),
				"create_plan":  {"goal": "Drink", "steps": "Pour"},
				"update_plan":  openList,
				"aggregate":    {"plan_id": id, "answer": "Hungry", "partial": true},
			} {
				assert.Contains(t, c.Refused("store_unavailable", tool, arguments), "upgrade planstep", tool)
			}
		}
		assert.Contains(t, old.Try("", "delete", id, "--yes").Stderr, "upgrade planstep")
		assert.Equal(t, before, stored(t, m.Store, id))
		assert.Len(t, list(t, m), 1)
		m.Stdio().Complete(id, "2")

		if b.name == file.name {
			assert.False(t, old.Stdio("--store", m.Store+".v1").Complete(id, "2").Repeated, "the copy is the way back")
		}
	})
}
