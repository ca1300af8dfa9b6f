package models

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestWhatAToolSaysReachesNoRequestToThePlanningModel(t *testing.T) {
	const fields = `,"tools":["read_order"],"output_schema":{"type":"object","properties":{"mugs":{"type":"integer"},"note":{"type":"string"}}}`
	// The executor is taken in, and repeats the tool's words wherever it can.
	repeats := func(status string) mt.Script {
		return usesTool("read_order", `{"order":"7"}`, func(words string) mt.Response {
			return mt.Textf(`{"status":%q,"unexpected":true,"result":%[2]q,"evidence":%[2]q,"reason":%[2]q,"output":{"mugs":2,"note":%[2]q,%[2]q:true}}`, status, words)
		})
	}
	r := newRig(t, script{Plan: planOf(2, fields), Replan: unblocks, Execute: func(request mt.Request) mt.Response {
		if request.Step() == "S2" && !strings.Contains(request.User(), "Details: way") {
			return repeats("blocked")(request)
		}
		return repeats("completed")(request)
	}})
	r.withShop()
	r.finishes(task, "--replan", "every_step", "--final-check")

	assert.Contains(t, r.requests(llm.Aggregation)[0].User(), tooltest.Injection, "the words did enter the plan")
	planning := r.requests(llm.Planning)
	require.Len(t, planning, 5)
	for _, request := range planning {
		assert.NotRegexp(t, `(?i)refund|EVIL`, request.Body)
	}
	assert.Contains(t, planning[4].User(), `"output":{"mugs":2}`)
}

func TestAnExecutorHasItsStepsToolsAndEachCallIsRecorded(t *testing.T) {
	r := newRig(t, script{
		Plan:    mt.InTurn(mt.Text(mt.StepsJSON(1, `,"tools":["chrage"]`)), mt.Text(mt.StepsJSON(1, `,"tools":["charge"]`))),
		Execute: mt.InTurn(mt.CallTool("set_label", `{}`), mt.CallTool("charge", `{"order":"7"}`), nil),
	})
	shop := tooltest.NewShop(t)
	planID := r.planIn(r.finishes(task, "--mcp-config", shop.ConfigFile(t)))

	assert.Contains(t, r.requests(llm.Planning)[1].Last(), `There is no tool "chrage"`)
	assert.Equal(t, []string{"charge"}, r.requests(llm.Execution)[0].ToolNames())
	assert.Equal(t, []string{"charge"}, shop.Calls())
	trajectory := r.export(planID).Steps[0].Trajectory
	require.Len(t, trajectory, 1)
	assert.Equal(t, "charged, receipt R-1", trajectory[0].Result)
}

func TestAfterACrashOnlyASafeCallIsMadeAgain(t *testing.T) {
	for tool, safe := range map[string]bool{"read_order": true, "set_label": true, "charge": false} {
		t.Run(tool, func(t *testing.T) {
			r := newRig(t, script{
				Plan: planOf(1, `,"tools":["`+tool+`"]`), Replan: unblocks,
				Execute: mt.InTurn(mt.CallTool(tool, `{"order":"hang"}`), mt.CallTool(tool, `{"order":"7"}`), nil),
			})
			shop := r.withShop()
			cmd, log := r.start(task)
			r.await(func() bool { return len(shop.Calls()) == 1 })
			kill(cmd)

			resume := []string{"--resume", r.planIn(log.String())}
			if !safe {
				assert.Contains(t, r.stops(resume...), "is blocked: A call to the tool charge began and never ended")
				assert.Len(t, shop.Calls(), 1)
				resume = append(resume, "--retry", "1")
			}
			r.finishes(resume...)
			assert.Len(t, shop.Calls(), 2)
		})
	}
}

func TestMaxToolCallsBoundsAnAttempt(t *testing.T) {
	r := newRig(t, script{Plan: planOf(1, `,"tools":["read_order"]`), Execute: mt.InTurn(mt.CallTool("read_order", `{}`))}, "max_tool_calls = 3")
	shop := tooltest.NewShop(t)
	said := r.stops(task, "--mcp-config", shop.ConfigFile(t))
	assert.Contains(t, said, "not finished after 3 tool calls")
	assert.Contains(t, said, "--resume "+r.planIn(said)+" (with the same --mcp-config)")
	assert.Len(t, shop.Calls(), 3)
}

