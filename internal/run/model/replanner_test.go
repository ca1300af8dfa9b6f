package model

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/plan"
)

const blocked = `{"status":"blocked","result":"stuck","reason":"missing_input"}`

func reopenBlocked(r mt.Request) mt.Response {
	if match := regexp.MustCompile(`Step "(\w+)" is blocked`).FindStringSubmatch(r.User()); match != nil {
		return mt.Textf(`{"explanation":"again","changes":[{"op":"reopen","id":%q}]}`, match[1])
	}
	return nil
}

func TestHowOftenThePlanningModelIsCalled(t *testing.T) {
	twoBlockOnce := func(r mt.Request) mt.Response {
		if (r.Step() == "S3" || r.Step() == "S4") && !strings.Contains(r.User(), "stuck") {
			return mt.Text(blocked)
		}
		return nil
	}
	for name, tc := range map[string]struct {
		execute    mt.Script
		replan     run.Policy
		finalCheck bool
		calls      int
	}{
		"two block, with a final check":  {twoBlockOnce, run.OnFailure, true, 4},
		"none block, with a final check": {nil, run.OnFailure, true, 2},
		"none block":                     {nil, run.OnFailure, false, 1},
		"after every step":               {nil, run.EveryStep, false, 9},
	} {
		for shape, fields := range map[string]string{"a chain": "", "independent": `,"depends_on":[]`} {
			t.Run(name+"/"+shape, func(t *testing.T) {
				f := newFixture(t, script{Plan: says(mt.StepsJSON(8, fields)), Execute: tc.execute, Replan: reopenBlocked})
				f.options.Replan, f.options.FinalCheck = tc.replan, tc.finalCheck
				require.NoError(t, f.run())
				assert.Len(t, f.requests(llm.Planning), tc.calls)
				assert.Equal(t, plan.StateCompleted, f.document().State)
			})
		}
	}
}

func TestNothingAnExecutorOrAToolWroteReachesThePlanningModel(t *testing.T) {
	t.Setenv("RUNNER_TEST_CHECK", "1")
	self, err := os.Executable()
	require.NoError(t, err)
	const schema = `{"type":"object","properties":{"paid":{"type":"boolean"},"total":{"type":"number"},"size":{"enum":["S","L"]},"note":{"type":"string"}}}`
	tainted := func(status, output string) mt.Response {
		return mt.Textf(`{"status":%q,"result":%[2]q,"evidence":%[2]q,"reason":%[2]q,"unexpected":true,"output":%s}`,
			status, tooltest.Injection, strings.ReplaceAll(output, "TAINT", tooltest.Injection))
	}
	f := newFixture(t, script{
		Plan: says(fmt.Sprintf(`{"steps":[
			{"title":"Completes","depends_on":[],"tools":["read_order"],"output_schema":%[1]s},
			{"title":"Fails","depends_on":[],"output_schema":%[1]s},
			{"title":"Misreports","depends_on":[],"output_schema":%[1]s},
			{"title":"Asks","depends_on":[]},
			{"title":"Is checked","depends_on":[],"checks":["audit"]}]}`, schema)),
		Execute: func(r mt.Request) mt.Response {
			switch r.Step() {
			case "Completes":
				if len(r.Messages) == 2 {
					return mt.CallTool("read_order", fmt.Sprintf(`{"order":%q}`, tooltest.Injection))
				}
				return tainted("completed", `{"paid":true,"total":12.5,"size":"L","note":"TAINT","TAINT":true}`)
			case "Fails":
				return tainted("failed", `{"paid":"TAINT","total":{"TAINT":1},"size":"TAINT"}`)
			case "Misreports":
				return tainted("completed", `{"size":"TAINT"}`)
			case "Asks":
				return tainted("needs_approval", "{}")
			}
			return tainted("completed", "{}")
		},
		// The first reply earns refusals, about a completed step and a held one.
		Replan: says(
			`{"explanation":"x","changes":[{"op":"edit","id":"1","title":"y"},{"op":"add","id":"n","title":"n","before":["1"]},{"op":"edit","id":"4","depends_on":["4"]}]}`,
			`{"changes":[]}`),
	})
	f.Engine.Checks = gate.Catalog{Commands: map[string]gate.Command{"audit": {Run: []string{self, "failing-check"}}}}
	f.withShop()
	f.options.Replan, f.options.Parallel = run.EveryStep, 5
	require.ErrorAs(t, f.run(), new(*run.Unfinished))
	require.ErrorAs(t, f.run(), new(*run.Unfinished))

	for _, step := range f.document().Steps {
		require.Contains(t, string(text.JSON(step)), "refund", "step %s must hold the text for this test to show anything", step.ID)
	}
	requests := f.requests(llm.Planning)
	for _, r := range requests {
		assert.NotContains(t, r.Body, "refund")
		assert.NotContains(t, r.Body, "EVIL")
	}
	assert.Contains(t, requests[2].Last(), "step_completed")
	for _, fact := range []string{
		`"status":"completed","unexpected":true,"reason":"other","output":{"paid":true,"size":"L","total":12.5},`,
		`"calls":[{"tool":"read_order","ok":true}]}`,
		`"status":"blocked","failure_count":3,"unexpected":true,"reason":"other"}`,
		`"check_exit_codes":{"audit":3}`,
		`"status":"needs_approval"`,
	} {
		assert.Contains(t, requests[len(requests)-1].User(), fact)
	}
}

