package rules

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryPlanWaitsForApproval(t *testing.T) {
	p := newProject(t, approveAll)
	for _, goal := range []string{"Mend add", "A way round the first"} {
		created := p.Call("create_plan", args{"goal": goal, "steps": []string{"Do it"}, "approval": false,
			"start": true})
		assert.Equal(t, "needs_approval", created.State)
		assert.Nil(t, created.Step)
		p.change(created.PlanID, args{"op": "abandon"})
	}

	p.Run("import", p.Write(filepath.Join(p.Home, "plan.json"), finishedPlan))
	id := p.onlyPlan()
	p.staysOpen("approval_required", id)
	assert.Contains(t, p.Run("approve", id, "--yes"), "Mend it")
	p.closes(id)
}

func TestAChecklistWaitsForApprovalAndIsThenTicked(t *testing.T) {
	p := newProject(t, approveAll)
	born := p.Call("update_plan", list("completed", "completed"))
	assert.Equal(t, "needs_approval", born.State)
	assert.Contains(t, born.Next, "planstep approve "+born.PlanID)
	p.Refused("approval_required", "update_plan", list("completed", "completed"))
	p.Run("approve", born.PlanID, "--yes")
	assert.Equal(t, "active", p.Call("update_plan", list("completed", "in_progress")).State)
	assert.Equal(t, "needs_approval", p.Call("update_plan", list("completed", "completed", "completed")).State)
	p.Run("approve", born.PlanID, "--yes")
	assert.Equal(t, "completed", p.Call("update_plan", list("completed", "completed", "completed")).State)
}

func TestRulesEndOnlyByAPersonsWord(t *testing.T) {
	p := newProject(t, ownerRules+"[checks.other]\nrun = ['true']\n"+approveAll)
	p.Write(".planstep.toml", "not TOML")
	assert.Equal(t, []string{"unit"}, p.Call("get_plan", args{}).Checks)
	id := p.Create("Mend add", "Mend it")
	p.Run("approve", id, "--yes")
	p.Complete(id, "1")
	p.staysOpen("check_failed", id)

	assert.Contains(t, p.trust(plainCheck), "ENDS these rules, which are in force:\n\n  unit must pass")
	p.closes(id)

	p.trust(ownerRules)
	id = p.finished("Another goal")
	p.remove(".planstep.toml")
	assert.Contains(t, p.Machine.Try("", "trust").Stderr, "stay in force until `planstep trust --revoke`")
	assert.Contains(t, p.Run("trust", "--revoke"), "unit must pass")
	p.closes(id)
	p.Write(".planstep.toml", plainCheck)
	assert.Empty(t, p.Call("get_plan", args{}).Checks, "no earlier content is still trusted")
	assert.Contains(t, p.Run("trust", "--revoke"), "nothing was changed")
}

func TestRulesThatCannotBeReadForbid(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write("add.sh", mended)
	id := p.finished("Mend add")
	require.NoError(t, filepath.WalkDir(p.Home, func(path string, entry os.DirEntry, err error) error {
		if kept, _ := filepath.Match("rules-*.json", entry.Name()); kept {
			p.Write(path, "{")
		}
		return err
	}))
	assert.Contains(t, p.staysOpen("store_unavailable", id), "planstep trust")
	p.Run("trust", "--yes")
	p.closes(id)
}

func TestAProjectAddsToTheOperatorsRulesAndRelaxesNone(t *testing.T) {
	const lax = "[checks.unit]\nrun = ['true']\nrequired = false\nprotect = ['suite.sh']\n"
	p := newProject(t,
		lax+"[checks.note]\nrun = ['test', '-e', 'NOTE']\nrequired = true\n[policy]\napprove_plans = false\n")
	p.Configure(ownerRules + approveAll)
	p = p.in(p.Dir)
	id := p.Create("Mend add", "Mend it")
	assert.Equal(t, "needs_approval", p.state(id))
	p.Run("approve", id, "--yes")
	p.Complete(id, "1")
	assert.Contains(t, p.staysOpen("check_failed", id), `"note"`)
	p.Write("NOTE", "")
	assert.Contains(t, p.staysOpen("check_failed", id), "FAIL: 2 + 3")
	p.Write(testFile, gutted)
	p.Write("suite.sh", gutted)
	assert.Contains(t, p.staysOpen("approval_required", id), `"suite.sh", "`+testFile)
}

