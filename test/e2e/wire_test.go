package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"wire","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func toolCall(id any, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":%q,"arguments":%s},"id":"%v"}`, tool, arguments, id)
}

// exchange sends lines to bare planstep and closes its input. It returns what each id was answered.
func exchange(t *testing.T, m *mcptest.Machine, lines ...string) map[string]string {
	outcome := m.Try(handshake + strings.Join(lines, "\n"))
	require.Zero(t, outcome.Code, outcome.Stderr)
	answers := map[string]string{}
	for line := range strings.Lines(outcome.Stdout) {
		var response struct{ JSONRPC, ID string }
		require.NoError(t, json.Unmarshal([]byte(line), &response), "stdout had: %s", line)
		require.Equal(t, "2.0", response.JSONRPC, line)
		answers[response.ID] += line
	}
	return answers
}

func TestEveryCallReadBeforeTheEndOfInputIsAnswered(t *testing.T) {
	m, c := serve(t, "--max-steps", "300")
	p := newPlan(c, independent(300)...)
	var lines []string
	for i := range 300 {
		report, err := json.Marshal(p.report(fmt.Sprint(i), "completed", args{"take_next": false}))
		require.NoError(t, err)
		lines = append(lines, toolCall(i, "execute_step", string(report)))
	}
	assert.Len(t, exchange(t, m, lines...), 1+300)
	assertEveryResultIsStored(t, p, 300)
}

func TestBadMessagesAreRefusedAndTheServerGoesOn(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, step("a"))
	before, err := os.ReadFile(m.Store)
	require.NoError(t, err)
	answers := exchange(t, m,
		`{"jsonrpc":"2.0","id":"cut","method":"tools/call","params":{"name":`,
		"not JSON \xff\x00", "", "[]", "7",
		toolCall("huge", "create_plan", `{"goal":"`+strings.Repeat("x", 30<<20)+`"}`),
		toolCall("deep", "create_plan", `{"goal":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+`}`),
		toolCall("types", "create_plan", `{"goal":["a"],"steps":[7],"start":"perhaps"}`),
		toolCall("list", "create_plan", `[1]`),
		toolCall("tool", "make_plan", `{}`),
		toolCall("after", "get_plan", `{}`)+"\r",
	)
	for id, causes := range map[string][]string{
		"cut": {"not valid JSON"}, "": {"not valid JSON"}, "huge": {"Error too_large", "4 MiB"}, "deep": {"Error too_large", "nesting"},
		"types": {"at goal", "at steps[0]", "at start"}, "list": {"must be a JSON object"}, "tool": {"make_plan"}, "after": {p.id},
	} {
		for _, cause := range causes {
			assert.Contains(t, answers[id], cause, id)
		}
	}
	after, err := os.ReadFile(m.Store)
	require.NoError(t, err)
	assert.True(t, string(before) == string(after), "the store changed")
}

func TestWhatACheckPrintsStaysOffStandardOutput(t *testing.T) {
	m, c := serveWithChecks(t)
	p := newPlan(c, checked(step("a"), "unit"))
	m.Write("mended", "yes")
	answers := exchange(t, m, toolCall("report", "execute_step", `{"plan_id":"`+p.id+`","step_id":"a","status":"completed","result":"done"}`))
	assert.Len(t, answers, 2)
	assert.Contains(t, answers["report"], `"verified":true`)
}

func TestPathsMayHaveSpaces(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	program, err := os.ReadFile(mcptest.Binary(t))
	require.NoError(t, err)
	m.Dir, m.Store = filepath.Join(m.Home, "My Project"), filepath.Join(m.Home, "Application Support", "my plans.db")
	cmd := m.Command()
	cmd.Path = filepath.Join(m.Dir, "my "+filepath.Base(cmd.Path))
	require.NoError(t, os.Mkdir(m.Dir, 0o755))
	require.NoError(t, os.WriteFile(cmd.Path, program, 0o755))
	cmd.Stdin = strings.NewReader(handshake + toolCall(1, "create_plan", `{"goal":"Tea","steps":["Boil water"]}`))
	require.NoError(t, cmd.Run())
	assert.Equal(t, "Tea", m.Stdio().Call("get_plan", args{}).Goal)
}
