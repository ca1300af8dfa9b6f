//go:build hosts && linux

package hosts_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	answer   = "Tea is served."
	lastWord = "The plan is finished."
)

// call is a tool call, with its arguments as JSON.
type call struct{ tool, arguments string }

// script makes a plan of three steps, tries to skip to the last, and then does them in order.
// Every call after the first takes the plan's id.
var script = []call{
	{"create_plan", `{"goal": "Make a pot of tea", "start": true, "steps": [
		{"id": "boil", "title": "Boil a litre of water", "done_when": "The kettle clicks off"},
		{"id": "steep", "title": "Steep the leaves for four minutes", "depends_on": ["boil"]},
		{"id": "pour", "title": "Pour two cups of tea", "depends_on": ["steep"]}]}`},
	{"execute_step", `{"plan_id": %q, "step_id": "pour", "status": "completed", "result": "poured too early"}`},
	{"execute_step", `{"plan_id": %q, "step_id": "boil", "status": "completed", "result": "water at 100 C", "evidence": "click"}`},
	{"execute_step", `{"plan_id": %q, "step_id": "steep", "status": "completed", "result": "steeped"}`},
	{"execute_step", `{"plan_id": %q, "step_id": "pour", "status": "completed", "result": "two cups"}`},
	{"aggregate", `{"plan_id": %q, "answer": "` + answer + `"}`},
}

// Hosts wrap and escape a tool's reply in their own ways.
var planIDPattern = regexp.MustCompile(`plan_id\\*":\s*\\*"([^"\\]+)`)

func planIDIn(reply string) string {
	if match := planIDPattern.FindStringSubmatch(reply); match != nil {
		return match[1]
	}
	return ""
}

// nextCall is the call that follows the replies seen so far, or nil at the end.
func nextCall(replies []string) *call {
	if len(replies) >= len(script) {
		return nil
	}
	next := script[len(replies)]
	if len(replies) > 0 {
		next.arguments = fmt.Sprintf(next.arguments, planIDIn(replies[0]))
	}
	return &next
}

// makeTea is the script as a model plays it.
func makeTea(shown turn) move {
	if next := nextCall(shown.replies); next != nil {
		return use(next.tool, next.arguments)
	}
	return say(lastWord)
}

// checkReplies checks that the caller of the script was told enough to act on, and returns the plan's id.
func checkReplies(t *testing.T, replies []string) string {
	t.Helper()
	require.Len(t, replies, len(script))
	planID := planIDIn(replies[0])
	require.NotEmpty(t, planID, replies[0])
	assert.Contains(t, replies[0], "The kettle clicks off", "the first step's brief")

	refusal := replies[1]
	t.Log("after the skip:", refusal)
	assert.Contains(t, refusal, "Error")
	assert.Contains(t, refusal, "prerequisite_unmet")
	assert.Contains(t, refusal, "steep", "the step that stands in the way")
	assert.Contains(t, refusal, "boil", "the step to do now")

	assert.Contains(t, replies[2], "Steep the leaves", "the step handed over")
	assert.Contains(t, replies[2], "water at 100 C", "its input")
	assert.Contains(t, replies[4], "ready_to_aggregate")
	return planID
}

// connect starts a server and opens a session with the official SDK's client.
func (u *user) connect(program string, args ...string) *mcp.ClientSession {
	u.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "host-tests", Version: "1"}, nil)
	session, err := client.Connect(u.t.Context(), &mcp.CommandTransport{Command: u.command(program, args...)}, nil)
	require.NoError(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return session
}

func (c call) send(t *testing.T, session *mcp.ClientSession) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
	require.NoError(t, err)
	require.Len(t, result.Content, 1)
	return result.Content[0].(*mcp.TextContent).Text
}

// runScript plays the script with no host in between, and then reads the plan back in a second process.
func (u *user) runScript(program string, args ...string) {
	u.t.Helper()
	session := u.connect(program, args...)
	var replies []string
	for next := nextCall(nil); next != nil; next = nextCall(replies) {
		replies = append(replies, next.send(u.t, session))
	}
	checkStored(u.t, u.connect(program, args...), checkReplies(u.t, replies))
}

// checkStored checks that the store holds the finished plan, and nothing of the refused report.
func checkStored(t *testing.T, session *mcp.ClientSession, planID string) {
	t.Helper()
	type result struct{ ID, Result string }
	var stored struct {
		State, Answer string
		Results       []result
	}
	for _, tool := range []string{"aggregate", "get_plan"} {
		reply := call{tool, fmt.Sprintf(`{"plan_id": %q}`, planID)}.send(t, session)
		require.NoError(t, json.Unmarshal([]byte(reply), &stored), reply)
	}
	assert.Equal(t, "completed", stored.State)
	assert.Equal(t, answer, stored.Answer)
	assert.Equal(t, []result{{"boil", "water at 100 C"}, {"steep", "steeped"}, {"pour", "two cups"}}, stored.Results)

	history := call{"get_plan", fmt.Sprintf(`{"plan_id": %q, "history": true}`, planID)}.send(t, session)
	assert.Equal(t, 3, strings.Count(history, `"kind":"completed"`), history)
	assert.NotContains(t, history, "poured too early")
}
