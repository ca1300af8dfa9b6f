package hooks

import "github.com/planstep/planstep/internal/sys/text"

// verdict is what the rules have to say. With no text there is nothing.
type verdict struct {
	// block denies the tool call or the stop, with text as the reason. Otherwise text is for the agent's context.
	block bool
	text  string
}

type object = map[string]any

// dialect is how one family of hosts wants to be answered.
type dialect int

const (
	// likeClaude also serves Codex, which refuses any member that it does not know, and the script for opencode.
	likeClaude dialect = iota
	likeGemini
	likeCursor
	// likeCopilot serves Copilot CLI and VS Code, which load each other's files and look in different places.
	likeCopilot
)

// dialectOf trusts the input over the host that the entry names, since some hosts load others' hooks.
func dialectOf(host string, input fields) dialect {
	switch {
	case host == "gemini":
		return likeGemini
	case host == "cursor", input.raw("cursor_version", "conversation_id") != nil:
		return likeCursor
	case host == "copilot", host == "vscode", input.raw("timestamp", "hookEventName") != nil:
		return likeCopilot
	}
	return likeClaude
}

// takesContext is false where a host would drop the text, which must then wait for a later event.
func (e event) takesContext() bool {
	return e.moment != prompted || e.dialect == likeClaude || e.dialect == likeGemini
}

func (e event) answer(v verdict) []byte {
	switch {
	case v.text == "" && e.dialect == likeCursor:
		// Cursor takes silence for a broken hook, and blocks. To say "allow" might skip its own question.
		return []byte("{}\n")
	case v.text == "":
		return nil
	}
	inner := object{"hookEventName": e.name}
	outer := object{"hookSpecificOutput": inner}
	switch {
	case !v.block && e.dialect == likeCursor:
		outer = object{"additional_context": v.text}
	case !v.block:
		if inner["additionalContext"] = v.text; e.dialect == likeCopilot {
			outer["additionalContext"] = v.text
		}
	case e.moment == stopping && e.dialect == likeCursor:
		outer = object{"followup_message": v.text}
	case e.moment == stopping && e.dialect == likeCopilot:
		inner["decision"], inner["reason"] = "block", v.text
		outer["decision"], outer["reason"] = "block", v.text
	case e.moment == stopping:
		outer = object{"decision": "block", "reason": v.text}
	case e.dialect == likeCursor:
		outer = object{"permission": "deny", "agent_message": v.text, "user_message": v.text}
	case e.dialect == likeGemini:
		outer = object{"decision": "deny", "reason": v.text}
	default:
		inner["permissionDecision"], inner["permissionDecisionReason"] = "deny", v.text
	}
	return append(text.JSON(outer), '\n')
}
