package review_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

const ready = "Ready to merge: 2/2 done, and the required checks pass."

func TestAFinishedRunAndItsReviewAgree(t *testing.T) {
	p := newProject(t, script{"b": writes("b.txt", "one\ntwo\n")}, nil).steps("a", "b: a")
	said, summary := p.run(0, "--review", "claude-code"), p.review()
	assert.Equal(t, ready, summary.Headline)
	assert.True(t, strings.HasPrefix(p.Run("review"), ready+"\n"))
	for _, line := range []string{ready, "planstep review " + p.planID, summary.Usage.Text, p.command("To merge")} {
		assert.Contains(t, said, line)
	}
	step := summary.Steps[1]
	assert.Equal(t, p.sh("git rev-parse "+p.branch()), step.Commit)
	assert.Equal(t, []review.File{{Path: "b.txt", Added: 2}}, step.Files)
	assert.Contains(t, step.Checks, review.Check{Name: "unit", Outcome: review.Passed})
	assert.True(t, step.Review.Approved)
	assert.Equal(t, 1, step.Attempts)
	assert.InDelta(t, 0.25*float64(summary.Usage.Starts), *summary.Usage.CostUSD, 1e-9)
	assert.Len(t, summary.Files, 2)

	p.sh(p.command("To merge"))
	assert.FileExists(t, filepath.Join(p.Dir, "b.txt"))
	assert.Contains(t, p.review().Headline, "Merged into main")
	assert.NotContains(t, p.Run("review"), "To merge")
}

func TestAnUnfinishedRunSaysWhatWaits(t *testing.T) {
	asks := standin.Act{Tool: "execute_step",
		Args: `{"plan_id": "$PLAN", "step_id": "$STEP", "status": "needs_input", "result": "Green or black?"}`}
	p := newProject(t, script{"bad": writes("bad.txt", "needs a miracle"), "asks": {{asks}}}, nil).
		steps("a", "bad", "asks", "after: bad")
	said, summary := p.run(1, "--replan", "never", "--max-attempts", "1"), p.review()
	assert.Equal(t, "Not ready: 3 of 4 steps unfinished (1 blocked, 1 waiting for an answer).", summary.Headline)
	assert.Contains(t, said, summary.Headline)
	assert.Equal(t, []review.Check{{Name: "unit", Outcome: review.Passed}}, summary.Required, "on the tip it passes")
	assert.True(t, summary.Steps[1].Unlanded)
	assert.Contains(t, summary.Steps[1].Checks, review.Check{Name: "unit", Outcome: review.Failed})
	assert.NotContains(t, p.Run("review", "--markdown"), "OUTPUT OF THE CHECK")

	p.rescript(nil)
	require.Len(t, summary.Needs, 2)
	for _, need := range summary.Needs {
		p.sh(need.Command)
	}
	assert.True(t, p.review().Ready)
}

func TestACommitSinceTheChecksIsNotVouchedFor(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b")
	p.run(0)
	p.sh("git switch -q " + p.branch() + " && git commit -q --amend -m Reworded")
	assert.Equal(t, ready, p.review().Headline, "the files are the same")
	p.sh("echo mine > mine.txt && git add . && git commit -qm Mine")
	summary := p.review()
	assert.Equal(t, `Not ready: the branch has changed since the required check "unit" passed.`, summary.Headline)
	assert.Len(t, summary.Files, 3)

	p.sh(p.command("To go on"))
	assert.Equal(t, ready, p.review().Headline)
	p.sh(p.command("To merge"))
	assert.Equal(t, "main\nmine", p.sh("git branch --show-current && cat mine.txt"))
}

func TestAFindingThatCountsStandsInTheWayUntilItIsAccepted(t *testing.T) {
	p := newProject(t, nil, files{"tasks.md": "# Tea\n\n- [ ] Boil\n- [ ] Pour\n"})
	agent := p.Stdio()
	p.planID = agent.Call("create_plan", args{"file": "tasks.md"}).PlanID
	p.Write("boiled.txt", "hot\n")
	agent.Complete(p.planID, "1")
	agent.Call("update_plan", args{"plan_id": p.planID, "explanation": "Too hard.",
		"changes": []any{args{"op": "skip", "id": "2"}}})
	assert.Equal(t, "Not ready: the plan is not closed yet; 1 finding against it.", p.review().Headline)
	agent.Call("aggregate", args{"plan_id": p.planID, "answer": "Done."})
	summary := p.review()
	assert.Equal(t, "Not ready: 1 finding against it.", summary.Headline)
	p.sh(summary.Needs[0].Command + " --yes")
	assert.Equal(t, "Ready to merge, once committed: 1 done, 1 skipped, and the required checks pass.",
		p.review().Headline)

	p.sh("git add -A && git commit -qm Tea")
	assert.Contains(t, p.review().Headline, "Ready to merge: ")
	p.Write("boiled.txt", "cold\n")
	assert.Equal(t, `Not ready: files have changed since the required check "unit" passed.`, p.review().Headline)
}

