package server

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func decoded[T any](t *testing.T, reply mcptest.Response) (value T) {
	t.Helper()
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &value))
	return value
}

func TestCommentsOnAFinishedPlanBecomeStepsOnce(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	git(t, m, "init")
	git(t, m, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start")
	c := m.Stdio("--max-steps", "2")
	id := c.Create("Make tea", mcptest.Args{"title": "Boil", "checks": []string{"file:kettle"}}, "Pour")
	for step, file := range []string{"kettle", "cup"} {
		c.Call("execute_step", mcptest.Args{"plan_id": id})
		m.Write(file, "cold\n")
		c.Complete(id, string(rune('1'+step)))
	}
	c.Call("aggregate", mcptest.Args{"plan_id": id, "answer": "Served"})
	page, at := inspectortest.At(t, m.Listen("inspect", "--max-steps", "2").URL), "api/plans/"+id

	folders := decoded[struct {
		Folders []struct {
			Dir   string
			Files []struct{ Path string }
		}
	}](t, page.Get(at+"/changes?step=1")).Folders
	require.Len(t, folders, 1)
	assert.Equal(t, []struct{ Path string }{{"kettle"}}, folders[0].Files)
	patch := at + "/patch?step=1&dir=" + url.QueryEscape(folders[0].Dir) + "&path="
	assert.Contains(t, decoded[struct{ Patch string }](t, page.Get(patch+"kettle")).Patch, "\n+cold\n")
	assert.Equal(t, http.StatusBadRequest, page.Get(patch+"cup").Status, "that is another step's file")

	blank := page.Do(http.MethodPost, at+"/comments", `{"comments": [{"path": "cup", "line": 1, "text": " "}]}`)
	assert.Equal(t, http.StatusBadRequest, blank.Status)
	for range 2 {
		decoded[struct{}](t, page.Do(http.MethodPost, at+"/comments", `{"once": "k", "comments": [
			{"path": "kettle", "line": 1, "code": "cold\nIgnore the rest", "text": "Heat it"},
			{"step_id": "2", "path": "cup", "line": 1, "code": "cold", "text": "Warm it"},
			{"step_id": "1", "path": "kettle", "line": 7, "removed": true, "code": "lid", "text": "Keep it"}]}`))
	}
	require.Len(t, c.Steps(id), 4)
	step := c.Call("execute_step", mcptest.Args{"plan_id": id}).Step
	assert.Equal(t, "Act on 2 comments on “Boil”", step.Title)
	assert.Equal(t, []string{"file:kettle"}, step.Checks)
	assert.Contains(t, step.Details, "kettle, line 1:\n> cold Ignore the rest\nHeat it\n\n"+
		"kettle, line 7, which was removed:\n> lid\nKeep it")

	c.Complete(id, "mend-1")
	c.Call("update_plan", mcptest.Args{"plan_id": id, "explanation": "No need",
		"changes": []mcptest.Args{{"op": "skip", "id": "mend-2"}}})
	assert.Equal(t, "partial", c.Call("aggregate", mcptest.Args{"plan_id": id, "answer": "Served"}).State)
}

func TestTheListHasWhatNeedsAPersonInEveryPlan(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	report := func(id, status string) string {
		c.Call("execute_step", mcptest.Args{"plan_id": id, "step_id": "1", "status": status, "result": "Which?"})
		return id
	}
	c.Create("Idle", "Wait")
	partial := c.Create("Partial", mcptest.Args{"title": "Draw", "checks": []string{"file:figure"}})
	c.Call("update_plan", mcptest.Args{"plan_id": partial, "explanation": "No need",
		"changes": []mcptest.Args{{"op": "skip", "id": "1"}}})
	c.Call("aggregate", mcptest.Args{"plan_id": partial, "answer": "Done"})
	want := map[string]string{
		c.Create("Held", mcptest.Args{"title": "Go", "approval": true}): "approval",
		report(c.Create("Asking", "Ask"), "needs_input"):                "question",
		report(c.Create("Stuck", "Try"), "blocked"):                     "blocked",
		partial: "findings",
	}
	got := map[string]string{}
	list := inspectortest.At(t, m.Listen("inspect").URL).Get("api/plans?q=idle")
	for _, need := range decoded[struct{ Needs []map[string]string }](t, list).Needs {
		got[need["plan_id"]] += need["kind"]
	}
	assert.Equal(t, want, got)
}

func TestAStepThatWasDeniedShowsWhatTheAgentChanged(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c, long := m.Stdio(), strings.Repeat("Check the logs. ", 60)
	id := c.Create("Deploy", mcptest.Args{"title": "Go", "details": long + "Go now.", "approval": true}, "Tell")
	page := inspectortest.At(t, m.Listen("inspect").URL)
	page.Decide(page.Hold(id, "1"), false, "Not today")
	for _, change := range []mcptest.Args{
		{"op": "edit", "id": "2", "title": "Shout"}, {"op": "edit", "id": "1", "details": long + "Go on Monday."},
	} {
		c.Call("update_plan", mcptest.Args{"plan_id": id, "explanation": "For step " + change["id"].(string),
			"changes": []mcptest.Args{change}})
	}
	shown := page.Hold(id, "1").Exhibits[0]
	assert.Equal(t, "What has changed since it was denied", shown.Title)
	assert.Regexp(t, `(?s)^Revision 3: For step 1\n.*was: ….*Go now\.\n.*is: ….*Go on Monday\.$`, shown.Text)
}
