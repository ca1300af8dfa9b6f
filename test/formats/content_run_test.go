package formats

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

// onBranch is a project whose plan a host has run on a branch, until a budget stopped it after one step.
const onBranch = "branch"

func (p projects) runHost(planID string, flags ...string) mcptest.Outcome {
	folder, m := p.t.TempDir(), *p.Machine
	variable, err := standin.Install(folder, standin.Script{})
	require.NoError(p.t, err)
	m.Env = append(m.Env, "PATH="+folder+string(filepath.ListSeparator)+os.Getenv("PATH"), variable)
	return m.Try("", append([]string{"run", "--resume", planID, "--host", "claude-code"}, flags...)...)
}

func (p projects) fillRun() {
	p = p.start(onBranch, ownersRules)
	outcome := p.runHost(p.Stdio().Create(onBranch, "Sand", "Paint"), "--call-budget", "1")
	require.Contains(p.t, outcome.Stderr, "budget")
}

func TestAStoppedRunGoesOnFromItsBranch(t *testing.T) {
	forProjectsSince(t, 3, func(t *testing.T, p projects) {
		p, id := p.in(onBranch), p.plans.id(t, onBranch)
		assert.Contains(t, p.Run("diff", id, "1"), "1.txt")
		outcome := p.runHost(id)
		require.Zero(t, outcome.Code, outcome.Stderr)
		assert.Equal(t, "completed", p.Stdio().Call("get_plan", args{"plan_id": id}).State)
		assert.Regexp(t, `(?s)1\.txt.*2\.txt`, p.Run("diff", id))
	})
}