func TestAFailedRequiredCheckLeads(t *testing.T) {
	p := newProject(t, nil, nil).steps("a")
	agent := p.Stdio()
	p.Write("a.txt", "needs a miracle")
	agent.Complete(p.planID, "a")
	agent.Refused("check_failed", "aggregate", args{"plan_id": p.planID, "answer": "Done."})
	assert.Contains(t, p.review().Headline, `; the required check "unit" failed`)
	agent.Call("aggregate", args{"plan_id": p.planID, "answer": "It is in " + p.Dir + "/a.txt.", "partial": true})
	assert.Equal(t, `Not ready: the required check "unit" failed.`, p.review().Headline)
	body := p.Run("review", "--markdown")
	assert.Contains(t, body, "It is in a.txt.")
	assert.Contains(t, body, "failed with exit code 1")
	assert.NotContains(t, body, filepath.Base(filepath.Dir(filepath.Dir(p.Dir))))
	assert.NotContains(t, body, "OUTPUT OF THE CHECK")
}

func TestAChecklistOutsideARepositoryHasUnknownUsage(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	agent := m.Stdio()
	list := func(status string) []any { return []any{args{"step": "Boil \x1b[2J\nit", "status": status}} }
	planID := agent.Call("update_plan", args{"plan": list("in_progress")}).PlanID
	assert.True(t, strings.HasPrefix(m.Run("review"), "Not ready: 1 of 1 step unfinished.\n"))
	agent.Call("update_plan", args{"plan_id": planID, "plan": list("completed")})
	shown := m.Run("review")
	assert.Regexp(t, `^Done, outside any repository: 1/1 done\. But no check has verified it\.\n`, shown)
	assert.NotContains(t, shown, "\x1b")
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(m.Run("review", "--json")), &members))
	assert.JSONEq(t, `{"starts": 0, "input_tokens": null, "output_tokens": null, "cost_usd": null}`,
		string(members["usage"]))
	assert.JSONEq(t, `[]`, string(members["findings"]))
	assert.JSONEq(t, `""`, string(members["branch"]))
}

func TestSecretsAndLargeFilesArePointedOut(t *testing.T) {
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEow\n"
	p := newProject(t, script{
		"a": writes("prod.env", "A=1\n", ".env.example", "A=\n", "deploy/notes", key, "gone/id_rsa", "x",
			"dump.sql", strings.Repeat("insert into t;\n", 80_000), "old", key+"more\n"),
		"b": {{{Exec: []string{"git", "rm", "-qr", "gone"}}, done}},
	}, files{"old": key}).steps("a", "b: a")
	p.run(0)
	summary, flags := p.review(), map[string]review.Flag{}
	for _, file := range summary.Flagged {
		flags[file.Path] = file.Flag
	}
	assert.Equal(t, map[string]review.Flag{
		"prod.env": "secret", "deploy/notes": "secret", "gone/id_rsa": "secret", "dump.sql": "large",
	}, flags)
	assert.Contains(t, summary.Headline, `But look first at "deploy/notes"`)
	assert.Contains(t, p.Run("review"), "keeps it in the branch's history")
	assert.Contains(t, p.Run("review", "--markdown"), "prod.env is named like a file of secrets")
	p.revert("a")
	assert.Len(t, p.review().Flagged, 4, "a push would still publish them")
}

func TestWithoutTheSnapshotsNothingIsVouchedFor(t *testing.T) {
	p := newProject(t, nil, nil).steps("a")
	agent := p.Stdio()
	p.Write("prod.env", "A=1\n")
	agent.Complete(p.planID, "a")
	agent.Call("aggregate", args{"plan_id": p.planID, "answer": "Done."})
	require.NoError(t, os.RemoveAll(p.sh("find "+p.Home+" -type d -name snapshots")))
	summary := p.review()
	assert.Equal(t, "Not ready: its files cannot be seen from here.", summary.Headline)
	assert.Equal(t, "prod.env", summary.Flagged[0].Path)
}

