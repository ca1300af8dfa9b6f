// Package formats keeps a store of each format version, which every later build
// must open whole. See README.md for how to add one.
package formats

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// forEachFixture gives a test a copy of each fixture's store, and the exports of its plans.
func forEachFixture(t *testing.T, test func(t *testing.T, m *mcptest.Machine, plans exports)) {
	forFixturesSince(t, 1, test)
}

func forFixturesSince(t *testing.T, format int, test func(t *testing.T, m *mcptest.Machine, plans exports)) {
	t.Parallel()
	for _, f := range fixtures {
		if f.format >= format {
			t.Run(f.String(), func(t *testing.T) {
				t.Parallel()
				m, plans := f.open(t)
				test(t, m, plans)
			})
		}
	}
}

func TestEveryFormatHasAFixture(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		has := slices.ContainsFunc(fixtures, func(f fixture) bool { return f.format == format })
		assert.True(t, has, "format %d", format)
	}
	for _, f := range fixtures {
		assert.DirExists(t, f.folder(), "README.md says how to write it")
	}
}

func TestATenantsPlansAreItsAlone(t *testing.T) {
	m, plans := fixture{1, "acme", file}.unpack(t)
	m.Run("migrate", "--upgrade")
	assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
	assert.Empty(t, list(t, m, "--tenant", "default"))
	m.Stdio("--tenant", "other").Refused("unknown_plan", "get_plan", args{"plan_id": plans.id(t, underWay)})
}

func TestEveryPlanIsReadWholeAfterAnUpgrade(t *testing.T) {
	forEachFixture(t, func(t *testing.T, m *mcptest.Machine, plans exports) {
		m.Run("migrate", "--upgrade")
		assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
	})
}

func TestReadingAnOldFileShowsEveryPlanWholeAndChangesNothing(t *testing.T) {
	t.Parallel()
	for _, f := range []fixture{{1, "", file}, {2, "", file}} {
		m, plans := f.unpack(t)
		before, id := readFile(t, m.Store), plans.id(t, underWay)
		assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
		m.Run("show", id)
		m.Run("backup", file.create(t))
		m.Run("migrate", "--from", m.Store, "--to", file.create(t))
		assert.Contains(t, m.Try("", "doctor").Stdout, "readable plans")
		c := m.Stdio()
		c.Call("get_plan", args{"plan_id": id, "history": true})
		c.Refused("prerequisite_unmet", "execute_step", in(id, report("waiting", "completed")))
		assert.True(t, slices.Equal(before, readFile(t, m.Store)), f)
		assert.NoFileExists(t, fmt.Sprint(m.Store, ".v", f.format))
	}
}

func TestANewStoreSaysNothingOfUpgrades(t *testing.T) {
	t.Parallel()
	m := outsideAnyWorkspace(t)
	outcome := m.Try("", "import", m.Write("list.md", "# Move\n\n- [ ] Pack\n  - [ ] Books\n"))
	assert.NotContains(t, outcome.Stdout+outcome.Stderr, "upgrade")
	assert.Contains(t, m.Run("migrate", "--upgrade"), "is ready, with format")
	copies, err := filepath.Glob(m.Store + ".v*")
	require.NoError(t, err)
	assert.Empty(t, copies)
}

func TestABackupIsWhole(t *testing.T) {
	forEachFixture(t, func(t *testing.T, m *mcptest.Machine, plans exports) {
		backup := file.create(t)
		m.Run("backup", backup)
		m.Store = backup
		assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
	})
}

// An export shows neither the index nor what is kept to recognise a repeat.
func TestPlansAreFoundAndRepeatsRecognised(t *testing.T) {
	forEachFixture(t, func(t *testing.T, m *mcptest.Machine, plans exports) {
		open := []string{underWay, openChecklist, approvedPlan, heldPlan, imported}
		if plans[oftenFailed] != nil { // those that fillFormat2 leaves open here
			open = append(open, "Paint as a person says", "Move house", "Restock by tool steps", oftenFailed)
		}
		assert.ElementsMatch(t, open, goalsListed(t, m, "--here", "--open"))
		c := m.Stdio()
		for _, repeat := range []struct {
			goal, tool string
			arguments  args
		}{
			{underWay, "create_plan", createUnderWay},
			{underWay, "update_plan", in(plans.id(t, underWay), lastUpdate)},
			{underWay, "execute_step", in(plans.id(t, underWay), lastFailure)},
			{openChecklist, "update_plan", openList},
			{doneChecklist, "update_plan", doneList},
		} {
			reply := c.Call(repeat.tool, repeat.arguments)
			assert.Equal(t, plans.id(t, repeat.goal), reply.PlanID, "%s: %s", repeat.goal, repeat.tool)
			assert.True(t, reply.Repeated, "%s: %s", repeat.goal, repeat.tool)
		}
		assertHolds(t, "plans", plans.values(t), exportAll(t, m).values(t))
	})
}

// Nor does it show approvals and ended claims.
func TestWorkGoesOnBehindTheSameGates(t *testing.T) {
	forEachFixture(t, func(t *testing.T, m *mcptest.Machine, plans exports) {
		c, id := m.Stdio(), plans.id(t, underWay)
		resumed := c.Call("execute_step", args{"plan_id": id, "agent": "mover"}).Step
		assert.Equal(t, []any{"taken", 1, true}, []any{resumed.ID, resumed.Claim, resumed.Resumed})
		c.Refused("stale_claim", "execute_step", in(id, report("released", "completed")))
		c.Refused("prerequisite_unmet", "execute_step", in(id, report("waiting", "completed")))
		c.Refused("approval_required", "execute_step", in(id, report("held", "completed")))
		c.Complete(id, "approved")
		m.Run("approve", id, "held", "--yes")
		c.Complete(id, "held")

		c.Refused("approval_required", "execute_step", in(plans.id(t, heldPlan), report("1", "completed")))
		c.Complete(plans.id(t, approvedPlan), "1")
		c.Refused("approval_required", "execute_step", in(plans.id(t, approvedPlan), report("late", "completed")))

		id = plans.id(t, gated)
		c.Refused("plan_closed", "execute_step", args{"plan_id": id})
		c.Call("update_plan", in(id, change(args{"op": "reopen", "id": "build"})))
		c.Refused("output_invalid", "execute_step", in(id, report("build", "completed")))
		sized := merge(report("build", "completed"), args{"output": args{"size": 1}})
		c.Refused("check_failed", "execute_step", in(id, sized)) // this machine has no such checks
	})
}

// assertHolds lets a later build show more fields, but none fewer or different.
func assertHolds(t *testing.T, where string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		require.IsType(t, want, got, where)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			assertHolds(t, where+"."+key, want[key], got.(map[string]any)[key])
		}
	case []any:
		require.IsType(t, want, got, where)
		require.Len(t, got, len(want), where)
		for i := range want {
			assertHolds(t, fmt.Sprintf("%s[%d]", where, i), want[i], got.([]any)[i])
		}
	default:
		assert.Equal(t, want, got, where)
	}
}

type summary struct {
	ID   string `json:"plan_id"`
	Goal string
}

func list(t *testing.T, m *mcptest.Machine, flags ...string) []summary {
	var listed struct{ Plans []summary }
	require.NoError(t, json.Unmarshal([]byte(m.Run(append([]string{"list", "--json"}, flags...)...)), &listed))
	return listed.Plans
}

func goalsListed(t *testing.T, m *mcptest.Machine, flags ...string) (goals []string) {
	for _, p := range list(t, m, flags...) {
		goals = append(goals, p.Goal)
	}
	return goals
}
