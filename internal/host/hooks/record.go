package hooks

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

const (
	mostFiles    = 20
	mostPrograms = 8
	longestEntry = 200
)

// record puts a finished tool call on the step in hand: names and outcomes, and nothing that could hold a secret.
func (h *hook) record(plans []standing) {
	files := h.changedFiles()
	if len(files) == 0 && !h.tool.isShell {
		return
	}
	result, failed := h.outcome()
	// A shell may have written its files before it failed.
	if len(files) > 0 && len(h.known.Plans) > 0 && (!failed || h.tool.isShell) {
		h.known.Unreported = true
	}
	planID, step, held := h.stepInHand(plans)
	if !held {
		return
	}
	var seen []plan.ToolCall
	add := func(name string) {
		name = text.Clip(text.Line(name), longestEntry)
		seen = append(seen, plan.ToolCall{Tool: name, Result: result, IsError: failed})
	}
	if h.tool.isShell {
		add(toolcall.Shell + strings.Join(h.programs(), ","))
	}
	files = slices.DeleteFunc(files, h.mayBeNoFile)
	for _, file := range files[:min(len(files), mostFiles)] {
		if relative, inside := workspace.Rel(h.place.Dir, file); inside {
			file = relative
		}
		add(toolcall.Edit + filepath.ToSlash(file))
	}
	ask(h, func(e *engine.Engine) (struct{}, error) {
		return struct{}{}, e.RecordActivity(h.ctx, planID, step.StepID, step.Number, seen)
	})
}

// mayBeNoFile is true of a shell's word that was taken for a file, when there is none and the line did not remove
// it. Programs differ in their arguments, so it may be a script or a value, with a secret in it.
func (h *hook) mayBeNoFile(file string) bool {
	removed := func(given string) bool { return h.absolute(given) == file }
	if h.tool.edits != nil || exists(file) || slices.ContainsFunc(h.tool.line.Removes, removed) {
		return false
	}
	matches, _ := filepath.Glob(file) // a malformed pattern matches nothing
	return matches == nil
}

// stepInHand returns the caller's latest step. A subagent that took none works on the main agent's.
func (h *hook) stepInHand(plans []standing) (planID string, step claim, held bool) {
	for _, holder := range []string{h.subagent, ""} {
		for _, s := range plans {
			if i := slices.IndexFunc(s.inHand, func(c claim) bool { return c.Subagent == holder }); i >= 0 {
				return s.header.ID, s.inHand[i], true
			}
		}
	}
	return "", claim{}, false
}

func (h *hook) programs() (names []string) {
	if h.tool.line.Guessed {
		return []string{"?"} // any word of it could be an argument
	}
	for _, c := range h.tool.line.Commands {
		if c.Program != "cd" && !c.Doubtful && !slices.Contains(names, c.Program) && len(names) < mostPrograms {
			names = append(names, c.Program)
		}
	}
	return names
}

// exitCode finds where a host has put a code into a shell's output.
var exitCode = text.LazyRegexp(`(?:^"Exit code |\\nExit Code: |with exit code |"exit(?:Code|_code)?\\?": ?)(\d{1,3})\b`)

// outcome is "ok", "failed" or "exit N", or "ran" where the host does not say how a program ended.
func (h *hook) outcome() (result string, failed bool) {
	response := fieldsOf(h.tool.response)
	failed = h.tool.failed || response.raw("error") != nil || response.text("result_type") == "failure"
	ownWords := h.tool.isShell && (failed || response.raw("stdout") == nil) // Claude Code's stdout is the program's
	codes := exitCode().FindAllSubmatch(h.tool.response, -1)
	switch {
	case ownWords && codes != nil:
		if code := string(codes[len(codes)-1][1]); code != "0" {
			return "exit " + code, true
		}
	case failed:
		return "failed", true
	case h.tool.isShell && json.Unmarshal(h.tool.response, new(string)) == nil:
		return "ran", false
	}
	return "ok", false
}
