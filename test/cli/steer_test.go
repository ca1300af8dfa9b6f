package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

func specOf(t *testing.T, m *mcptest.Machine, planID, stepID string) (spec plan.Spec) {
	require.NoError(t, json.Unmarshal([]byte(m.Run("show", planID, stepID, "--json")), &spec))
	return spec
}

func TestAStepsFieldsAreSetAndClearedByFlags(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Ship", "Build it", "Ship it")
	help := m.Run("step", "edit", "--help")
	for _, field := range plan.Fields() {
		assert.Contains(t, help, "--"+strings.ReplaceAll(field.Name, "_", "-")+" ")
	}
	m.Run("step", "add", id, "test", "--before", "2", "--title", "[P] Test it", "--details", `{"not": json`,
		"--done-when", "Green", "--tools", "sh", "--checks", "file:a,b", "--checks", "file:c", "--approval",
		"--output-schema", `{"type": "object"}`)
	spec := specOf(t, m, id, "test")
	assert.JSONEq(t, `{"type":"object"}`, string(spec.OutputSchema))
	spec.OutputSchema = nil
	assert.Equal(t, plan.Spec{
		Title: "[P] Test it", Details: `{"not": json`, DoneWhen: "Green", Tools: []string{"sh"},
		Checks: []string{"file:a,b", "file:c"}, Approval: true,
	}, spec)
	assert.Contains(t, m.Run("history", id), "done_when is: Green")

	m.Run("step", "edit", id, "test", "--details=", "--done-when=", "--tools=", "--checks=", "--approval=false",
		"--output-schema=", "--depends-on=")
	assert.Equal(t, plan.Spec{Title: "[P] Test it"}, specOf(t, m, id, "test"))
	assert.ElementsMatch(t, []string{"1", "test"}, c.Call("get_plan", mcptest.Args{"plan_id": id}).Ready)

	before := m.Run("export", id)
	for command, cause := range map[string]string{
		"step edit ID 1":                     "give a flag",
		"step edit ID 1 --title=":            `"title" cannot be cleared`,
		"step edit ID 1 --depends-on 2":      "cycle",
		"step edit ID 1 --checks lint":       "unknown_check",
		"step edit ID 1 --output-schema {no": "not valid JSON",
		"step edit ID 9 --title x":           "unknown_step",
		"step add ID 1 --title x":            "duplicate_id",
		"step add ID new":                    "title",
		"step skip ID 1":                     "--rewire",
		"step done ID 2":                     "must be completed first",
		"step remove ID 1":                   "unknown command",
		"answer ID 1 Yes":                    "planstep note",
		"note ID 9 Hello":                    "unknown_step",
	} {
		outcome := m.Try("", strings.Fields(strings.Replace(command, "ID", id, 1))...)
		assert.Equal(t, mcptest.Outcome{Code: 1, Stderr: outcome.Stderr}, outcome, command)
		assert.Contains(t, outcome.Stderr, cause, command)
	}
	assert.Equal(t, before, m.Run("export", id))
}

func TestShowSaysWhatIsTrueOfAStep(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	free := func(id string, approval bool) mcptest.Args {
		return mcptest.Args{"id": id, "title": "Do " + id, "approval": approval, "depends_on": []string{}}
	}
	id := c.Create("Ship", free("taken", false), free("asks", false), free("yes", true), free("no", true), free("held", true))
	c.Call("execute_step", mcptest.Args{"plan_id": id, "step_id": "taken"})
	c.Call("execute_step", mcptest.Args{"plan_id": id, "step_id": "asks", "status": "needs_input", "result": "Why?\x1b[2J"})
	m.Run("approve", id, "yes", "--yes")
	m.Run("deny", id, "no", "--yes", "--reason", "Never")
	shown := m.Run("show", id)
	for _, part := range []string{"(needs an answer)", "(ready, approved)", "(denied)", "planstep answer " + id + " asks TEXT"} {
		assert.Contains(t, shown, part)
	}
	assert.NotContains(t, shown, "\x1b")
	assert.Regexp(t, `Time: waited \S+ for a person\n(?s:.*)Approval: given`, m.Run("show", id, "yes"))

	for _, format := range []string{"json", "markdown"} {
		other := mcptest.New(t)
		other.Run("import", other.Write("plan."+map[string]string{"json": "json", "markdown": "md"}[format],
			m.Run("export", id, "--format", format)))
		shown = other.Run("show", listedIDs(t, other)[0])
		assert.Contains(t, shown, "(started, claimed by no agent)", format)
		assert.Contains(t, shown, "Step asks asks: Why?", format)
	}

	m.Run("abandon", id)
	shown = m.Run("show", id)
	assert.Equal(t, 4, strings.Count(shown, "(left unfinished)"), shown)
	assert.NotContains(t, shown, "Waiting for you")
}

func TestPruneDeletesOnlyOldClosedPlansAndAsksFirst(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	open, closed := c.Create("Paint", "Buy paint"), c.Create("Dig", "Hire a digger")
	m.Run("abandon", closed)
	assert.Equal(t, "No closed plan is that old.\n", m.Run("prune", "--older-than", "30d"))
	for _, age := range []string{"", "30", "3m", "-1d", "1.5d", "999999999d"} {
		assert.Contains(t, m.Try("", "prune", "--yes", "--older-than="+age).Stderr, "--older-than needs", age)
	}
	declined := m.Try("n\n", "prune", "--older-than", "0d")
	assert.Equal(t, 1, declined.Code)
	assert.Contains(t, declined.Stdout, closed)
	assert.NotContains(t, declined.Stdout, open)
	assert.Equal(t, []string{open, closed}, listedIDs(t, m))
	assert.Contains(t, m.Run("prune", "--older-than", "0d", "--yes"), "Deleted 1 plan.")
	assert.Equal(t, []string{open}, listedIDs(t, m))
}