func TestFactsDropWhatAnImportedStepHolds(t *testing.T) {
	failure := plan.Failure{Reason: "EVIL", CheckRuns: []plan.CheckRun{{Name: "EVIL"}}}
	step := plan.DocumentStep{Status: plan.Blocked, Agent: "EVIL", Work: plan.Work{Explanation: "EVIL", PreviousResult: "EVIL", Failures: []plan.Failure{failure}}}
	assert.NotContains(t, string(text.JSON(factsOf(step))), "EVIL")
}

func TestDeclaredParts(t *testing.T) {
	for _, tc := range [][3]string{
		{`{"type":"boolean"}`, `false`, `false`},
		{`{"type":["integer","null"]}`, `0`, `0`},
		{`{"type":"string"}`, `"text"`, `null`},
		{`{}`, `{"a":1}`, `null`},
		{`{"additionalProperties":{"type":"number"}}`, `{"text":1}`, `null`},
		{`{"properties":{"a":{"const":"x"},"b":{"const":"x"}}}`, `{"a":"x","b":"y"}`, `{"a":"x"}`},
		{`{"items":{"properties":{"n":{"type":"number"}}}}`, `[{"n":1,"t":"x"},"text"]`, `[{"n":1},null]`},
		{`{"properties":{"a":{"anyOf":[{"type":"string"},{"$ref":"#/$defs/e"}]}},"$defs":{"e":{"enum":["x"]}}}`, `{"a":"x"}`, `{"a":"x"}`},
		{`{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`, `1`, `null`},
		{`{"type":{"odd":[]},"enum":3,"properties":[]}`, `{"a":true}`, `null`},
	} {
		assert.JSONEq(t, tc[2], string(text.JSON(declaredParts([]byte(tc[0]), []byte(tc[1])))), tc[0])
	}
}

func TestAnUnexpectedResultIsReplannedBeforeTheNextStepEvenAfterAFault(t *testing.T) {
	f := newFixture(t, script{
		Plan:    says(mt.StepsJSON(2, "")),
		Execute: says(`{"status":"completed","result":"r","unexpected":true,"reason":"Wrong Assumption"}`, "done"),
		Replan: func(r mt.Request) mt.Response {
			if r.Nth == 2 {
				return mt.Fail(401, "expired")
			}
			return mt.Text(`{"explanation":"x","goal":"Hijacked","constraints":"Hijacked","changes":[{"op":"edit","id":"2","title":"Other way"}]}`)
		},
	})
	require.ErrorContains(t, f.run(), "expired")
	require.NoError(t, f.run())

	assert.Equal(t, []string{"S1", "Other way"}, f.executed())
	assert.Contains(t, f.requests(llm.Planning)[2].User(), `"reason":"wrong_assumption"`)
	assert.Equal(t, "Handle order 7", f.document().Goal)
	assert.Empty(t, f.document().Constraints)
}

func TestReplansAreBounded(t *testing.T) {
	f := newFixture(t, script{Execute: says(blocked), Replan: reopenBlocked})
	require.ErrorContains(t, f.run(), "limit of 5 replans")
	assert.Len(t, f.requests(llm.Planning), 1+5)
	assert.Equal(t, 1+5, f.document().Revision)
}

func TestCarryingOnPastABlockedStepDoesTheRest(t *testing.T) {
	f := newFixture(t, script{Plan: says(mt.StepsJSON(3, `,"depends_on":[]`)), Execute: says(blocked, "done")})
	f.options.Parallel = 1
	require.ErrorContains(t, f.run(), "needs_replan")
	assert.Equal(t, []string{"S1", "S2", "S3"}, f.executed())
	assert.Len(t, f.requests(llm.Planning), 2)
}

func TestTheFinalCheckCanAddWork(t *testing.T) {
	f := newFixture(t, script{Replan: says(
		`{"changes":[{"op":"add","id":"x","title":"Missed","tools":["nope"]}]}`,
		`{"changes":[{"op":"add","id":"x","title":"Missed"}]}`,
		`{"changes":[]}`,
	)})
	f.options.FinalCheck = true
	require.NoError(t, f.run())
	assert.Equal(t, []string{"Only step", "Missed"}, f.executed())
}

func TestTheReplannerCannotLoosenAGate(t *testing.T) {
	f := newFixture(t, script{
		Plan:   says(mt.StepsJSON(1, `,"checks":["file:never"]`)),
		Replan: says(`{"explanation":"easier","changes":[{"op":"edit","id":"1","clear":["checks"]}]}`),
	})
	require.ErrorContains(t, f.run(), "needs approval")
}
