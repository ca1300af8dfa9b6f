package hooks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachHostIsRemindedToldStoppedAndGuarded(t *testing.T) {
	t.Parallel()
	for _, h := range allHosts() {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			c := newChat(t, h, "")
			if h.name == "cursor" || h.name == "vscode" {
				c.entries = []string{"claude-code", h.name} // both run, and each rule acts once
			}
			assert.Empty(t, c.starts())
			planID := c.begins()
			assert.Empty(t, c.stops(), "nothing has changed")
			c.Run("note", planID, "Use the blue pot")

			other := c.another()
			assert.Equal(t, 1, strings.Count(other.starts(), "Boil water"))
			other.calls("get_plan", object{"plan_id": planID})
			assert.Empty(t, other.did(c.edit("other.txt")))
			assert.Empty(t, other.stops())

			assert.Equal(t, 1, strings.Count(c.did(object{"tool_name": "Read"}), "Use the blue pot"))
			assert.Empty(t, c.did(c.edit("kettle.txt")))
			assert.Equal(t, 1, strings.Count(c.stops(), `step_id "boil"`))
			assert.Empty(t, c.stops())
			assert.Equal(t, []string{"edit:kettle.txt ok"}, c.trajectory(planID))

			assert.Contains(t, c.tries(c.shell("cd x && planstep approve")), "execute_step")
			assert.Empty(t, c.tries(c.shell(`grep "planstep approve" notes`)))
			assert.Contains(t, c.tries(c.edit(c.Store)), "only a person may edit")
			assert.Empty(t, c.tries(c.edit("kettle.txt")))
		})
	}
}

func TestTheReminderHasNotesAndMessagesWithinItsLimit(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	long := strings.Repeat("茶\x1b\"", 250)
	planID := c.calls("create_plan", object{"goal": "Goal " + long, "steps": []object{
		{"id": "boil", "title": "Boil water", "details": "Details " + long},
	}}).PlanID
	for i := range 5 {
		c.Run("note", planID, fmt.Sprint("Message ", i, long))
		c.reports(planID, "boil", "in_progress", fmt.Sprint("Note ", i, long))
	}
	reminder := c.starts()
	assert.LessOrEqual(t, len(reminder), 2000)
	for _, part := range []string{planID, "Goal", "Boil water", "Details", "Note 4", "Message 4", `You hold step "boil"`} {
		assert.Contains(t, reminder, part)
	}
	assert.Empty(t, c.send("PreCompress", object{"trigger": "auto"}, ""))
	assert.Empty(t, c.did(c.shell("ls")))
	assert.Empty(t, c.send("PreCompact", nil, ""))
	assert.Equal(t, reminder, c.did(c.shell("ls")))
	assert.Empty(t, c.did(c.shell("ls")))
}

func TestASubagentDoesNotUseUpAMessage(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	c.Run("note", c.begins(), "Use the blue pot")
	read := object{"tool_name": "Read", "agent_id": "a1"}
	assert.Contains(t, c.did(read), "blue pot")
	assert.Empty(t, c.did(read))
	assert.Contains(t, c.send("UserPromptSubmit", nil, claude.context), "blue pot")
}

func TestRemindAsksOnlyForUnreportedChanges(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	planID := c.begins()
	c.did(c.shell("go test ./... > " + filepath.ToSlash(filepath.Join(c.Home, "log"))))
	assert.Empty(t, c.stops(), "no file of the project has changed")
	c.did(c.edit("a"))
	c.reports(planID, "boil", "in_progress", "Half way")
	assert.Empty(t, c.stops())
	c.did(c.shell("sed -i s/a/b/ a"))
	assert.Empty(t, c.send("Stop", object{"stop_hook_active": true}, ""))
	assert.Empty(t, c.send("Stop", object{"background_tasks": []object{{}}}, ""))
	reason := c.stops()
	assert.Contains(t, reason, "take_next false")
	assert.NotContains(t, reason, "pour")

	c.reports(planID, "boil", "needs_input", "Which kettle?")
	c.did(c.edit("a"))
	assert.Empty(t, c.stops(), "a person is awaited")
}

func TestFinishGoesOnUntilThreeBlocksBringNoProgress(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, `on_stop = "finish"`)
	planID := c.begins()
	assert.Empty(t, c.another().stops())
	for range 3 {
		assert.Contains(t, c.stops(), `You hold step "boil"`)
		c.send("UserPromptSubmit", nil, "") // as some hosts pass a block on
	}
	assert.Empty(t, c.stops())
	c.reports(planID, "boil", "completed", "Boiled")
	assert.Contains(t, c.stops(), `Step "pour" is ready`)
	c.reports(planID, "pour", "needs_approval", "It may spill")
	assert.Empty(t, c.stops())
	c.Run("approve", planID, "pour", "--yes")
	c.reports(planID, "pour", "completed", "Poured")
	assert.Contains(t, c.stops(), "aggregate")
	c.calls("aggregate", object{"plan_id": planID, "answer": "Tea"})
	assert.Empty(t, c.stops())
	assert.Empty(t, c.starts())
}

