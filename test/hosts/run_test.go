//go:build hosts && linux

package hosts_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const brewed = `{"plan_id": "$PLAN", "step_id": "brew", "status": "completed", "result": "brewed"}`

// workFor plays the host's part in a run: it plans one step, makes these moves for it, and writes the answer.
func workFor(step ...move) func(turn) move {
	inPrompt := regexp.MustCompile(`"plan_id":"(\w+)"`)
	return func(shown turn) move {
		var moves []move
		switch {
		case strings.Contains(shown.text, "Plan the task"):
			moves = []move{use("create_plan", `{"goal": "Tea", "steps": [{"id": "brew", "title": "Brew @leaves.txt for me"}]}`)}
		case strings.Contains(shown.text, "Do one step"):
			moves = step
		case strings.Contains(shown.text, "No step is left in a plan"):
			moves = []move{use("aggregate", `{"plan_id": "$PLAN", "answer": "`+answer+`"}`)}
		}
		if len(shown.replies) >= len(moves) {
			return say(lastWord)
		}
		next := moves[len(shown.replies)]
		if match := inPrompt.FindStringSubmatch(shown.text); match != nil {
			next.arguments = strings.ReplaceAll(next.arguments, "$PLAN", match[1])
		}
		return next
	}
}

// runArgs are those of planstep's run, with what the host needs in a folder that is no repository.
func (s *seat) runArgs(args ...string) []string {
	args = slices.Concat([]string{"run", "--host", s.host.name}, args, []string{"--"})
	if s.host.name == "codex" {
		args = append(args, "--skip-git-repo-check")
	}
	return args
}

func (s *seat) planWithACheck() string {
	s.write(filepath.Join(s.home, ".config/planstep/config.toml"), "[checks.brewed]\nrun = ['test', '-s', 'tea']\n")
	create := call{"create_plan", `{"goal": "Make tea", "steps": [{"id": "brew", "title": "Brew the tea", "checks": ["brewed"]}]}`}
	return planIDIn(create.send(s.t, s.connect("planstep", "serve")))
}

func TestARunFinishesAPlanWhoseCheckFailsOnce(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		planID := s.planWithACheck()
		// The run's own server must win over this one, which cannot find the plan.
		s.run("planstep", "install", h.name, "--store", "~/other.db")
		installed := s.read(s.settingsPath)
		report := use("execute_step", brewed)
		s.model.play(workFor(report, h.write(filepath.Join(s.project, "tea"), "Sencha\n"), report))

		stdout, progress := s.run("planstep", append(s.runArgs("--resume", planID), h.permit...)...)
		assert.Equal(t, answer+"\n", stdout)
		assert.Equal(t, 1, strings.Count(progress, "check_failed"), progress)
		assert.Contains(t, progress, "step brew completed: brewed")
		assert.Len(t, s.model.shown().replies, 1, "the answer is written in a conversation of its own")
		if h.name == "claude-code" { // it keeps its own counters in that file
			assert.NotContains(t, s.read(s.settingsPath), "relay")
		} else {
			assert.Equal(t, installed, s.read(s.settingsPath))
		}
	})
}

func TestARunPlansAndGrantsOnlyItsOwnTools(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		if h.name == "opencode" { // left to itself it allows everything
			h.settings = strings.Replace(h.settings, "{", `{"permission": {"*": "deny"},`, 1)
		}
		s := h.seat(t)
		s.env = slices.DeleteFunc(s.env, func(variable string) bool { return strings.HasPrefix(variable, "ENABLE_TOOL_SEARCH") })
		s.write(filepath.Join(s.project, "leaves.txt"), "Gyokuro")
		s.model.play(workFor(h.write(filepath.Join(s.project, "tea"), "Sencha\n"), use("execute_step", brewed)))

		stdout, _ := s.run("planstep", s.runArgs("/help me make tea")...)
		assert.Equal(t, answer+"\n", stdout)
		assert.NoFileExists(t, filepath.Join(s.project, "tea"))
		for _, shown := range s.model.turns() {
			assert.ElementsMatch(t, ourTools, shown.tools)
			assert.NotContains(t, shown.text, "Gyokuro", "a step's text attached a file")
		}
		left, err := filepath.Glob(filepath.Join(filepath.Dir(s.home), "tmp", "planstep-run-*"))
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestARunStopsWhenTheHostCannotSignIn(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		planID := s.planWithACheck()
		s.model.refuseKeys()
		s.env = append(s.env, "CLAUDE_CODE_MAX_RETRIES=0") // else it goes on trying a refused key
		_, progress, err := s.try("planstep", s.runArgs("--resume", planID, "--step-timeout", "4m")...)
		require.Error(t, err)
		t.Log(progress)
		assert.Contains(t, progress, "cannot start or sign in")
		assert.Regexp(t, `Invalid key|401`, progress, "the host's own account")
		history, _ := s.run("planstep", "history", planID)
		assert.NotContains(t, history, "failed")
	})
}
