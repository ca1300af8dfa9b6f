package models

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/plan"
)

func TestFiveStepsMakeSevenCallsEachWithItsRolesModelAndPrompts(t *testing.T) {
	r := newRig(t, script{Plan: planOf(5, "")}, `
custom_instructions = "Write {tersely}."
[prompt_overrides.PlanStep]
system = "Plan it {{well}}."
user = "Plan: {task}"
[prompt_overrides.ExecuteStep]
system_prompt = "Do it."
user_prompt = "Known: {previous_results}\nYour step:\n{step}"
[prompt_overrides.AggregateStep]
system = "Sum up {task}."
user_prompt = "From: {results}"`)
	progress := r.finishes(task)

	require.Equal(t, []string{"planning", "execution", "execution", "execution", "execution", "execution", "aggregation"}, r.models())
	requests := r.requests()
	for _, request := range requests {
		system := map[string]string{"planning": "Plan it {well}.", "execution": "Do it.", "aggregation": "Sum up " + task + "."}[request.Model]
		assert.True(t, strings.HasPrefix(request.System(), system), request.System())
		assert.Contains(t, request.System(), "Write {tersely}.")
	}
	assert.Equal(t, "Plan: "+task, requests[0].User())
	assert.Regexp(t, `(?s)^Known: .*of S1.*of S2.*of S3.*of S4\nYour step:\nS5$`, requests[5].User())
	assert.Regexp(t, `(?s)^From: .*of S1.*of S5$`, requests[6].User())

	assert.Contains(t, progress, "step 5 completed: result of S5")
	assert.Regexp(t, `planning +1 call, 120 tokens.*\nexecution +5 calls, 600 tokens.*\naggregation +1 call, 120 tokens.*\ntotal +7 calls`, progress)
	doc := r.export(r.planIn(progress))
	assert.Equal(t, plan.StateCompleted, doc.State)
	assert.Equal(t, "the answer", doc.Answer)
}

func TestHowOftenThePlanningModelIsCalled(t *testing.T) {
	for name, tc := range map[string]struct {
		flags  []string
		blocks []string
		calls  int
	}{
		"two of eight block": {[]string{"--replan", "on_failure", "--final-check"}, []string{"S3", "S6"}, 4},
		"none blocks":        {[]string{"--replan", "on_failure", "--final-check"}, nil, 2},
		"every step":         {[]string{"--replan", "every_step"}, nil, 9},
		"by default":         {nil, []string{"S3"}, 2},
	} {
		for shape, fields := range map[string]string{"in a chain": "", "independent": `,"depends_on":[]`} {
			t.Run(name+" "+shape, func(t *testing.T) {
				r := newRig(t, script{Plan: planOf(8, fields), Execute: firstTime(blocked, tc.blocks...), Replan: unblocks})
				r.finishes(append(tc.flags, task)...)
				assert.Equal(t, tc.calls, r.calls(llm.Planning))
				assert.Equal(t, 8+len(tc.blocks), r.calls(llm.Execution))
			})
		}
	}
}

func TestIndependentStepsAreInFlightTogether(t *testing.T) {
	for together, flags := range map[int][]string{8: {"--parallel", "8"}, 4: nil, 1: {"--parallel", "1"}} {
		t.Run(fmt.Sprint(together), func(t *testing.T) {
			released := make(chan struct{})
			r := newRig(t, script{Plan: planOf(8, `,"depends_on":[]`), Execute: mt.InTurn(mt.After(released, mt.Text("done")))})
			cmd, log := r.start(append(flags, task)...)
			r.await(func() bool { return r.calls(llm.Execution) >= together })
			close(released)
			require.NoError(t, cmd.Wait(), log)

			beforeAnyEnded, _, _ := strings.Cut(log.String(), " completed: ")
			assert.Equal(t, together, strings.Count(beforeAnyEnded, " started: "))
			assert.Equal(t, 8, r.calls(llm.Execution))
		})
	}
}

func TestResumingAfterACrashRepeatsNoFinishedStep(t *testing.T) {
	r := newRig(t, script{Plan: planOf(4, ""), Execute: firstTime(mt.Hang(), "S3")})
	cmd, log := r.start(task)
	r.await(func() bool { return r.calls(llm.Execution) == 3 })
	kill(cmd)

	planID := r.planIn(log.String())
	r.finishes("--resume", planID)
	assert.Equal(t, []string{"S1", "S2", "S3", "S3", "S4"}, r.executed())
	r.finishes("--resume", planID[:5], "--final-check")
	assert.Equal(t, 7, r.calls(), "a finished plan's answer costs no call")
}

func TestARunThatStopsNamesEachStepsFaultAndTheFlagsToGiveAgain(t *testing.T) {
	r := newRig(t, script{Plan: planOf(2, `,"depends_on":[]`), Execute: func(request mt.Request) mt.Response {
		return mt.Fail(403, "not for "+request.Step())
	}})
	said := r.stops(task, "--replan", "never", "--call-budget", "9", "--max-steps", "5", "--constraints", "none")
	assert.Regexp(t, `step 1 stopped: .*not for S1`, said)
	assert.Regexp(t, `step 2 stopped: .*not for S2`, said)
	assert.Contains(t, said, "(with the same --replan, --call-budget, --max-steps)")
}

func TestAnInterruptedRunSaysHowToGoOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another")
	}
	r := newRig(t, script{Execute: firstTime(mt.Hang(), "S1")})
	cmd, log := r.start(task)
	r.await(func() bool { return r.calls(llm.Execution) == 1 })
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())

	planID := r.planIn(log.String())
	assert.Contains(t, log.String(), "the run was interrupted\nTo go on: planstep run --resume "+planID)
	r.finishes("--resume", planID)
}

func TestARunWaitsForApproval(t *testing.T) {
	r := newRig(t, script{Plan: says(`{"steps":["S1",{"title":"S2","approval":true}]}`)})
	said := r.stops(task, "--approval")
	planID := r.planIn(said)
	assert.Contains(t, said, "planstep approve "+planID)
	assert.Empty(t, r.executed())

	r.Run("approve", planID, "--yes")
	assert.Contains(t, r.stops("--resume", planID), "(S2) needs approval")
	r.Run("approve", planID, "2", "--yes")
	r.finishes("--resume", planID)
	assert.Equal(t, []string{"S1", "S2"}, r.executed())
}

func TestPlanOnlyStoresThePlanAndDoesNoneOfIt(t *testing.T) {
	r := newRig(t, script{Plan: says("<think>two will do</think>\n1. S1\n2. S2")})
	outcome := r.Try("A task\non two lines\n", "run", "-", "--plan-only", "--constraints", "Spend nothing")
	require.Zero(t, outcome.Code, outcome.Stderr)
	assert.Regexp(t, `(?s)A task.*S1.*S2`, outcome.Stdout)
	assert.Equal(t, []string{"planning"}, r.models())

	r.finishes("--resume", r.planIn(outcome.Stderr))
	require.Equal(t, 4, r.calls())
	for _, request := range r.requests() {
		assert.Contains(t, request.User(), "A task\non two lines\nConstraints: Spend nothing")
	}
}

func TestABudgetStopsARunThatCanThenBeResumed(t *testing.T) {
	for flag, limit := range map[string]string{"call": "3", "token": "300"} {
		t.Run(flag, func(t *testing.T) {
			r := newRig(t, script{Plan: planOf(4, "")})
			said := r.stops(task, "--"+flag+"-budget", limit)
			assert.Contains(t, said, fmt.Sprintf("the %s budget of %s is spent", flag, limit))
			assert.Equal(t, 3, r.calls())
			r.finishes("--resume", r.planIn(said), "--call-budget", "3")
		})
	}
}

func TestWithoutReplanningABlockedStepEndsTheRunUntilItIsRetried(t *testing.T) {
	r := newRig(t, script{Plan: planOf(2, ""), Execute: firstTime(blocked, "S2"), Replan: unblocks})
	said := r.stops(task, "--replan", "never")
	assert.Contains(t, said, "(S2) is blocked: no way through.")
	r.finishes("--resume", r.planIn(said), "--retry", "2")
	assert.Equal(t, 1, r.calls(llm.Planning))
}

func TestReplansAreBounded(t *testing.T) {
	for replans, flags := range map[int][]string{5: nil, 2: {"--max-replans", "2"}, 0: {"--max-replans", "0"}} {
		r := newRig(t, script{Execute: mt.InTurn(blocked), Replan: unblocks})
		assert.Contains(t, r.stops(append(flags, task)...), "(--max-replans) is reached")
		assert.Equal(t, 1+replans, r.calls(llm.Planning))
	}
}

func TestAHostsStepIsTakenOnlyOnRequest(t *testing.T) {
	r := newRig(t, script{})
	planID := r.Stdio().Call("create_plan", args{"goal": task, "steps": []string{"S1"}, "start": true}).PlanID
	assert.Contains(t, r.stops("--resume", planID), "resume with --take-over")
	r.finishes("--resume", planID, "--take-over")
}

func TestBadArgumentsCostNoCall(t *testing.T) {
	r := newRig(t, script{})
	for want, arguments := range map[string][]string{
		"either a task or --resume":     {},
		"in quotes":                     {"two", "words"},
		"needs some text":               {" "},
		"--replan must be":              {task, "--replan", "sometimes"},
		"--parallel must be at least 1": {task, "--parallel", "0"},
		"--call-budget must be":         {task, "--call-budget", "-1"},
		"go with --resume":              {task, "--retry", "1"},
		"unknown_plan":                  {"--resume", "nothing"},
		"cannot read the MCP":           {task, "--mcp-config", "missing.json"},
	} {
		assert.Contains(t, r.stops(arguments...), want)
	}
	assert.Zero(t, r.calls())
}
