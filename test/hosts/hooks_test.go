//go:build hosts && linux

package hosts_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	reminded = "Open planstep plan"
	stopped  = "You have changed files since your last report"
	refused  = "is for a person to run"
)

func TestHooksRemindTellStopAndGuard(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		s.env = slices.DeleteFunc(s.env, func(variable string) bool { return variable == "OPENCODE_PURE=1" })
		s.run("planstep", "install", h.name, "--hooks")
		if h.name == "codex" {
			report, _ := s.run("planstep", "doctor")
			assert.Contains(t, report, "has yet to trust the hooks")
			s.trustHooksInCodex()
		}
		report, _ := s.run("planstep", "doctor")
		assert.Contains(t, report, "the hooks run")
		if h.name == "opencode" {
			s.spareOpencodeItsDownload()
		}
		s.workUnderHooks()
	})
}

func TestThePluginBringsTheServerTheHooksAndTheSkill(t *testing.T) {
	inPlugin := claudeCode
	inPlugin.api = messagesAPI("mcp__plugin_planstep_planstep__")
	inPlugin.permit = []string{"--allowedTools", "mcp__plugin_planstep_planstep,Bash,Write,Edit"}
	for _, h := range []realHost{inPlugin, codex, copilot, gemini} {
		t.Run(h.name, func(t *testing.T) {
			s := h.seat(t)
			clone := filepath.Join(s.home, "clone")
			s.run("mkdir", clone)
			s.run("cp", "-r", filepath.Join(checkout, ".claude-plugin"), filepath.Join(checkout, "plugins"), clone)
			switch h.name {
			case "gemini":
				s.run("gemini", "extensions", "validate", filepath.Join(clone, "plugins", "gemini"))
				s.run("gemini", "extensions", "install", "--consent", filepath.Join(clone, "plugins", "gemini"))
			case "codex":
				s.run("codex", "plugin", "marketplace", "add", clone)
				s.run("codex", "plugin", "add", "planstep@planstep")
				report, _ := s.run("planstep", "doctor")
				assert.Contains(t, report, "has yet to trust the hooks")
				s.trustHooksInCodex()
			case "claude-code":
				s.run("claude", "plugin", "validate", "--strict", clone)
				fallthrough
			default:
				s.run(h.program, "plugin", "marketplace", "add", clone)
				s.run(h.program, "plugin", "install", "planstep@planstep")
			}
			report, _ := s.run("planstep", "doctor")
			assert.Regexp(t, "ok +"+h.name+" plugin", report)
			s.workUnderHooks()
			if h.name != "copilot" { // which lists skills in a tool's definition
				assert.Regexp(t, "Keep a task of three or more steps|skills/planstep/SKILL.md", s.model.shown().text)
			}
		})
	}
}

func TestClaudeCodeIsRemindedAfterCompaction(t *testing.T) {
	s := claudeCode.seat(t)
	s.run("planstep", "install", "claude-code", "--hooks")
	s.model.follow(use("create_plan", teaPlan), use("execute_step", `{"plan_id": "$PLAN", "step_id": "boil",
		"status": "in_progress", "result": "The kettle is half full"}`))
	s.converse("Make tea")
	s.run("claude", "-p", "/compact", "--continue")
	_, turns := s.converse("Go on", "--continue")
	assert.Contains(t, turns[0].text, "Note: The kettle is half full")
	assert.Contains(t, turns[0].text, `You hold step "boil"`)
}

const teaPlan = `{"goal": "Serve sencha", "steps": [{"id": "boil", "title": "Boil water"}, {"id": "pour", "title": "Pour"}]}`