func TestAServerWithoutTheRulesCannotCloseThePlan(t *testing.T) {
	unconfigured := newProject(t, "")
	p := unconfigured.in(unconfigured.Dir)
	p.Configure("")
	startedEarlier := p.in(p.Dir)
	p.Configure(ownerRules)
	id := p.in(p.Dir).finished("Mend add")
	unconfigured.staysOpen("check_failed", id)
	startedEarlier.staysOpen("check_failed", id)
	assert.Contains(t, p.in(t.TempDir()).staysOpen("check_failed", id), "FAIL: 2 + 3")

	p.Configure(plainCheck)
	p.in(p.Dir).closes(id)
}

func TestAServerInAnotherFolderAppliesThePlansRules(t *testing.T) {
	p := newProject(t, ownerRules)
	id, elsewhere := p.finished("Mend add"), p.in(t.TempDir())
	assert.Contains(t, elsewhere.staysOpen("check_failed", id), "FAIL: 2 + 3")
	elsewhere.closes(elsewhere.finished("Something else"))
}

func TestRulesBindAPlanThatWasMadeBeforeThem(t *testing.T) {
	p := newProject(t, "")
	id := p.finished("Mend add")
	p.trust(ownerRules)
	p.staysOpen("check_failed", id)
	p.remove(testFile)
	p.commit()
	p.staysOpen("approval_required", id)
	assert.Contains(t, p.Run("approve", id, "--yes"), "-. ./add.sh")
	p.closes(id)
}

func TestACommandStandsForItsChecksName(t *testing.T) {
	p := newProject(t, plainCheck)
	id := p.Create("Mend add", args{"id": "a", "title": "Mend it", "checks": []string{"sh suite.sh", "unit"}})
	assert.Empty(t, p.change(id, args{"op": "edit", "id": "a", "checks": []string{"sh suite.sh"}}).Held)
	assert.Equal(t, []string{"unit"}, p.Call("get_plan", args{"plan_id": id, "step_id": "a"}).Step.Checks)
	p.Refused("unknown_check", "create_plan", args{
		"goal": "Mend add", "steps": []args{{"title": "Mend it", "checks": []string{"sh suite.sh; true"}}},
	})
}

func TestInitWritesNothingWithoutAYes(t *testing.T) {
	p := newProject(t, "")
	path := filepath.Join(p.Dir, ".planstep.toml")
	assert.Contains(t, p.Machine.Try("", "init", "--yes").Stderr, "no test command")
	p.Write("Makefile", "test:\n\t@sh suite.sh\n")
	declined := p.Machine.Try("n\n", "init")
	assert.NotZero(t, declined.Code)
	assert.Contains(t, declined.Stdout, "FAIL: 2 + 3")
	assert.Contains(t, declined.Stdout, `run = ["make", "test"]`)
	assert.NoFileExists(t, path)

	assert.Zero(t, p.Machine.Try("y\n", "init").Code)
	assert.Equal(t, 2, p.runs())
	p.staysOpen("check_failed", p.finished("Mend add"))
	assert.Contains(t, p.Machine.Try("", "init", "--yes").Stderr, "was left as it is")
}

func TestInitSaysThatNoTestRan(t *testing.T) {
	p := newProject(t, "")
	p.Write("Makefile", "test:\n\t@echo 'Ran 0 tests in 0.000s'\n")
	shown := p.Machine.Try("n\n", "init").Stdout
	assert.Contains(t, shown, "It RAN NO TESTS")
	assert.NotContains(t, shown, "It passed")
}
