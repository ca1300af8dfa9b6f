package linked

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const migration = "# Move\n\n- [ ] Copy the invoices table\n- [ ] Switch over\n"

func TestAReportOnARewordedItemIsStale(t *testing.T) {
	r := newRepo(t, migration)
	id, agent := r.sync().PlanID, r.Stdio()
	agent.Call("execute_step", args{"plan_id": id})
	r.edit("invoices", "payments")
	for range 2 {
		assert.Contains(t, agent.Refused("stale_claim", "execute_step", completing(id, "1")), "has been reworded")
	}
	assert.NotContains(t, r.text(), "[x]")
	assert.Equal(t, "Copy the invoices table:in_progress", r.steps(id)[0])

	assert.Equal(t, "Copy the payments table", agent.Call("execute_step", args{"plan_id": id}).Step.Title)
	agent.Complete(id, "1")
	assert.Contains(t, r.text(), "[x] Copy the payments table")
}

func TestAnItemThatIsTitledOtherwiseIsNotTicked(t *testing.T) {
	r := newRepo(t, migration)
	id, agent := r.sync().PlanID, r.Stdio()
	r.git("checkout", "-q", "-b", "other")
	r.edit("invoices", "payments")
	assert.Contains(t, joined(agent.Complete(id, "1").Warnings), "was not marked")
	assert.NotContains(t, r.text(), "[x]")

	assert.Contains(t, joined(r.sync().Warnings), `reworded after it was completed: "1"`)
	assert.Equal(t, "Copy the invoices table:completed", r.steps(id)[0])
	r.sync("--yes")
	assert.Equal(t, "Copy the payments table:pending", r.steps(id)[0])
	assert.NotContains(t, r.text(), "[x]")
}

func TestATickFollowsARepeatedItemThatWasMoved(t *testing.T) {
	const api, page = "- [x] Build the API\n- [ ] Run the tests\n", "- [ ] Draw the page\n- [ ] Run the tests\n"
	r := newRepo(t, "# Shop\n\n"+api+page)
	id, agent := r.sync().PlanID, r.Stdio()
	r.Write(file, "# Shop\n\n"+page+api)
	agent.Complete(id, "2")
	assert.Equal(t, "# Shop\n\n"+page+ticked(api, "Run"), r.text())
}

func TestARefusedCallBringsInNothing(t *testing.T) {
	r := newRepo(t, three)
	r.Configure("[checks.fails]\nrun = [\"git\", \"no-such-command\"]\n")
	id, agent := r.sync().PlanID, r.Stdio()
	gate := args{"op": "edit", "id": "1", "checks": []string{"fails"}}
	agent.Call("update_plan", args{"plan_id": id, "explanation": "Check it.", "changes": []args{gate}})
	r.Write(file, three+"- [ ] Wash up\n")
	agent.Refused("prerequisite_unmet", "execute_step", args{"plan_id": id, "step_id": "3"})
	agent.Refused("prerequisite_unmet", "execute_step", completing(id, "4"))
	agent.Refused("unknown_step", "execute_step", completing(id, "9"))
	agent.Refused("check_failed", "execute_step", completing(id, "1"))
	agent.Refused("invalid_arguments", "create_plan", args{"file": file, "approval": true})
	assert.Len(t, r.steps(id), 3)
	agent.Call("execute_step", args{"plan_id": id})
	assert.Len(t, r.steps(id), 4)
}

func TestAnItemCanBeReportedAsSoonAsItIsWritten(t *testing.T) {
	r := newRepo(t, jobs(2))
	id := r.sync().PlanID
	r.Write(file, jobs(3))
	r.Stdio().Complete(id, "T2")
	assert.Equal(t, ticked(jobs(3), "T2"), r.text())
}
