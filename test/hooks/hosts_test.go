// Package hooks_test feeds the built binary what each host sends to a hook.
package hooks_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type object = map[string]any

// host is how one words its events, and where in an answer it looks.
type host struct {
	name                         string
	start, before, after, stop   string
	idField, eventField          string
	always                       object
	shell, write, path, prefix   string
	responseField                string
	wrap                         func(reply string) any
	context, denial, continuance string
}

var claude = host{
	name: "claude-code", start: "SessionStart", before: "PreToolUse", after: "PostToolUse", stop: "Stop",
	idField: "session_id", eventField: "hook_event_name",
	shell: "Bash", write: "Write", path: "file_path", prefix: "mcp__planstep__",
	responseField: "tool_response", wrap: func(reply string) any { return reply },
	context: "hookSpecificOutput.additionalContext", denial: "hookSpecificOutput.permissionDecisionReason",
	continuance: "reason",
}

func allHosts() []host {
	codex, gemini, copilot, vscode, cursor, opencode := claude, claude, claude, claude, claude, claude

	codex.name, codex.write = "codex", "apply_patch"
	codex.wrap = func(reply string) any { return object{"structuredContent": json.RawMessage(reply)} }

	gemini.name, gemini.before, gemini.after, gemini.stop = "gemini", "BeforeTool", "AfterTool", "AfterAgent"
	gemini.shell, gemini.write, gemini.prefix, gemini.denial = "run_shell_command", "write_file", "mcp_planstep_", "reason"
	gemini.always = object{"timestamp": "2026-01-01T00:00:00Z"}
	gemini.wrap = func(reply string) any { return object{"returnDisplay": reply} }

	copilot.name, copilot.path, copilot.prefix, copilot.context = "copilot", "path", "planstep-", "additionalContext"
	copilot.always, copilot.responseField = gemini.always, "tool_result"
	copilot.wrap = func(reply string) any { return object{"text_result_for_llm": reply + "\n" + reply} }

	vscode.name, vscode.idField, vscode.eventField = "vscode", "sessionId", "hookEventName"
	vscode.shell, vscode.write, vscode.path, vscode.prefix = "run_in_terminal", "create_file", "filePath", "mcp_planstep_"
	vscode.continuance = "hookSpecificOutput.reason"

	cursor.name, cursor.idField, cursor.responseField = "cursor", "conversation_id", "tool_output"
	cursor.start, cursor.before, cursor.after, cursor.stop = "sessionStart", "preToolUse", "postToolUse", "stop"
	cursor.shell, cursor.prefix = "Shell", "MCP:"
	cursor.context, cursor.denial, cursor.continuance = "additional_context", "agent_message", "followup_message"

	opencode.name, opencode.shell, opencode.write, opencode.path = "opencode", "bash", "write", "filePath"
	opencode.prefix = "planstep_"
	opencode.wrap = func(reply string) any { return object{"content": []object{{"type": "text", "text": reply}}} }
	return []host{claude, codex, gemini, copilot, vscode, cursor, opencode}
}

// chat is one conversation in a host.
type chat struct {
	*mcptest.Machine
	t      testing.TB
	host   host
	id     string
	client *mcptest.Client
	// entries are the hosts whose hooks this one loads.
	entries []string
}

func newChat(t testing.TB, h host, configuration string) *chat {
	m := mcptest.New(t)
	m.Configure(configuration)
	return &chat{Machine: m, t: t, host: h, id: "first", client: m.Stdio(), entries: []string{h.name}}
}

func (c *chat) another() *chat {
	other := *c
	other.id = "second"
	return &other
}

func (c *chat) input(event string, more object) string {
	input := object{c.host.idField: c.id, c.host.eventField: event, "cwd": c.Dir}
	maps.Copy(input, c.host.always)
	maps.Copy(input, more)
	return string(text.JSON(input))
}

// send returns the text at a dotted path of each answer. A hook with nothing to say there must print
// nothing, or for Cursor an empty object.
func (c *chat) send(event string, more object, path string) (said string) {
	c.t.Helper()
	for _, entry := range c.entries {
		outcome := c.Try(c.input(event, more), "hook", entry)
		require.Zero(c.t, outcome.Code, outcome.Stderr)
		if silence := map[bool]string{true: "{}\n"}[c.host.name == "cursor"]; outcome.Stdout == silence {
			continue
		}
		var value any
		require.NoError(c.t, json.Unmarshal([]byte(outcome.Stdout), &value))
		for key := range strings.SplitSeq(path, ".") {
			value = value.(object)[key]
			require.NotEmpty(c.t, value, "no %s in %s", path, outcome.Stdout)
		}
		said += value.(string)
	}
	return said
}

func (c *chat) starts() string { return c.send(c.host.start, nil, c.host.context) }
func (c *chat) stops() string  { return c.send(c.host.stop, nil, c.host.continuance) }

func (c *chat) tries(use object) string { return c.send(c.host.before, use, c.host.denial) }
func (c *chat) did(use object) string   { return c.send(c.host.after, use, c.host.context) }

func (c *chat) shell(line string) object {
	return object{"tool_name": c.host.shell, "tool_input": object{"command": line}}
}

func (c *chat) edit(path string) object {
	input := object{c.host.path: path}
	if c.host.write == "apply_patch" {
		input = object{"command": "*** Begin Patch\n*** Update File: " + path + "\n*** End Patch"}
	}
	return object{"tool_name": c.host.write, "tool_input": input}
}

// calls makes a real call of planstep's, and tells the hook of it.
func (c *chat) calls(tool string, args object) mcptest.Reply {
	c.t.Helper()
	reply := c.client.Call(tool, args)
	use := object{"tool_name": c.host.prefix + tool, "tool_input": args, c.host.responseField: c.host.wrap(reply.Text)}
	require.Empty(c.t, c.did(use), "what a reply has brought is not said again")
	return reply
}

// begins makes a plan of two steps, and takes the first.
func (c *chat) begins() (planID string) {
	steps := []object{{"id": "boil", "title": "Boil water"}, {"id": "pour", "title": "Pour"}}
	planID = c.calls("create_plan", object{"goal": "Make tea", "steps": steps}).PlanID
	c.calls("execute_step", object{"plan_id": planID})
	return planID
}

func (c *chat) reports(planID, stepID, status, result string) {
	c.calls("execute_step", object{
		"plan_id": planID, "step_id": stepID, "status": status, "result": result, "take_next": false,
	})
}

// trajectory returns the entries of step "boil", each as "tool result".
func (c *chat) trajectory(planID string) (entries []string) {
	var step struct {
		Trajectory []struct{ Tool, Arguments, Result string }
	}
	require.NoError(c.t, json.Unmarshal([]byte(c.Run("show", planID, "boil", "--json")), &step))
	for _, entry := range step.Trajectory {
		entries = append(entries, entry.Tool+entry.Arguments+" "+entry.Result)
	}
	return entries
}
