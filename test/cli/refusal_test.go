package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestRefusalsAreWordedForAPerson(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	closed := c.Create("Deploy", "Go live")
	c.Call("update_plan", mcptest.Args{
		"plan_id": closed, "explanation": "Not needed", "changes": []mcptest.Args{{"op": "abandon"}},
	})
	assert.Equal(t, "Error plan_closed: The plan is closed (abandoned). `planstep step reopen PLAN` opens it again.\n",
		m.Try("", "approve", closed, "--yes").Stderr)
	assert.Regexp(t, "^Error unknown_plan: .* `planstep list` shows the plans. For a plan on a team server, add --server",
		m.Try("", "approve", "nothing", "--yes").Stderr)
	assert.Regexp(t, `^Error store_unavailable: The store `, m.Try("", "list", "--store", m.Dir).Stderr)

	tagged := `{"next": {"tasks": [{"id": 1, "title": "a", "details": "` + strings.Repeat("a", 300<<10) + `"}]}}`
	assert.Regexp(t, `^Error: standard input: tag "next": too_large at step "1"`, m.Try(tagged, "import", "-").Stderr)
}
