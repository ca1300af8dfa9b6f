package formats

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each project has one plan, whose goal is the project's name.
const (
	// A change to a protected file was approved.
	approvedChange = "approved"
	// One waits for a person. Another protected file was uncommitted when the plan began.
	waitingChange = "waiting"
	// One was denied, outside any repository.
	deniedChange = "denied"
	// A protected file is as it was, and the plan has yet to ask to close.
	unchanged = "unchanged"
	// The project's file was trusted, and then deleted.
	keptRules = "kept"
	// The plan follows a protected file, which has one tick.
	linkedFile = "linked"
	// A step was reported from a second worktree, where the required check fails.
	twoWorktrees = "worktrees"
)

const (
	strictSpec, laxSpec = "It must not leak.\n", "It may drip.\n"
	ownersRules         = `[checks.dry]
run = ["test", "-f", "washer"]
required = true
protect = ["spec/**", "PLAN.md"]
`
)

func closing(planID string) args { return args{"plan_id": planID, "answer": "Mended"} }

func (p projects) start(name, rules string) projects {
	p = p.in(name)
	p.Write("washer", "rubber\n")
	p.Write("spec/tap", strictSpec)
	p.Write(".planstep.toml", rules)
	if name != deniedChange {
		p.commitAll()
	}
	p.Run("trust", "--yes")
	return p
}

func (p projects) fill() {
	for _, name := range []string{approvedChange, waitingChange, deniedChange, unchanged} {
		p := p.start(name, ownersRules)
		p.Write("spec/pipe", "It is copper.\n")
		c := p.Stdio()
		id := c.Create(name, "Tighten it")
		p.Write("nut", "tight\n")
		c.Complete(id, "1")
		if name == unchanged {
			continue
		}
		p.Write("spec/tap", laxSpec)
		c.Refused("approval_required", "aggregate", closing(id))
		switch name {
		case approvedChange:
			p.Run("approve", id, "--yes")
		case deniedChange:
			p.Run("deny", id, "--yes", "--reason", "Keep that test")
		}
	}

	kept := p.start(keptRules, ownersRules+"[policy]\napprove_plans = true\n")
	require.NoError(p.t, os.Remove(filepath.Join(kept.Dir, ".planstep.toml")))
	kept.Stdio().Create(keptRules, "Tighten it")

	linked := p.in(linkedFile)
	linked.Write("PLAN.md", "# "+linkedFile+"\n\n- [ ] Sand\n- [ ] Paint\n")
	c := p.start(linkedFile, ownersRules).Stdio()
	id := c.Call("create_plan", args{"file": "PLAN.md"}).PlanID
	linked.Write("board", "smooth\n")
	c.Complete(id, "1")
	c.Call("execute_step", args{"plan_id": id})

	main, side := p.start(twoWorktrees, ownersRules), p.in("side")
	main.git("worktree", "add", "-q", "-b", "side", side.Dir)
	c = main.Stdio()
	id = c.Create(twoWorktrees, "Tighten it")
	side.Write("nut", "tight\n")
	require.NoError(p.t, os.Remove(filepath.Join(side.Dir, "washer")))
	c.Call("execute_step", in(id, merge(report("1", "completed"), args{"dir": side.Dir})))
}

func TestPlansInProjectsAreReadWhole(t *testing.T) {
	forProjects(t, func(t *testing.T, p projects) {
		assertHolds(t, "plans", p.plans.values(t), exportAll(t, p.Machine).values(t))
		p.Run("migrate", "--upgrade")
		assertHolds(t, "plans", p.plans.values(t), exportAll(t, p.Machine).values(t))
	})
}

func TestProtectedFilesAndTheirApprovalsCarryOver(t *testing.T) {
	forProjects(t, func(t *testing.T, p projects) {
		for _, name := range []string{approvedChange, unchanged} {
			p, id := p.in(name), p.plans.id(t, name)
			c, before := p.Stdio(), string(readFile(t, filepath.Join(p.Dir, "spec/tap")))
			if name == unchanged {
				p.Write("spec/tap", laxSpec)
				c.Refused("approval_required", "aggregate", closing(id))
				p.Write("spec/tap", before)
			}
			assert.Equal(t, "completed", c.Call("aggregate", closing(id)).State, name)
		}

		waiting, id := p.in(waitingChange), p.plans.id(t, waitingChange)
		c := waiting.Stdio()
		refusal := c.Refused("approval_required", "aggregate", closing(id))
		assert.Contains(t, refusal, "spec/tap")
		assert.NotContains(t, refusal, "spec/pipe")
		shown := waiting.Run("approve", id, "--yes")
		assert.Contains(t, shown, "-It must not leak.")
		assert.Contains(t, shown, "+It may drip.")
		assert.Equal(t, "completed", c.Call("aggregate", closing(id)).State)

		denied, id := p.in(deniedChange), p.plans.id(t, deniedChange)
		c = denied.Stdio()
		assert.Contains(t, c.Refused("approval_required", "aggregate", closing(id)), "Keep that test")
		denied.Write("spec/tap", strictSpec)
		assert.Equal(t, "completed", c.Call("aggregate", closing(id)).State)
	})
}

func TestTrustedRulesCarryOver(t *testing.T) {
	forProjects(t, func(t *testing.T, p projects) {
		kept := p.in(keptRules)
		c := kept.Stdio()
		require.NoError(t, os.Remove(filepath.Join(kept.Dir, "washer")))
		for _, id := range []string{p.plans.id(t, keptRules), c.Create("A later plan", "Tighten it")} {
			c.Refused("approval_required", "execute_step", in(id, report("1", "completed")))
			kept.Run("approve", id, "--yes")
			c.Complete(id, "1")
			c.Refused("check_failed", "aggregate", closing(id))
		}

		c = p.in(unchanged).Stdio()
		c.Complete(c.Create("Name a trusted check", step("a", args{"checks": "dry"})), "a")

		c, id := p.in(twoWorktrees).Stdio(), p.plans.id(t, twoWorktrees)
		c.Refused("check_failed", "aggregate", closing(id))
		p.in("side").Write("washer", "rubber\n")
		assert.Equal(t, "completed", c.Call("aggregate", closing(id)).State)
	})
}

func TestALinkedFileGoesOnBeingMarked(t *testing.T) {
	forProjects(t, func(t *testing.T, p projects) {
		p, id := p.in(linkedFile), p.plans.id(t, linkedFile)
		c := p.Stdio()
		c.Complete(id, "2")
		assert.Contains(t, string(readFile(t, filepath.Join(p.Dir, "PLAN.md"))), "- [x] Sand\n- [x] Paint\n")
		assert.Equal(t, "completed", c.Call("aggregate", closing(id)).State, "marks are no change to a protected file")
	})
}
