package formats

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/standin"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

type args = mcptest.Args

// The goals of a fixture's plans.
const (
	underWay      = "Move the café ☕"
	gated         = "Ship the release"
	approvedPlan  = "Paint the hall"
	heldPlan      = "Sell the van"
	partial       = "Write the report"
	abandoned     = "Dig a pond"
	openChecklist = "Tidy the shed"
	doneChecklist = "Lock up"
	runByModel    = "Handle order 7"
	imported      = "Bring the old list in"
)

// Every fixture was written by these calls, which tests repeat. They cannot change.
var (
	createUnderWay = args{"goal": underWay, "constraints": "Stay <open> & \"calm\"\n", "steps": []args{
		step("done"), step("reopened"), step("taken"), step("released"), step("failed"), step("blocked"), step("skipped"),
		step("asks"), step("waiting", args{"depends_on": []string{"done", "taken"}}),
		step("held", args{"approval": true}), step("approved", args{"approval": true}), step("denied", args{"approval": true}),
	}}
	lastUpdate = change(
		args{"op": "reopen", "id": "reopened"}, args{"op": "edit", "id": "released", "details": "Use the lift"},
		args{"op": "skip", "id": "skipped"}, args{"op": "add", "id": "añadido", "title": "Label the boxes", "before": "waiting"})
	lastFailure = merge(report("failed", "failed"), args{"claim": 1, "agent": "packer", "evidence": "torn", "output": args{"boxes": 3}})
	openList    = checklist(openChecklist, args{"step": "Sweep", "status": "completed"}, args{"step": "Sort", "status": "in_progress"})
	doneList    = checklist(doneChecklist, args{"step": "Bolt the door", "status": "completed"})
)

func merge(all ...args) args {
	merged := args{}
	for _, fields := range all {
		maps.Copy(merged, fields)
	}
	return merged
}

func in(planID string, fields args) args { return merge(fields, args{"plan_id": planID}) }
func change(changes ...args) args        { return args{"explanation": "Things changed", "changes": changes} }

func step(id string, fields ...args) args {
	return merge(args{"id": id, "title": "Do part " + id, "depends_on": []string{}}, merge(fields...))
}

func report(stepID, status string) args {
	return args{"step_id": stepID, "status": status, "result": stepID + " is " + status, "evidence": "seen", "take_next": false}
}

func checklist(goal string, items ...args) args { return args{"goal": goal, "plan": items} }

// fill writes every kind of content that format 1 has.
func fill(t *testing.T, m *mcptest.Machine) {
	c := m.Stdio()
	writeUnderWay(m, c)
	writeClosed(c)
	c.Call("update_plan", openList)
	c.Call("update_plan", doneList)
	c.Call("create_plan", args{"goal": heldPlan, "steps": "Find a buyer", "approval": true})
	id := c.Call("create_plan", args{"goal": approvedPlan, "steps": "Buy paint", "approval": true}).PlanID
	m.Run("approve", id, "--yes")
	c.Call("update_plan", in(id, change(merge(step("late"), args{"op": "add"}))))
	m.Run("import", m.Write("list.md", "# "+imported+"\n\n- [x] Read it\n- [ ] Act on it\n"))
	m.Run("delete", c.Create("Leave free pages", "Take up room"), "--yes")
	writeGated(t, *m)
	writeRunByModel(t, *m)
}

// fillFormat2 adds every kind of content that came with format 2.
func fillFormat2(t *testing.T, m *mcptest.Machine) {
	writeDodged(t, *m)
	writeHolds(t, *m)
	writeEarlierFailures(m)
	writeSteering(t, m)
	writeSubSteps(m)
	writeRuled(t, *m)
	writeToolSteps(t, *m)
	writeLinked(t, *m)
}

