package formats

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// The goals of the plans that have holds, and skips that count.
const (
	loosened     = "Rewire the kitchen"
	twinned      = "Clear the archive"
	skipsCounted = "Service the boiler"
	skipAgreed   = "Replant the border"
	skipAccepted = "Fell the ash"
	rivals       = "Open a second shop"
)

func skip(ids ...string) args {
	var changes []args
	for _, id := range ids {
		changes = append(changes, args{"op": "skip", "id": id})
	}
	return change(changes...)
}

func dropChecks(id string) args { return change(args{"op": "edit", "id": id, "clear": "checks"}) }

// writeHolds leaves open plans with each reason for a hold, and each kind of skip that counts.
func writeHolds(t *testing.T, m mcptest.Machine) {
	m.Dir = t.TempDir()
	c := m.Stdio()
	checked, gated := args{"checks": "file:proof"}, args{"approval": true}

	id := c.Create(loosened, step("check", checked), step("approval", gated),
		step("schema", args{"output_schema": args{"type": "object"}}),
		step("first", checked), step("order", args{"depends_on": "first"}))
	c.Call("update_plan", in(id, change(
		args{"op": "edit", "id": "check", "clear": "checks"},
		args{"op": "edit", "id": "approval", "approval": false},
		args{"op": "edit", "id": "schema", "clear": "output_schema"},
		args{"op": "edit", "id": "order", "depends_on": []string{}})))

	id = c.Create(twinned, step("shred", gated), step("burn", gated), step("list"))
	c.Call("update_plan", in(id, skip("shred", "burn")))
	c.Call("update_plan", in(id, change(merge(step("pulp"), args{"op": "add"}))))

	id = c.Create(skipsCounted, step("owed", checked), step("lost", checked), step("denied", gated),
		step("plain"), step("worded"), step("done"))
	c.Complete(id, "done")
	c.Call("update_plan", in(id, dropChecks("lost")))
	m.Run("deny", id, "denied", "--yes", "--reason", "Too risky")
	c.Call("execute_step", in(id, merge(report("worded", "needs_approval"), args{"result": "Its check valve sticks"})))
	c.Call("update_plan", in(id, skip("owed", "lost", "denied", "plain", "worded")))

	for _, goal := range []string{skipAgreed, skipAccepted} {
		id = c.Call("create_plan", args{"goal": goal, "approval": true, "steps": []args{step("a"), step("b")}}).PlanID
		m.Run("approve", id, "--yes")
		c.Complete(id, "a")
		c.Call("update_plan", in(id, skip("b")))
	}
	m.Run("approve", id, "--yes")

	rival := m.Stdio("--tenant", "rival")
	rival.Complete(rival.Create(rivals, step("lease"), step("sign", gated)), "lease")
}

// forgetWrongDodge mends an export in which the release counted a skip because of the words of an agent's report.
func forgetWrongDodge(exported any) {
	plan, _ := exported.(map[string]any)
	steps, _ := plan["steps"].([]any)
	for _, s := range steps {
		if s := s.(map[string]any); s["id"] == "worded" {
			delete(s, "dodged")
		}
	}
}

func TestLoosenedGatesAndTwinsStayHeld(t *testing.T) {
	forFixturesSince(t, 2, func(t *testing.T, m *mcptest.Machine, plans exports) {
		c, id := m.Stdio(), plans.id(t, loosened)
		for _, held := range []string{"check", "approval", "schema", "order"} {
			c.Refused("approval_required", "execute_step", in(id, report(held, "completed")))
			m.Run("approve", id, held, "--yes")
			c.Complete(id, held)
		}

		// Two steps were skipped, so the watch ends with the second twin that a person approves.
		id = plans.id(t, twinned)
		for _, twin := range []string{"pulp", "mulch"} {
			c.Refused("approval_required", "execute_step", in(id, report(twin, "completed")))
			m.Run("approve", id, twin, "--yes")
			next := map[string]string{"pulp": "mulch", "mulch": "sweep"}[twin]
			c.Call("update_plan", in(id, change(merge(step(next), args{"op": "add"}))))
		}
		c.Complete(id, "sweep")
	})
}

func TestSkipsCountUntilAPersonAcceptsThem(t *testing.T) {
	forFixturesSince(t, 2, func(t *testing.T, m *mcptest.Machine, plans exports) {
		c := m.Stdio()
		closed := func(goal string) string {
			return c.Call("aggregate", args{"plan_id": plans.id(t, goal), "answer": "Done"}).State
		}
		assert.Equal(t, "completed", closed(skipAccepted))
		for goal, counted := range map[string][]string{skipAgreed: {"b"}, skipsCounted: {"owed", "lost", "denied"}} {
			assert.Equal(t, "partial", closed(goal), goal)
			shown := m.Run("approve", plans.id(t, goal), "--yes")
			for _, stepID := range counted {
				assert.Contains(t, shown, `"`+stepID+`"`)
			}
			assert.NotRegexp(t, `Step "(plain|worded)" was skipped`, shown)
			assert.Equal(t, "completed", c.Call("get_plan", args{"plan_id": plans.id(t, goal)}).State, goal)
		}
	})
}

func TestAnotherTenantsPlanIsMigratedToo(t *testing.T) {
	forFixturesSince(t, 2, func(t *testing.T, m *mcptest.Machine, _ exports) {
		m.Run("migrate", "--upgrade")
		theirs := list(t, m, "--tenant", "rival")
		if assert.Len(t, theirs, 1) {
			m.Stdio("--tenant", "rival").Refused("approval_required", "execute_step",
				in(theirs[0].ID, report("sign", "completed")))
			m.Stdio().Refused("unknown_plan", "get_plan", args{"plan_id": theirs[0].ID})
		}
	})
}

func TestQuestionsMessagesSubStepsAndCallsGoOn(t *testing.T) {
	forFixturesSince(t, 2, func(t *testing.T, m *mcptest.Machine, plans exports) {
		c, id := m.Stdio(), plans.id(t, "Paint as a person says")
		assert.EqualValues(t, "needs_input", c.Steps(id)[0].Status)
		m.Run("answer", id, "1", "Five litres")
		assert.Subset(t, c.Call("execute_step", args{"plan_id": id}).Said(),
			[]string{"note: Not in the rain", "answer 1: Five litres"})

		id = plans.id(t, "Move house")
		assert.Equal(t, "books", c.Call("execute_step", args{"plan_id": id}).Step.ID)
		c.Complete(id, "books")
		assert.Equal(t, "pack", c.Steps(id)[0].ID)

		under := change(args{"op": "add", "id": "phone", "title": "Phone them", "parent": "2"})
		assert.Contains(t, c.Refused("invalid_arguments", "update_plan", in(plans.id(t, "Restock by tool steps"), under)),
			"It has a call")
	})
}
