package models

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/pddltest"
)

const (
	twoBlocks = `(define (problem two) (:domain blocksworld) (:objects a b)
  (:init (arm-free) (on-table a) (on-table b) (clear a) (clear b))
  (:goal (on a b)))`
	stackPlan = "(lift a)\n(stack a b)\n"

	// In this domain each guest needs a seat, and takes it for good.
	seating = `(define (domain seating) (:types guest seat) (:predicates (taken ?s - seat) (seated ?g - guest))
  (:action sit :parameters (?g - guest ?s - seat) :precondition (not (taken ?s)) :effect (and (taken ?s) (seated ?g))))`
)

var (
	blocksworld = pddltest.Domain("blocksworld")
	notClear    = strings.Replace(twoBlocks, "(clear b)", "", 1)
)

// party has no plan with fewer seats than guests, and with 30 of them no search can prove that.
func party(guests, seats int) string {
	var objects, goal string
	for i := range guests {
		objects, goal = objects+fmt.Sprintf(" g%d - guest", i), goal+fmt.Sprintf(" (seated g%d)", i)
	}
	for i := range seats {
		objects += fmt.Sprintf(" s%d - seat", i)
	}
	return "(define (problem party) (:objects" + objects + ") (:goal (and" + goal + ")))"
}

func TestPDDLCommands(t *testing.T) {
	m := mcptest.New(t)
	domain, problem := m.Write("d.pddl", "\uFEFF"+strings.ReplaceAll(blocksworld, "\n", "\r\n")), m.Write("p.pddl", twoBlocks)
	assert.Equal(t, stackPlan, m.Run("pddl", "solve", domain, problem, "--optimal"))
	assert.Equal(t, "valid: 2 actions, cost 2\n", m.Run("pddl", "check", domain, problem, m.Write("plan", stackPlan)))
	for want, command := range map[string][]string{
		"action 1, (stack a b), fails: it lacks (held a)": {"check", domain, problem, m.Write("bad", "(stack a b)")},
		"unsolvable: the goal (on a b) cannot be reached": {"solve", domain, m.Write("u.pddl", notClear)},
		"p.pddl, line 1: expected (domain NAME)":          {"solve", problem, domain},
		"--timeout must be more than 0":                   {"solve", domain, problem, "--timeout", "0s"},
		"out of time: no plan was found in 50ms": {
			"solve", m.Write("s.pddl", seating), m.Write("party.pddl", party(30, 29)), "--timeout", "50ms",
		},
	} {
		outcome := m.Try("", append([]string{"pddl"}, command...)...)
		assert.Equal(t, 1, outcome.Code)
		assert.Empty(t, outcome.Stdout)
		assert.Contains(t, outcome.Stderr, want)
	}
}

func TestAnOutsidePlannerIsChecked(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	m := mcptest.New(t)
	m.Env = append(m.Env, "OPENAI_API_KEY="+mt.Key)
	domain := m.Write("d.pddl", blocksworld)
	solve := func(script, problem string) mcptest.Outcome {
		command := `sh "` + m.Write("my planner.sh", script) + `" {domain} {problem} {plan}`
		return m.Try("", "pddl", "solve", domain, m.Write("p.pddl", problem), "--pddl-planner", command)
	}
	const roundabout = "(lift b)\n(lower b)\n" + stackPlan
	assert.Equal(t, roundabout,
		solve(`grep -q arm-free "$1" && grep -q two "$2" && echo '`+roundabout+`' > "$3.1"`, twoBlocks).Stdout)
	assert.Contains(t, solve(`echo '(stack a b)' > "$3"`, twoBlocks).Stderr, "plan is not valid: action 1")
	assert.Contains(t, solve(`echo "unsolvable$OPENAI_API_KEY!"; exit 12`, twoBlocks).Stderr,
		"wrote no plan, though one may exist: exit status 12\nunsolvable!")
	assert.Contains(t, solve("exit 12", notClear).Stderr, ":init lacks (clear b)")
	assert.Contains(t, m.Try("", "pddl", "solve", "d", "p", "--pddl-planner", "ff").Stderr, "{domain}, {problem}, {plan}")
}