func TestTheWayOnKeepsReviewsOffAndBringsBackADeletedBranch(t *testing.T) {
	p := newProject(t, nil, nil).steps("a", "b: a")
	p.run(1, "--call-budget", "1")
	assert.Contains(t, p.Run("review"), "step revert")
	p.sh("git branch -D " + p.branch())
	assert.NotContains(t, p.Run("review"), "step revert")
	p.sh(p.command("To bring the branch back"))
	p.sh(p.command("To go on"))
	summary := p.review()
	assert.Equal(t, ready, summary.Headline)
	assert.Nil(t, summary.Steps[1].Review)
}

func TestTheWayOnKeepsTheReviewerAfterARevert(t *testing.T) {
	p := newProject(t, nil, nil).steps("a")
	p.run(0, "--review", "claude-code")
	p.revert("a")
	assert.Contains(t, p.command("To go on"), "--review claude-code")
}

func TestARefusalAtClosingWaitsUntilSomebodyAnswersIt(t *testing.T) {
	p := newProject(t, script{"review": {{standin.Verdict(false, "It is a stub.")}}}, nil)
	p.sh(`printf '[checks.eyes]\nreview = "claude-code"\nrequired = true\n' >> .planstep.toml; git commit -qam Eyes`)
	p.Run("trust", "--yes")
	p.steps("a").run(1, "--replan", "never")
	require.Len(t, p.review().Needs, 1)
	p.Run("deny", p.planID, "--reason", "It is.", "--yes")
	assert.Empty(t, p.review().Needs)

	p.run(1)
	require.Len(t, p.review().Needs, 1)
	p.Run("step", "add", p.planID, "b", "--title", "Mend it")
	p.Run("step", "done", p.planID, "b")
	assert.Empty(t, p.review().Needs, "closing must be tried again first")

	p.run(1)
	p.sh(p.review().Needs[0].Command + " --yes")
	summary := p.review()
	assert.Empty(t, summary.Needs)
	assert.Equal(t, "Not ready: the plan is not closed yet.", summary.Headline)
	p.run(0)
}

func TestAReviewersVerdictIsShown(t *testing.T) {
	verdict := func(args string) []standin.Act { return []standin.Act{{Tool: "give_verdict", Args: args}} }
	refuses, approves := verdict(`{"approved": false, "feedback": "It is a stub."}`), verdict(`{"approved": true}`)
	p := newProject(t, script{"review": {refuses, approves}}, nil)
	p.sh(`printf '[checks.eyes]\nreview = "claude-code"\nrequired = true\n' >> .planstep.toml; git commit -qam Eyes`)
	p.Run("trust", "--yes")
	agent := p.steps("a").Stdio()
	p.Write("a.txt", "stub\n")
	agent.Complete(p.planID, "a")
	agent.Refused("check_failed", "aggregate", args{"plan_id": p.planID, "answer": "Done."})
	assert.Regexp(t, `(?s)^Not ready: [^\n]*"eyes" failed.*The reviewer: It is a stub`, p.Run("review"))
	assert.NotContains(t, p.Run("review", "--markdown"), "It is a stub")
	p.Write("a.txt", "real\n")
	agent.Call("aggregate", args{"plan_id": p.planID, "answer": "Done."})
	assert.True(t, p.review().Ready, p.review().Headline)

	p.planID = agent.Create("Steep", args{"id": "s", "title": "Steep", "checks": []string{"eyes"}})
	p.Write("s.txt", "made\n")
	agent.Complete(p.planID, "s")
	assert.Equal(t, []string{"reviewer approved"}, p.review().Steps[0].Verdicts())
	assert.Equal(t, review.NotRun, p.review().Required[1].Outcome, "the whole has not been reviewed")
	p.Run("abandon", p.planID)
	assert.Equal(t, "Not ready: the plan was abandoned.", p.review().Headline)

	p.sh("git add -A && git commit -qm Real")
	list := func(status string) []any { return []any{args{"step": "Pour", "status": status}} }
	p.planID = agent.Call("update_plan", args{"plan": list("in_progress")}).PlanID
	p.Write("b.txt", "made\n")
	agent.Call("update_plan", args{"plan_id": p.planID, "plan": list("completed")})
	assert.True(t, p.review().Ready, "a checklist is not reviewed: %s", p.review().Headline)
}
