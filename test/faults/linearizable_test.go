package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Each process serves two agents at once, and all of them crowd one small plan.
func TestProcessesAreLinearizable(t *testing.T) {
	t.Parallel()
	const processes, agentsEach, plans, callsEach = 4, 2, 8, 25
	m := mcptest.New(t)
	var clients []*mcptest.Client
	for range processes {
		clients = append(clients, m.Stdio())
	}
	var clock atomic.Int64
	seen := map[string]int{}
	for p := range plans {
		planID := clients[0].Create(fmt.Sprint("Race ", p), diamondSteps()...)
		histories := make([][]porcupine.Operation, processes*agentsEach)
		var running sync.WaitGroup
		for agent := range histories {
			running.Go(func() {
				roll := dice(1000 + p*len(histories) + agent)
				for n := range callsEach {
					in, began := randomMove(roll, agent, n), clock.Add(1)
					reply, err := clients[agent%processes].Try(in.asCall(planID))
					assert.NoError(t, err)
					histories[agent] = append(histories[agent], porcupine.Operation{
						ClientId: agent, Input: in, Call: began, Output: reply, Return: clock.Add(1),
					})
				}
			})
		}
		running.Wait()
		history := slices.Concat(histories...)
		require.True(t, porcupine.CheckOperations(diamondModel, history), "no order of the calls explains these replies: %+v", history)
		export(t, m, planID)
		for _, operation := range history {
			seen[fmt.Sprint(operation.Input.(move).kind, " refused=", operation.Output.(mcptest.Reply).Refusal != "")]++
		}
	}
	for _, kind := range []string{"take", "complete", "reopen at revision 1"} {
		assert.NotZero(t, seen[kind+" refused=true"], "the moves never collide: %v", seen)
	}
	for _, kind := range []string{"take", "complete", "reopen", "read"} {
		assert.NotZero(t, seen[kind+" refused=false"], "the moves never succeed: %v", seen)
	}
}

func TestTheModelRejectsAStepGivenToTwoAgents(t *testing.T) {
	taken := mcptest.Reply{Revision: 1, Step: &mcptest.Step{Claim: 1}}
	history := []porcupine.Operation{{Input: move{kind: "take", agent: "a"}, Call: 1, Return: 3, Output: taken}}
	assert.True(t, porcupine.CheckOperations(diamondModel, history))
	history = append(history, porcupine.Operation{Input: move{kind: "take", agent: "b"}, Call: 2, Return: 4, Output: taken})
	assert.False(t, porcupine.CheckOperations(diamondModel, history))
}

// diamond gives each step's prerequisites. A step's id is its index.
var diamond = [4][]int{{}, {0}, {0}, {1, 2}}

func diamondSteps() (steps []any) {
	for i, dependsOn := range diamond {
		steps = append(steps, args{"id": i, "title": fmt.Sprint("Carry out part ", i), "depends_on": dependsOn})
	}
	return steps
}

// move is one call. Its text is unique, so that no call repeats another.
type move struct {
	kind, agent, text string
	step              int
}

func randomMove(roll *rand.Rand, agent, n int) move {
	kinds := []string{"take", "take", "complete", "complete", "complete", "complete", "read", "read", "reopen", "reopen at revision 1"}
	return move{
		kind: kinds[roll.IntN(len(kinds))], step: roll.IntN(len(diamond)),
		agent: fmt.Sprint("agent ", agent), text: fmt.Sprintf("call %d of agent %d", n, agent),
	}
}

func (m move) asCall(planID string) (string, args) {
	arguments := args{"plan_id": planID}
	switch m.kind {
	case "read":
		return "get_plan", arguments
	case "complete":
		arguments["status"], arguments["result"], arguments["take_next"] = "completed", m.text, false
		fallthrough
	case "take":
		arguments["step_id"], arguments["agent"] = strconv.Itoa(m.step), m.agent
		return "execute_step", arguments
	case "reopen at revision 1":
		arguments["revision"] = 1
	}
	arguments["explanation"], arguments["changes"] = m.text, []args{{"op": "reopen", "id": m.step}}
	return "update_plan", arguments
}

// diamondModel is the rules for these moves, written apart from package plan.
var diamondModel = porcupine.Model{
	Init: func() any {
		state := modelPlan{revision: 1}
		for i := range state.steps {
			state.steps[i].status = "pending"
		}
		return state
	},
	Step: func(before, input, output any) (bool, any) {
		state, in, reply := before.(modelPlan), input.(move), output.(mcptest.Reply)
		if code := state.refusal(in); code != "" {
			return reply.HasCode(code), state
		}
		state.apply(in)
		return reply.Refusal == "" && reply.Revision == state.revision && state.shows(in, reply), state
	},
}

type modelPlan struct {
	revision int
	steps    [len(diamond)]modelStep
}

type modelStep struct {
	status, agent, result string
	claim                 int
	released              bool
}

func (p *modelPlan) refusal(m move) string {
	s := p.steps[m.step]
	switch {
	case m.kind == "reopen at revision 1" && p.revision != 1:
		return "stale_revision"
	case m.kind != "take" && m.kind != "complete":
		return ""
	case s.status == "completed":
		return "step_completed"
	case s.status == "in_progress" && s.agent != m.agent:
		return "step_held"
	case slices.ContainsFunc(diamond[m.step], func(i int) bool { return p.steps[i].status != "completed" }):
		return "prerequisite_unmet"
	case m.kind == "complete" && s.released:
		return "stale_claim"
	}
	return ""
}

func (p *modelPlan) apply(m move) {
	switch s := &p.steps[m.step]; m.kind {
	case "read":
	case "take":
		if s.status == "pending" {
			*s = modelStep{status: "in_progress", agent: m.agent, claim: s.claim + 1}
		}
	case "complete":
		s.status, s.agent, s.result = "completed", m.agent, m.text
	default:
		p.revision++
		p.reopen(m.step)
	}
}

func (p *modelPlan) reopen(step int) {
	s := &p.steps[step]
	*s = modelStep{status: "pending", claim: s.claim, released: s.released || s.status == "in_progress"}
	for dependent, dependsOn := range diamond {
		if slices.Contains(dependsOn, step) {
			p.reopen(dependent)
		}
	}
}

func (p *modelPlan) shows(m move, reply mcptest.Reply) bool {
	switch m.kind {
	case "read":
		return slices.EqualFunc(p.steps[:], reply.Steps, func(s modelStep, shown mcptest.Step) bool {
			return s.status == shown.Status && s.agent == shown.Agent
		})
	case "take":
		return reply.Step.Claim == p.steps[m.step].claim &&
			slices.EqualFunc(diamond[m.step], reply.Step.Inputs, func(i int, input mcptest.Step) bool { return p.steps[i].result == input.Result })
	}
	return true
}