func writeUnderWay(m *mcptest.Machine, c *mcptest.Client) {
	id := c.Call("create_plan", createUnderWay).PlanID
	for stepID, agent := range map[string]string{"taken": "mover", "released": "porter", "failed": "packer"} {
		c.Call("execute_step", args{"plan_id": id, "step_id": stepID, "agent": agent})
	}
	c.Call("execute_step", in(id, merge(report("done", "completed"), args{"unexpected": true})))
	c.Complete(id, "reopened")
	c.Call("execute_step", in(id, report("blocked", "blocked")))
	c.Call("execute_step", in(id, report("asks", "needs_approval")))
	c.Call("update_plan", in(id, lastUpdate))
	c.Call("execute_step", in(id, lastFailure))
	m.Run("approve", id, "approved", "--yes")
	m.Run("deny", id, "denied", "--yes", "--reason", "Not on a Friday")
}

func writeClosed(c *mcptest.Client) {
	// The store keeps long values apart, and one of these also spans pages.
	id := c.Create(partial, args{"title": "Draft it", "details": strings.Repeat("Be brief. ", 250)}, "Polish it")
	c.Call("execute_step", in(id, merge(report("1", "completed"), args{"result": strings.Repeat("Sales rose. ", 800)})))
	c.Call("aggregate", args{"plan_id": id, "partial": true, "answer": "A first answer"})
	c.Call("update_plan", in(id, change(args{"op": "reopen"})))
	c.Call("aggregate", args{"plan_id": id, "partial": true, "answer": "A better answer"})

	id = c.Create("Dig a lake", "Hire a digger")
	c.Call("update_plan", in(id, merge(change(args{"op": "abandon"}), args{"goal": abandoned})))
}

// asCheck turns the test binary into a check, which passes if the file named after it exists.
const asCheck = "check-for"

func TestMain(m *testing.M) {
	tooltest.ServeIfAsked()
	if len(os.Args) == 3 && os.Args[1] == asCheck {
		fmt.Println("looked for", os.Args[2])
		if _, err := os.Stat(os.Args[2]); err != nil {
			os.Exit(3)
		}
		return
	}
	standin.ActIfAsked()
	runTests(m)
}

// runTests is replaced where the tests need a database.
var runTests = func(m *testing.M) { m.Run() }

func writeGated(t *testing.T, m mcptest.Machine) {
	self, err := os.Executable()
	require.NoError(t, err)
	m.Dir = t.TempDir()
	m.Configure(fmt.Sprintf("[checks.unit]\nrun = [%[1]q, %[2]q, 'app']\n[checks.lint]\nrun = [%[1]q, %[2]q, '.']", self, asCheck))
	c := m.Stdio()
	id := c.Create(gated, step("build", args{
		"done_when": "The tests pass", "checks": []string{"lint", "unit", "file:app"},
		"output_schema": args{"type": "object", "required": []string{"size"}},
	}))
	built := in(id, merge(report("build", "completed"), args{"output": mcptest.Raw(`{"size":12345678901234567890}`)}))
	c.Refused("check_failed", "execute_step", built)
	m.Write("app", "built")
	c.Call("execute_step", built)
	c.Call("aggregate", args{"plan_id": id, "answer": "Shipped"})
}

func writeRunByModel(t *testing.T, m mcptest.Machine) {
	endpoint := modeltest.Start(t, modeltest.InTurn(
		modeltest.CallTool("read_order", `{"order":"fail"}`),
		modeltest.Text(`{"status":"failed","result":"There is no such order","reason":"missing_input"}`),
		modeltest.CallTool("charge", `{"order":"7"}`),
		modeltest.Text(`{"status":"completed","result":"Charged twice the price","unexpected":true,"reason":"missing_input"}`),
	))
	m.Configure("[models.execution]\nmodel = 'execution'")
	m.Env = append(m.Env, "OPENAI_BASE_URL="+endpoint.URL, "OPENAI_API_KEY="+modeltest.Key, "PLANSTEP_MCP_CONFIG="+tooltest.NewShop(t).ConfigFile(t))
	c := m.Stdio()
	id := c.Create(runByModel, args{"title": "Charge it", "tools": []string{"read_order", "charge"}})
	for c.Call("get_plan", args{"plan_id": id}).State == "active" {
		c.Call("execute_step", args{"plan_id": id, "auto": true})
	}
	c.Call("aggregate", args{"plan_id": id, "answer": "Charged"})
}
