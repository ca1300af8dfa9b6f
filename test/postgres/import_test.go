//go:build postgres

package postgres

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestADatabaseOfTheFirstFormatImportsSubtasksAsPlainSteps(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"plan.md": "# Build\n\n- [ ] Dig\n- [ ] Raise the walls\n  - [ ] North\n  - [ ] South\n",
		"tasks.json": `{"tasks": [{"id": 1, "title": "Dig", "status": "pending"},
			{"id": 2, "title": "Raise the walls", "status": "pending", "dependencies": [1], "subtasks": [
				{"id": 1, "title": "North", "status": "pending"},
				{"id": 2, "title": "South", "status": "pending", "dependencies": [1]}]}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			o := teamtest.NewOperator(t, cluster.FirstFormatDatabase(t))
			outcome := o.Try("", "import", o.Write(name, content))
			require.Contains(t, outcome.Stdout, "Imported", outcome.Stderr)
			assert.Contains(t, outcome.Stdout+outcome.Stderr, "migrate --upgrade")

			agent := connect(t, "", mcptest.Host{}, o.HTTP())
			id := regexp.MustCompile(`Imported (\w+)`).FindStringSubmatch(outcome.Stdout)[1]
			for _, title := range []string{"Dig", "North", "South", "Raise the walls"} {
				reply := agent.Call("execute_step", args{"plan_id": id})
				require.Equal(t, title, reply.Step.Title)
				assert.Empty(t, reply.Ready, "nothing is free to run beside it")
				assert.NotContains(t, reply.Text, `"parent"`)
				agent.Complete(id, reply.Step.ID)
			}
			assert.Equal(t, "completed", agent.Call("aggregate", args{"plan_id": id, "answer": "Built"}).State)
		})
	}
}
