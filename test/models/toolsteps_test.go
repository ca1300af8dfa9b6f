package models

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const readThenCharge = `{"steps":[{"title":"Read","call":{"tool":"read_order","arguments":{"order":"7"}}},
	{"title":"Charge","call":{"tool":"charge","arguments":{"order":{"$text":["for ",{"$from":"1"}]}}}}]}`

func TestARunOfToolStepsStopsForApprovalAndCostsTwoModelCalls(t *testing.T) {
	r := newRig(t, script{Plan: says(readThenCharge)})
	shop := r.withShop()
	progress := r.stops(task, "--methods", "calls")
	assert.Contains(t, r.requests()[0].System(), "- charge takes: {")
	assert.Equal(t, []string{"read_order"}, shop.Calls())

	planID := r.planIn(progress)
	assert.Contains(t, r.Run("approve", planID, "2", "--yes"), `{"tool":"charge","arguments":{"order":"for Order 7: two`)
	r.finishes("--resume", planID)
	assert.Equal(t, []string{"read_order", "charge"}, shop.Calls())
	assert.Equal(t, []string{"planning", "aggregation"}, r.models())
}

func TestOnlyTheOperatorFreesATool(t *testing.T) {
	const policy = "[policy]\nfree_tools = ['charge']\n"
	r := newRig(t, script{Plan: says(readThenCharge)}, policy)
	shop := r.withShop()
	r.finishes(task)
	assert.Equal(t, []string{"read_order", "charge"}, shop.Calls())

	project := mcptest.New(t)
	project.Write(".planstep.toml", policy)
	refused := project.Try("", "trust", "--yes")
	assert.NotZero(t, refused.Code)
	assert.Regexp(t, `free_tools.*cannot be set here`, refused.Stderr)
}

func TestAfterACrashAToolStepIsRepeatedOnlyIfItReads(t *testing.T) {
	for _, tool := range []string{"set_label", "charge"} {
		hangs := planOf(1, `,"call":{"tool":"`+tool+`","arguments":{"order":"hang"}}`)
		r := newRig(t, script{Plan: hangs, Replan: unblocks})
		shop := r.withShop()
		cmd, log := r.start(task)
		r.await(func() bool { return len(shop.Calls()) == 1 })
		kill(cmd)
		assert.Contains(t, r.stops("--resume", r.planIn(log.String())), "began and never ended")
		assert.Len(t, shop.Calls(), 1)
	}
}

func TestAHostGetsTheResolvedCallHoweverLarge(t *testing.T) {
	m := mcptest.New(t)
	host := m.Stdio()
	send := func(arguments string) args {
		call := mcptest.Raw(`{"tool":"send","arguments":` + arguments + `}`)
		return args{"title": "Send", "depends_on": []string{}, "call": call}
	}
	planID := host.Create("Pass it on", args{"title": "Fetch", "call": args{"tool": "fetch"}},
		send(`{"id":{"$from":"1","path":"/id"},"n":123456789012345678901}`),
		send(`{"all":[{"$from":"1"},{"$from":"1"}]}`))
	assert.Contains(t, host.Call("execute_step", args{"plan_id": planID}).Next, "output")

	output := `{"body":"` + strings.Repeat(`é\"<`, 6000) + `","id":9007199254740993}`
	report := args{"plan_id": planID, "step_id": "1", "status": "completed", "result": "ok"}
	report["output"] = mcptest.Raw(output)
	assert.Contains(t, host.Call("execute_step", report).Text,
		`"call":{"tool":"send","arguments":{"id":9007199254740993,"n":123456789012345678901}}`)

	brief := host.Call("execute_step", args{"plan_id": planID, "step_id": "3"}).Text
	assert.LessOrEqual(t, len(brief), 10_000)
	assert.Contains(t, brief, "in get_plan with plan_id and step_id 3, as resolved_call")
	joined := func(stepID, field string) (whole string) {
		for _, page := range host.Pages("get_plan", args{"plan_id": planID, "step_id": stepID}) {
			assert.LessOrEqual(t, len(page.Text), 10_000)
			var reply struct{ Step map[string]json.RawMessage }
			require.NoError(t, json.Unmarshal([]byte(page.Text), &reply))
			if value := reply.Step[field]; value != nil {
				var piece map[string]string
				require.NoError(t, json.Unmarshal(value, &piece))
				whole += piece["$part"]
			}
		}
		return whole
	}
	assert.Equal(t, `{"tool":"send","arguments":{"all":[`+output+`,`+output+`]}}`, joined("3", "resolved_call"))
	assert.Equal(t, output, joined("1", "output"))

	imported := m.Try(m.Run("export", planID), "import", "--strict", "-")
	assert.Zero(t, imported.Code, imported.Stderr)
	report["step_id"], report["output"] = "3", args{"a": strings.Repeat("x", 32<<10)}
	host.Refused("too_large", "execute_step", report)
}

func TestCallIsAdvertisedOnlyWithItsMethod(t *testing.T) {
	m := mcptest.New(t)
	advertised := func(flags ...string) int {
		listed, err := m.Stdio(flags...).Session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		encoded, err := json.Marshal(listed)
		require.NoError(t, err)
		return strings.Count(string(encoded), `"call":`)
	}
	assert.Zero(t, advertised("--methods", "pddl"))
	assert.Equal(t, 2, advertised("--methods", "calls,pddl"))
	assert.Contains(t, m.Try("", "list", "--methods", "cals").Stderr, "must be one or more of calls, pddl")
}
