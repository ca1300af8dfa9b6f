package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func checked(s args, names ...string) args { return with(s, args{"checks": names}) }

func TestAFailingCheckKeepsTheStepOpenWhateverIsClaimed(t *testing.T) {
	m, c := serveWithChecks(t)
	p := newPlan(c, checked(step("a"), "unit"), step("b", "a"))
	claim := p.take().Step.Claim
	boast := p.report("a", "completed", args{"claim": claim, "evidence": "all tests pass"})
	complaints := []string{"first fault", "second fault"}
	for i, complaint := range complaints {
		m.Write("complaint", complaint)
		refusal := c.Refused("check_failed", "execute_step", boast)
		assert.Contains(t, refusal, "exit code 7")
		assert.Contains(t, refusal, "FAIL "+complaint)
		c.Refused("prerequisite_unmet", "execute_step", p.args(args{"step_id": "b"}))

		brief := p.take().Step
		assert.Equal(t, claim, brief.Claim)
		require.Len(t, brief.Failures, i+1)
		for j, failure := range brief.Failures {
			assert.Contains(t, failure.CheckRuns[0].Output, complaints[j])
		}
	}
	assert.Contains(t, c.Refused("check_failed", "execute_step", boast), "needs a replan")
	assert.Equal(t, "a:blocked b:pending", p.statuses())
	assert.Equal(t, "needs_replan", p.get().State)

	m.Write("mended", "yes")
	c.Refused("step_blocked", "execute_step", boast)
	p.update(args{"op": "reopen", "id": "a"})
	assert.True(t, p.complete("a").Verified)
	run := p.step("a").CheckRuns[0]
	assert.True(t, run.Passed)
	assert.Equal(t, "ok", run.Output)
}

func TestOnlyAFileWithContentInsideTheWorkspaceCounts(t *testing.T) {
	m, c := serve(t)
	outside := m.Write(filepath.Join(m.Dir, "..", "outside.txt"), "text")
	m.Write("empty.txt", "")
	m.Write("folder/real.txt", "text")
	require.NoError(t, os.Symlink(outside, filepath.Join(m.Dir, "link.txt")))
	require.NoError(t, os.Symlink(filepath.Dir(outside), filepath.Join(m.Dir, "up")))
	for _, path := range []string{"../outside.txt", "folder/../../outside.txt", outside} {
		check := checked(step("a"), "file:"+path)
		assert.Contains(t, c.Refused("unknown_check", "create_plan", args{"goal": "Write", "steps": check}), m.Dir+" counts")
		c.Refused("unknown_check", "update_plan", newPlan(c, step("a")).changes(with(check, args{"op": "edit"})))
	}
	for _, path := range []string{"missing.txt", "empty.txt", "folder", "link.txt", "up/outside.txt"} {
		p := newPlan(c, checked(step("a"), "file:"+path))
		c.Refused("check_failed", "execute_step", p.report("a", "completed"))
	}
	assert.True(t, newPlan(c, checked(step("a"), "file:folder/real.txt")).complete("a").Verified)
}

func TestAggregateTellsVerifiedFromClaimed(t *testing.T) {
	m, c := serveWithChecks(t)
	p := newPlan(c, checked(step("proved"), "unit", "file:mended"), with(step("said"), args{"done_when": "it works"}))
	m.Write("mended", "yes")
	p.complete("proved", "said")
	reply := c.Call("aggregate", p.args())
	assert.Equal(t, []bool{true, false}, []bool{reply.Results[0].Verified, reply.Results[1].Verified})
	assert.Empty(t, reply.Warnings)
}

func TestACheckThatAlreadyPassesEarnsAWarning(t *testing.T) {
	m, c := serveWithChecks(t)
	m.Write("mended", "yes")
	created := c.Call("create_plan", args{"goal": "Mend", "steps": checked(step("a"), "unit")})
	require.Len(t, created.Warnings, 1)
	assert.Contains(t, created.Warnings[0], `"unit" already passed`)
	p := testPlan{c, created.PlanID}
	p.complete("a")
	assert.Equal(t, created.Warnings, c.Call("aggregate", p.args()).Warnings)
}

func TestAModelCanOnlyNameAKnownCheck(t *testing.T) {
	m, c := serveWithChecks(t)
	assert.Equal(t, []string{"slow", "unit"}, c.Call("get_plan", args{}).Checks)
	for _, name := range []string{"units", "touch made", "unit; touch made"} {
		assert.Contains(t, c.Refused("unknown_check", "create_plan", args{"goal": "Mend", "steps": checked(step("a"), name)}), "slow, unit")
	}
	c.Refused("unknown_check", "update_plan", newPlan(c, step("a")).changes(args{"op": "edit", "id": "a", "checks": "lint"}))
	assert.NoFileExists(t, filepath.Join(m.Dir, "made"))

	m.Configure("[checks.gone]\nrun = ['no-such-program-here']\n")
	assert.Contains(t, m.Stdio().Refused("unknown_check", "create_plan", args{"goal": "Mend", "steps": checked(step("a"), "gone")}), "cannot start")
}

func TestAProjectsChecksCountOnlyAsTrusted(t *testing.T) {
	m, c := serve(t)
	m.Write(".planstep.toml", checkTables(t))
	create := args{"goal": "Mend", "steps": checked(step("a"), "unit")}
	assert.Contains(t, c.Refused("unknown_check", "create_plan", create), "planstep trust")
	m.Run("trust", "--yes")
	p := testPlan{c, c.Call("create_plan", create).PlanID}

	m.Write("mended", "yes")
	m.Write(".planstep.toml", checkTables(t)+"# changed\n")
	assert.Contains(t, c.Refused("check_failed", "execute_step", p.report("a", "completed")), "planstep trust")
	m.Write(".planstep.toml", checkTables(t))
	assert.True(t, p.complete("a").Verified)
}

func TestAReportFromAWorktreeIsCheckedThere(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	m, _ := serveWithChecks(t)
	tree, stranger := filepath.Join(m.Home, "side tree"), t.TempDir()
	for _, command := range [][]string{
		{"init", "-q"}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "--allow-empty", "-m", "Start"},
		{"worktree", "add", "-q", "-b", "side", tree}, {"init", "-q", stranger},
	} {
		git := exec.Command("git", command...)
		git.Dir, git.Env = m.Dir, m.Env
		output, err := git.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	p := newPlan(m.Stdio(), checked(step("a"), "unit", "file:mended"))
	m.Write(filepath.Join(tree, "mended"), "yes")
	m.Write(filepath.Join(stranger, "mended"), "yes")
	p.Refused("check_failed", "execute_step", p.report("a", "completed"))
	p.Refused("invalid_arguments", "execute_step", p.report("a", "completed", args{"dir": stranger}))
	assert.True(t, p.send("a", "completed", args{"dir": tree}).Verified)

	m.Dir = tree
	assert.Equal(t, p.id, m.Stdio().Call("get_plan", args{}).PlanID, "worktrees are one workspace")
}

func TestTheRefusalOfACommandLineGivesTheFormThatWorks(t *testing.T) {
	_, c := serveWithChecks(t)
	refusal := c.Refused("unknown_check", "create_plan", args{"goal": "Vet", "steps": checked(step("a"), "go vet ./...")})
	assert.Contains(t, refusal, `"done_when": "go vet ./... passes"`)
}

func TestResumingTellsTheOwnersRules(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Configure(checkTables(t) + "required = true\n")
	c := m.Stdio()
	newPlan(c, step("a"))
	assert.Contains(t, c.Call("get_plan", args{}).Text, `"rules":"Closing this plan runs these checks, which must pass: slow`)
}