func TestCreatePlanStoresASolution(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio("--max-total-steps", "40", "--pddl-timeout", "5m")
	call := args{"goal": "Seat everyone", "domain": seating, "problem": party(25, 25)}
	created := c.Call("create_plan", call)
	assert.Len(t, created.Ready, 25, "past max_steps, and in no order")
	assert.Empty(t, created.Warnings)
	again := c.Call("create_plan", call)
	assert.True(t, again.Repeated)
	assert.Equal(t, created.PlanID, again.PlanID)
	c.Call("update_plan", args{
		"plan_id": created.PlanID, "explanation": "There is room for more",
		"changes": []args{{"op": "add", "id": "soup", "title": "Serve the soup"}},
	})

	stack := c.Call("create_plan", args{"goal": "Seat everyone", "domain": blocksworld, "problem": twoBlocks, "start": true})
	assert.Equal(t, "(lift a)", stack.Step.Title)
	c.Refused("prerequisite_unmet", "execute_step", args{"plan_id": stack.PlanID, "step_id": "2"})
	c.Complete(stack.PlanID, "1")
	assert.Equal(t, "(stack a b)", c.Call("execute_step", args{"plan_id": stack.PlanID}).Step.Title)

	for want, bad := range map[string]struct{ code, domain, problem string }{
		"has 41 actions, and max_total_steps is 40": {"too_many_steps", seating, party(41, 41)},
		":init lacks (clear b)":                     {"unsolvable", blocksworld, notClear},
		"Line 3: the object \"c\"":                  {"invalid_arguments", blocksworld, strings.Replace(twoBlocks, "(on a b)", "(on a c)", 1)},
		"already holds":                             {"invalid_arguments", seating, party(0, 1)},
		"A domain needs one":                        {"invalid_arguments", seating, ""},
	} {
		assert.Contains(t, c.Refused(bad.code, "create_plan", args{"goal": "g", "domain": bad.domain, "problem": bad.problem}), want)
	}
	call["steps"] = []args{{"title": "Sit down"}}
	assert.Contains(t, c.Refused("invalid_arguments", "create_plan", call), "either steps, or")
}

func TestASlowSearchIsJoinedAndLocksNothing(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio("--check-wait", "20ms", "--pddl-timeout", "1s")
	call := args{"goal": "Seat everyone", "domain": seating, "problem": party(30, 29)}
	reply := c.Call("create_plan", call)
	require.True(t, reply.Checking)
	c.Create("Meanwhile", "Lay the table")
	for reply.Checking {
		var err error
		reply, err = c.Try("create_plan", call)
		require.NoError(t, err)
	}
	assert.True(t, reply.HasCode("undecided"), reply.Text)
	assert.Contains(t, reply.Text, "out of time")
}

func TestRunSendsAWrongProblemBack(t *testing.T) {
	r := newRig(t, script{Plan: mt.InTurn(
		mt.Text("Here it is:\n"+strings.Replace(twoBlocks, "(arm-free)", "(hand-empty)", 1)+"\nIt has two blocks (a and b)."),
		mt.Text("```pddl\n"+notClear+"\n```"),
		mt.Text(twoBlocks),
	)})
	domain := r.Write("d.pddl", blocksworld)
	r.finishes("--planner", "pddl", "--domain", domain, "Put a on b")
	asked := r.requests(llm.Planning)
	require.Len(t, asked, 3)
	assert.Contains(t, asked[0].User(), "(:action unstack")
	assert.Contains(t, asked[1].Last(), `line 2: the domain declares no predicate "hand-empty"`)
	assert.Contains(t, asked[2].Last(), ":init lacks (clear b)")
	assert.Equal(t, []string{"(lift a)", "(stack a b)"}, r.executed())

	stubborn := newRig(t, script{Plan: says(notClear)})
	assert.Contains(t, stubborn.stops("--planner", "pddl", "--domain", domain, "Put a on b"), "corrected 3 times")
	assert.Contains(t, stubborn.stops("--planner", "pddl", "Put a on b"), "go together")
	assert.Equal(t, 4, stubborn.calls())
}