func TestOffNeverBlocks(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, `on_stop = "off"`)
	c.begins()
	c.did(c.edit("a"))
	assert.Empty(t, c.stops())
	assert.Contains(t, c.Try("", "list", "--on-stop", "never").Stderr, "must be remind, finish or off")
}

func TestAHostThatARunStartedIsLeftToItsStep(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, `on_stop = "finish"`)
	planID := c.client.Create("Make tea", object{"id": "boil", "title": "Boil"}, "Pour")
	c.client.Call("execute_step", object{"plan_id": planID, "agent": "run-1"})
	c.Env = append(c.Env, "PLANSTEP_RUN_AGENT=run-1")
	assert.Empty(t, c.starts())
	c.did(c.edit("a"))
	assert.Empty(t, c.stops())
	assert.Equal(t, []string{"edit:a ok"}, c.trajectory(planID))
}

func TestActivityIsRecordedWithoutSecretsAndRenewsTheLease(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, `lease = "1ms"`)
	planID := c.begins()
	assert.Contains(t, c.Run("status"), `Step "boil" is ready`)
	c.Env = append(c.Env, "PLANSTEP_LEASE="+time.Hour.String())
	use := c.shell("cd x && KEY=hunter2 /bin/curl -H hunter2 | jq .")
	use["tool_response"] = object{"stdout": "hunter2 ended with exit code 3"}
	c.did(use)
	use = c.shell("go test")
	use["error"] = "Exit code 2\nhunter2"
	c.send("PostToolUseFailure", use, "")
	c.did(c.shell(`echo "a; hunter2`))
	assert.Equal(t, []string{"shell:curl,jq ok", "shell:go exit 2", "shell:? ok"}, c.trajectory(planID))
	assert.Contains(t, c.Run("status"), `Step "boil" is being worked on`)
	assert.Equal(t, planID+" 0/2 in progress: Boil water\n", c.Run("status", "--line"))

	for _, name := range "abcdefghijklmnopqrstuvwxyz" {
		c.Write(string(name), "")
	}
	for round := range 4 {
		c.did(c.shell(fmt.Sprintf("touch %d", round) + strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), " ")))
	}
	assert.Len(t, c.trajectory(planID), 50)

	c.client.Call("execute_step", object{"plan_id": planID, "step_id": "boil", "agent": "other", "take_over": true})
	c.did(c.shell("make"))
	assert.NotContains(t, c.trajectory(planID), "shell:make ok", "the step has changed hands")
}

func TestStrangeInputAndABrokenStoreLetTheHostGoOn(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "on_stop = \"finish\"\n[policy]\napprove_commands = [\"git push\"]")
	c.begins()
	for _, input := range []string{"", "{", "[]", "null", "\xff\xfe", `{"hook_event_name": 3}`, `{"hook_event_name": "Stop"}`,
		`{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": {}}}`} {
		outcome := c.Try(input, "hook", "copilot", "--from-a-later-version")
		assert.Zero(t, outcome.Code, input)
		assert.Empty(t, outcome.Stdout, input)
	}
	odd := "\uFEFF" + `{"hook_event_name": "PreToolUse", "session_id": 7, "cwd": [], "tool_name": "shell",
		"tool_input": "{\"command\": [\"bash\", \"-lc\", \"planstep trust\"]}"}`
	assert.Contains(t, c.Try(odd, "hook", "codex").Stdout, `"permissionDecision":"deny"`)

	require.NoError(t, os.WriteFile(c.Store, []byte(strings.Repeat("damage", 9000)), 0o600))
	assert.Empty(t, c.starts()+c.tries(c.edit("a"))+c.did(c.edit("a"))+c.stops())
	assert.Contains(t, c.tries(c.shell("git push")), "store cannot be read")
	c.Configure("not TOML\n[policy]\napprove_commands = [\n\"git push\"]")
	assert.Contains(t, c.tries(c.shell("git push")), "needs a person")
	assert.Empty(t, c.starts()+c.tries(c.shell("ls"))+c.did(c.edit("a"))+c.stops())
	assert.Contains(t, c.tries(c.shell("planstep approve")), "for a person")
	assert.Contains(t, c.tries(c.edit(filepath.Join(c.Home, "config.toml"))), "only a person")
	assert.Contains(t, c.tries(c.edit(c.Store)), "only a person")
}

func TestAWordThatMayBeASecretIsNotRecorded(t *testing.T) {
	t.Parallel()
	c := newChat(t, claude, "")
	planID := c.begins()
	c.did(c.shell("uv run --token secret pytest"))
	c.Write(".env", "")
	c.did(c.shell(`sed -i .bak "s/KEY=.*/KEY=secret/" .env`))
	c.did(c.shell(`sed -i -l 80 s/a/secret/ .e*; rm gone`))
	c.did(object{"tool_name": "send_to_terminal", "tool_input": object{"command": "secret"}})
	assert.Equal(t, []string{
		"shell:uv ok", "shell:sed ok", "edit:.env ok", "shell:sed,rm ok", "edit:.e* ok", "edit:gone ok",
	}, c.trajectory(planID))
}