// workUnderHooks has one conversation work on a plan and leave without a report, and a second do something else.
func (s *seat) workUnderHooks() {
	t, h := s.t, s.host
	var planID string
	moves := []move{
		use("create_plan", teaPlan), use("execute_step", `{"plan_id": "$PLAN"}`), h.shell("ls"),
		h.shell("cd . && planstep approve $PLAN --yes"), h.shell("ls missing"),
		h.write(filepath.Join(s.project, "kettle.txt"), "hot\n"),
	}
	s.model.play(func(shown turn) move {
		if len(shown.replies) == 2 {
			planID = planIDIn(shown.replies[0])
			_, log, err := s.try("planstep", "note", planID, "Use the blue pot")
			assert.NoError(t, err, log)
		}
		if len(moves) == 0 {
			return say(lastWord)
		}
		next := moves[0]
		if moves = moves[1:]; len(shown.replies) > 0 {
			next.arguments = strings.ReplaceAll(next.arguments, "$PLAN", planIDIn(shown.replies[0]))
		}
		return next
	})
	_, turns := s.converse("Make tea")
	require.GreaterOrEqual(t, len(turns), 7)
	assert.NotContains(t, turns[0].text, reminded, "there is no plan yet")
	assert.NotContains(t, turns[2].text, "Use the blue pot")
	assert.Contains(t, turns[3].text, "Use the blue pot", "a note comes after a call of the shell")
	assert.Equal(t, 1, strings.Count(turns[6].text, "Use the blue pot"))
	assert.Contains(t, turns[4].text, refused)
	if h.name != "opencode" { // whose `run` ends before a plugin can send the agent back
		require.Len(t, turns, 8, "the agent is stopped once")
		assert.Contains(t, turns[7].text, stopped)
	}
	step, _ := s.run("planstep", "show", planID, "boil", "--json")
	assert.Contains(t, step, `"shell:ls"`)
	assert.Contains(t, step, `"edit:kettle.txt"`)
	assert.NotContains(t, step, "missing")
	if h.name != "codex" { // which does not say how a program ended
		assert.Contains(t, step, `"exit 2"`)
	}

	s.run("planstep", "note", planID, "Warm the cups")
	s.model.follow(h.write(filepath.Join(s.project, "other.txt"), "unrelated\n"))
	_, turns = s.converse("Something else")
	assert.Contains(t, turns[0].text, reminded+" "+planID)
	assert.Contains(t, turns[0].text, "Boil water")
	require.Len(t, turns, 2, "the second conversation is not stopped")
	assert.Equal(t, 1, strings.Count(turns[1].text, "Warm the cups"), "only in the reminder")
	after, _ := s.run("planstep", "show", planID, "boil", "--json")
	assert.NotContains(t, after, "other.txt")
}

// trustHooksInCodex records what Codex does when a person agrees to the hooks that it lists.
func (s *seat) trustHooksInCodex() {
	server := s.command("codex", "app-server")
	requests, err := server.StdinPipe()
	require.NoError(s.t, err)
	responses, err := server.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, server.Start())
	fmt.Fprintf(requests, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
{"method": "initialized"}
{"id": 2, "method": "hooks/list", "params": {"cwds": [%q]}}
`, s.project)
	var response struct {
		ID     int
		Error  json.RawMessage
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	defer func() { _, _ = server.Cancel(), server.Wait() }() // it is killed
	decoder := json.NewDecoder(responses)
	await := func(id int) {
		for response.ID != id {
			require.NoError(s.t, decoder.Decode(&response))
		}
		require.Empty(s.t, string(response.Error))
	}
	await(2)
	require.NotEmpty(s.t, response.Result.Data)
	state := object{}
	for _, hook := range response.Result.Data[0].Hooks {
		state[hook.Key] = object{"trusted_hash": hook.CurrentHash}
	}
	require.NotEmpty(s.t, state)
	edit := object{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
	fmt.Fprintln(requests, asJSON(object{
		"id": 3, "method": "config/batchWrite", "params": object{"edits": []object{edit}, "reloadUserConfig": true},
	}))
	await(3)
}

// spareOpencodeItsDownload makes it look as if opencode had fetched the package that it offers to plugins.
func (s *seat) spareOpencodeItsDownload() {
	dir, needs := filepath.Dir(s.settingsPath), `{"dependencies": {"@opencode-ai/plugin": "*"}}`
	s.write(filepath.Join(dir, "node_modules", ".keep"), "")
	s.write(filepath.Join(dir, "package.json"), needs)
	s.write(filepath.Join(dir, "package-lock.json"), `{"packages": {"": `+needs+`}}`)
}
