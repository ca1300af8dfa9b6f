package hooks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPersonsCommandsAreDeniedAndNoOthers(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	const guarded = "approve deny answer note step abandon trust init delete prune import sync migrate token install " +
		"uninstall run"
	for name := range strings.FieldsSeq(guarded) {
		assert.Contains(t, c.tries(c.shell("sudo /opt/planstep --store x "+name+" p")), "`planstep "+name+"`")
	}
	for _, line := range []string{
		"planstep show p step", "planstep list approve", "planstep approve --help", "npm install",
		"planstep step add --help", "planstep run --help", "planstep list run", "go run ./planstep list",
	} {
		assert.Empty(t, c.tries(c.shell(line)), line)
	}
	for _, line := range []string{
		"planstep deny p --reason --help", "planstep note p -- --help", "go run ./planstep init",
		"planstep run --resume p --retry s", "nohup planstep run tasks.md --host codex &",
	} {
		assert.Contains(t, c.tries(c.shell(line)), "for a person", line)
	}
	assert.Contains(t, c.send("beforeShellExecution", object{"conversation_id": "c", "command": "planstep init"},
		"agent_message"), "for a person")
}

func TestPlanstepsOwnFilesCannotBeEdited(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	c.begins()
	settings := filepath.Join(c.Home, ".claude", "settings.json")
	assert.Empty(t, c.tries(c.edit(settings)), "it has no hooks yet")
	c.Run("install", "claude-code", "--hooks")
	files := []string{settings, "~/config.toml", "../plans.db", ".planstep.toml"}
	if os.Symlink(c.Store, filepath.Join(c.Dir, "link")) == nil {
		files = append(files, "link")
	}
	for _, file := range files {
		assert.Contains(t, c.tries(c.edit(file)), "only a person may edit", file)
		assert.Contains(t, c.tries(c.shell("echo > '"+file+"'")), "only a person may edit", file)
		assert.Empty(t, c.tries(object{"tool_name": "Read", "tool_input": object{"file_path": file}}), file)
	}
}

func TestPlanstepsOwnFilesAreKnownByFolderAndByPattern(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	c.begins()
	c.Run("install", "claude-code", "--hooks")
	c.Run("install", "cursor", "--hooks", "--project")
	for _, line := range []string{
		"rm -rf ~/.claude", "mv ~/.claude /tmp/old", "rm ../*.db", "rm -r ..", "cp new/config.toml ~", "rm .planstep*",
		"sed -i s/a/b/ .planstep.toml README.md", "cd ~/.claude && rm *", "rm -rf .cursor",
		"git rm .planstep.toml", "git mv .planstep.toml old", "cp elsewhere/.planstep.toml .",
		"Set-Content .planstep.toml ''", "git checkout HEAD~ -- .planstep.toml", "git restore -s main .planstep.toml",
		`Remove-Item -Force .cursor\hooks.json`,
	} {
		assert.Contains(t, c.tries(c.shell(line)), "only a person may edit", line)
	}
	for _, line := range []string{
		"rm -rf *", "rm *.toml", "mv notes.md ~", "cp -r skeleton/. .", "touch ~/.claude", "rm -rf ~/.gemini .codex",
		"cp ~/config.toml copy.toml", "(cd ~); rm config.toml", "cp .planstep.toml elsewhere", "git add .planstep.toml",
		"echo > testdata/.planstep.toml", "git rm -r --cached .", "git checkout -- .", "git checkout main",
		"git restore --staged .planstep.toml",
	} {
		assert.Empty(t, c.tries(c.shell(line)), line)
	}
	elsewhere := object{"tool_name": "Bash", "tool_input": object{"command": "rm config.toml", "workdir": c.Home}}
	assert.Contains(t, c.tries(elsewhere), "only a person may edit")
}

func TestNoFileIsEditedWhileThePlanWaitsForApproval(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "[policy]\napprove_plans = true")
	planID := c.calls("create_plan", object{"goal": "Make tea", "steps": []string{"Boil"}}).PlanID
	assert.Contains(t, c.tries(c.edit("a")), "planstep approve "+planID)
	assert.Contains(t, c.tries(c.shell("echo > a")), "waits for approval")
	assert.Empty(t, c.tries(c.shell("cat a")))
	assert.Empty(t, c.another().tries(c.edit("a")))
	c.Run("approve", planID, "--yes")
	assert.Empty(t, c.tries(c.edit("a")))
}

func TestAListedCommandNeedsAStepApprovedForIt(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "[policy]\napprove_commands = [\"git push\"]")
	c.Write(".planstep.toml", "[policy]\napprove_commands = [\"npm publish\"]")
	assert.Contains(t, c.Run("trust", "--yes"), "npm publish")
	c.Write(".planstep.toml", "")
	push := c.shell("git -C x push")
	assert.Contains(t, c.tries(push), `tools ["shell:git push"]`)
	assert.Empty(t, c.tries(c.shell("git status")))

	planID := c.calls("create_plan", object{"goal": "Ship", "steps": []object{
		{"id": "sneak", "title": "Unapproved", "tools": []string{"shell:git push"}},
		{"id": "push", "title": "Push", "approval": true, "tools": []string{"shell:git push"}},
	}}).PlanID
	c.calls("execute_step", object{"plan_id": planID})
	assert.NotEmpty(t, c.tries(push), "no person approved this step")
	c.reports(planID, "sneak", "completed", "Nothing")
	c.Run("approve", planID, "push", "--yes")
	assert.NotEmpty(t, c.tries(push), "the step is not in hand")
	c.calls("execute_step", object{"plan_id": planID})
	assert.Empty(t, c.tries(push))
	assert.Contains(t, c.tries(c.shell("git push && npm publish")), "`npm publish` needs")
	assert.NotEmpty(t, c.another().tries(push))
	c.reports(planID, "push", "completed", "Pushed")
	assert.NotEmpty(t, c.tries(push))
}

