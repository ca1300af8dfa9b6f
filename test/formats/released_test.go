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
			t.Run(f.String(), func(t *testing.T) {
				f.write(t, func() *mcptest.Machine { return released.On(t, f.machine(t)) })
			})
		}
	}
}

func TestTheReleaseRefusesAnUpgradedStoreAndLeavesItAlone(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures {
		if f.format != releasedFormat {
			continue
		}
		t.Run(f.String(), func(t *testing.T) {
			m, plans := f.unpack(t)
			old := released.On(t, m)
			connected := mcptest.Connect(t, old.HTTP().URL, mcptest.Host{})
			id := connected.Create("Eat", "Shop", "Cook")
			connected.Complete(id, "1")
			assert.Contains(t, m.Run("migrate", "--upgrade"), "Upgraded")
			before := stored(t, m.Store, id)

			for _, c := range []*mcptest.Client{connected, old.Stdio()} {
				for tool, arguments := range map[string]args{
					"get_plan":     {"plan_id": id},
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
			assert.Len(t, list(t, m), len(plans)+1)
			m.Stdio().Complete(id, "2")

			if f.name == file.name {
				assert.False(t, old.Stdio("--store", m.Store+".v2").Complete(id, "2").Repeated, "the copy is the way back")
			}
		})
	}
}