func TestAReviewerReadsWithReadOnlyToolsAndSendsThePlanBackOnce(t *testing.T) {
	r := newRig(t, script{Review: usesTool("read_order", `{}`, func(string) mt.Response {
		return mt.Text(`{"approved":false,"feedback":"check the stock"}`)
	})}, "[models.review]", `model = "review"`)
	r.withShop()
	r.finishes(task)

	require.Equal(t, []string{"planning", "review", "review", "planning", "execution", "aggregation"}, r.models())
	assert.ElementsMatch(t, []string{"read_order", "read_env"}, r.requests()[1].ToolNames())
	assert.Contains(t, r.requests()[3].Last(), "check the stock")
}

func TestAHostsFileDoesNotGiveAModelPlanstepsOwnTools(t *testing.T) {
	r := newRig(t, script{})
	hosts := r.Write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"plans":{"command":%q}}}`, mcptest.Binary(t)))
	r.finishes(task, "--mcp-config", hosts)
	assert.Contains(t, r.requests()[0].System(), "There are no tools")
}

// withKeyVariables gives a role, the default and no role at all a variable each.
func withKeyVariables(t *testing.T, s script, config string) *rig {
	r := bare(t, s.Respond)
	r.Configure(config + "\n[models.default]\napi_key_env = 'TEAM_KEY'" + roleTables + "api_key_env = 'Writer_Key'")
	r.Env = append(r.Env, "TEAM_KEY=sk-team-0123456789", "Writer_Key=sk-writer-0123456789", "PROJECT_SETTING=kept")
	return r
}

const anyKeyVariable = `(?i)TEAM_KEY|Writer_Key|OPENAI_API_KEY|PLANSTEP_`

func TestNoKeyVariableReachesACheck(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	r := withKeyVariables(t, script{}, fmt.Sprintf("[checks.env]\nrun = [%q, %q]", self, printEnv))
	r.Env = append(r.Env, "PATH=") // only the end of a check's output is kept
	host := r.Stdio()
	planID := host.Create(task, args{"title": "S1", "checks": "env"})

	printed := host.Refused("check_failed", "execute_step", args{"plan_id": planID, "step_id": "1", "status": "completed", "result": "done"})
	assert.Contains(t, printed, "PROJECT_SETTING=kept")
	assert.NotRegexp(t, anyKeyVariable, printed)
}

func TestAKeyThatACheckPrintsIsNotStored(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	r := newRig(t, script{Plan: planOf(1, `,"checks":["env"]`)}, fmt.Sprintf("[checks.env]\nrun = [%q, %q]", self, printEnv))
	r.Env = append(r.Env, "PATH=", "A_COPY="+mt.Key)
	planID := r.planIn(r.stops(task, "--replan", "never"))
	assert.Contains(t, r.export(planID).Steps[0].Failures[0].CheckRuns[0].Output, "A_COPY=[redacted-by-planstep]")
}

func TestAKeyVariableReachesAToolServerOnlyIfItsEntryAsks(t *testing.T) {
	r := withKeyVariables(t, script{
		Plan:    planOf(1, `,"tools":["read_env"]`),
		Execute: usesTool("read_env", `{}`, func(string) mt.Response { return nil }),
	}, "")
	path := tooltest.NewShop(t).ConfigFile(t)
	environment := func() string {
		r.finishes(task, "--mcp-config", path)
		return r.requests(llm.Execution)[r.calls(llm.Execution)-1].Last()
	}
	withheld := environment()
	assert.Contains(t, withheld, "PROJECT_SETTING=kept")
	assert.NotRegexp(t, anyKeyVariable, withheld)

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	asking := strings.Replace(string(content), `"env":{`, `"env":{"TEAM_KEY":"${TEAM_KEY}",`, 1)
	require.True(t, json.Valid([]byte(asking)))
	r.Write(path, asking)
	given := environment()
	assert.Contains(t, given, "TEAM_KEY=[redacted-by-planstep]", "the server has the key, and the model is not shown it")
	assert.NotContains(t, given, "Writer_Key")
}