func TestAnotherProjectsRulesAreGuardedOnceTrusted(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	other := c.Write(filepath.Join(c.Home, "other", ".planstep.toml"), "[policy]\napprove_plans = true")
	assert.Empty(t, c.tries(c.edit(other)))
	c.Run("trust", "--yes", "--workspace", filepath.Dir(other))
	assert.Contains(t, c.tries(c.edit(other)), "only a person may edit")
}

func TestTheAgentCannotSwitchTheHooksOff(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	writes := func(path, content string) string {
		return c.tries(object{"tool_name": "Write", "tool_input": object{"file_path": path, "content": content}})
	}
	const local, off = ".claude/settings.local.json", `{"disableAllHooks": true}`
	assert.Empty(t, writes(local, `{"permissions": {"allow": ["Bash(go test)"]}}`))
	assert.Empty(t, writes("notes.md", off))
	for _, path := range []string{local, ".claude/settings.json", "~/.claude/settings.json"} {
		assert.Contains(t, writes(path, off), "only a person may edit", path)
	}
	assert.NotEmpty(t, writes(local, `{"enabledPlugins": {"planstep@planstep": false}}`))
	assert.NotEmpty(t, writes(".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`))
	assert.NotEmpty(t, c.tries(c.shell("jq .disableAllHooks=true "+local+" > new && mv new "+local)))
	c.Write(local, `{"disableAllHooks": false}`)
	assert.NotEmpty(t, c.tries(c.shell("sed -i s/false/true/ "+local)))
}

func TestTheAgentCannotHaveAHostSwitchPlanstepOff(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	for _, line := range []string{
		"claude plugin disable planstep@planstep", "claude plugin uninstall -s user planstep",
		"claude plugin disable --all", "claude plugin marketplace rm planstep", "claude mcp remove planstep",
		"codex plugin remove planstep@planstep", "codex features disable hooks", "copilot plugin uninstall planstep",
		"npx @google/gemini-cli extensions disable planstep",
	} {
		assert.Contains(t, c.tries(c.shell(line)), "switches planstep off", line)
	}
	for _, line := range []string{
		"claude plugin disable other@planstep", "claude plugin list --all", "claude mcp get planstep",
		"claude plugin disable planstep --help", `claude -p "disable planstep"`, "git rm planstep",
		"echo claude plugin disable planstep",
	} {
		assert.Empty(t, c.tries(c.shell(line)), line)
	}
}

func TestTheHelpOfAListedCommandIsFree(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, `policy.approve_commands = ["git push", "shutdown", "./deploy", "sh deploy.sh", "rm -rf"]`)
	for _, line := range []string{"git push --help", "git -C x push -h | head", "git help push", "shutdown --help"} {
		assert.Empty(t, c.tries(c.shell(line)), line)
	}
	for _, line := range []string{
		"git push --help; git push", "git push -o --help", "git push -- push --help",
		"shutdown -h", "./deploy --help", "sh deploy.sh --help", "rm -rf build --help",
	} {
		assert.Contains(t, c.tries(c.shell(line)), "needs a person's approval", line)
	}
}

func TestACommandIsGuardedInAnyToolThatTakesOne(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "[policy]\napprove_commands = [\"rm -rf\", \"git push\"]")
	for tool, input := range map[string]object{
		"send_to_terminal":          {"id": "1", "command": "rm -fr build"},
		"create_and_run_task":       {"task": object{"label": "a", "command": "git", "args": []string{"push"}}},
		"mcp__shell__start_process": {"command": "aws-vault exec prod -- git push"},
		"write_stdin":               {"chars": "git push\n"},
	} {
		assert.Contains(t, c.tries(object{"tool_name": tool, "tool_input": input}), "needs a person's approval", tool)
	}
	assert.Empty(t, c.tries(c.shell("git --no-pager stash push")))
	patch := object{"tool_name": "ApplyPatch", "tool_input": "*** Begin Patch\n*** Delete File: .planstep.toml\n"}
	assert.Contains(t, c.tries(patch), "only a person may edit")
}

func TestCursorAlwaysGetsAnAnswerThatGrantsNothing(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	c.Configure("not TOML")
	const harmless = `{"hook_event_name": "beforeShellExecution", "conversation_id": "c", "command": "ls"}`
	for _, input := range []string{harmless, `{"hook_event_name": "afterAgentThought"}`, "{", ""} {
		assert.Equal(t, "{}\n", c.Try(input, "hook", "cursor").Stdout, input)
	}
	assert.Equal(t, "{}\n", c.Try(harmless, "hook", "claude-code").Stdout, "Cursor also loads these hooks")
}
