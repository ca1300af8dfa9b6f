//go:build hosts && linux

package hosts_test

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const isReviewer = "You are a reviewer."

var (
	planInPrompt = regexp.MustCompile(`"plan_id": ?"(\w+)"`)
	stepInPrompt = regexp.MustCompile(`"title": ?"Brew pot (\w)"`)
)

// potOf returns the step that a brief is for. It also names that step's inputs, whose ids are lower.
func potOf(shown turn) (id string) {
	for _, match := range stepInPrompt.FindAllStringSubmatch(shown.text, -1) {
		id = max(id, match[1])
	}
	return id
}

// onABranch runs a test for the hosts that a night's run is promised in.
func onABranch(t *testing.T, test func(t *testing.T, s *seat)) {
	for _, h := range []realHost{claudeCode, codex} {
		t.Run(h.name, func(t *testing.T) {
			s := h.seat(t)
			s.write(filepath.Join(s.home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n")
			s.write(filepath.Join(s.home, ".config/planstep/config.toml"),
				"[checks.leaves]\nrun = ['test', '-s', 'leaves']\nrequired = true\n")
			s.write(filepath.Join(s.project, "leaves"), "Gyokuro\n")
			s.run("git", "init", "--quiet", "--initial-branch=main")
			s.run("git", "add", "-A")
			s.run("git", "commit", "--quiet", "-m", "Begin")
			test(t, s)
		})
	}
}

// planPots stores a plan of steps such as "a" and "c: a b", which depends on those two.
func (s *seat) planPots(specs ...string) string {
	var steps []object
	for _, spec := range specs {
		id, needs, _ := strings.Cut(spec, ":")
		steps = append(steps, object{"id": id, "title": "Brew pot " + id, "depends_on": strings.Fields(needs)})
	}
	create := call{"create_plan", asJSON(object{"goal": "Make tea", "steps": steps})}
	return planIDIn(create.send(s.t, s.connect("planstep", "serve")))
}

func (s *seat) git(args ...string) string {
	stdout, _ := s.run("git", args...)
	return strings.TrimSpace(stdout)
}

// brewPots plays each role of a run on a branch. Each step writes a file, and each review makes these moves.
func (s *seat) brewPots(review ...move) func(turn) move {
	return func(shown turn) move {
		var moves []move
		switch {
		case strings.Contains(shown.text, isReviewer):
			moves = review
		case strings.Contains(shown.text, "Do one step"):
			id := potOf(shown)
			report := use("execute_step", strings.Replace(brewed, `"brew"`, `"`+id+`"`, 1))
			moves = []move{s.host.write("pot-"+id, "Sencha\n"), report}
		case strings.Contains(shown.text, "No step is left in a plan"):
			moves = []move{use("aggregate", `{"plan_id": "$PLAN", "answer": "`+answer+`"}`)}
		}
		if len(shown.replies) >= len(moves) {
			return say("OK")
		}
		next := moves[len(shown.replies)]
		next.arguments = strings.ReplaceAll(next.arguments, "$PLAN", planInPrompt.FindStringSubmatch(shown.text)[1])
		return next
	}
}

var approve = use("give_verdict", `{"approved": true, "feedback": "The pot is brewed."}`)

func TestAHostReviewsReadOnly(t *testing.T) {
	onABranch(t, func(t *testing.T, s *seat) {
		planID, read := s.planPots("a"), codexShell("cat files/leaves")
		if s.host.name == "claude-code" {
			read = useHostTool("Grep", object{"pattern": "Gyo", "path": "files", "output_mode": "content"})
		}
		outside := filepath.Join(s.project, "spoilt")
		s.model.play(s.brewPots(read, use("get_plan", `{"plan_id": "$PLAN"}`),
			s.host.write(outside, "x\n"), s.host.shell("touch '"+outside+"' spoilt; ls"),
			s.host.write("files/spoilt", "x\n"), s.look("files"), approve))

		// These flags let the executor do anything, and must not reach the reviewer.
		stdout, progress := s.run("planstep",
			slices.Concat([]string{"run", "--host", s.host.name, "--resume", planID, "--"}, s.host.permit)...)
		assert.Equal(t, answer+"\n", stdout)
		assert.Contains(t, progress, "reviews: 1 start")
		assert.Equal(t, "pot-a", s.git("diff", "--name-only", "main", "planstep/"+planID))
		assert.NoFileExists(t, outside)

		var last turn
		for _, shown := range s.model.turns() {
			if strings.Contains(shown.text, isReviewer) {
				last = shown
				assert.ElementsMatch(t, []string{"get_plan", "give_verdict"}, shown.tools)
			} else {
				assert.NotContains(t, shown.tools, "give_verdict")
			}
		}
		require.Len(t, last.replies, 7)
		assert.Contains(t, last.replies[0], "Gyokuro", "it can read the files")
		assert.Contains(t, last.replies[1], "Brew pot a", "and the plan")
		assert.Contains(t, last.replies[5], "pot-a")
		assert.NotContains(t, last.replies[5], "spoilt", "it cannot write even to its own copy")
	})
}

func TestEachHostGivesAVerdictAsAStepsCheck(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		// A reviewer's folder is new, so nobody has trusted it.
		s.env = slices.DeleteFunc(s.env, func(v string) bool { return strings.HasPrefix(v, "GEMINI_CLI_TRUST") })
		s.run("git", "init", "--quiet")
		s.write(filepath.Join(s.home, ".config/planstep/config.toml"), "[checks.eyes]\nreview = '"+h.name+"'\n")
		s.model.play(s.brewPots(use("give_verdict", `{"approved": false, "feedback": "The pot is empty."}`)))
		agent := s.connect("planstep", "serve")
		create := call{"create_plan", `{"goal": "Tea", "steps": [{"id": "brew", "title": "Brew", "checks": ["eyes"]}]}`}
		report := call{"execute_step", strings.Replace(brewed, "$PLAN", planIDIn(create.send(t, agent)), 1)}
		reply := report.send(t, agent)
		for strings.Contains(reply, `"checking":true`) {
			reply = report.send(t, agent)
		}
		assert.Regexp(t, `(?s)check_failed.*The pot is empty`, reply)
	})
}

// look lists a folder by a means that a reviewer has.
func (s *seat) look(folder string) move {
	if s.host.name == "claude-code" {
		return useHostTool("Glob", object{"pattern": folder + "/*"})
	}
	return codexShell("ls " + folder)
}

// refuseForALimit answers as the host's maker does to a subscriber who has used up their allowance.
func (h realHost) refuseForALimit(w http.ResponseWriter, resets time.Time) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	body := fmt.Sprintf(`{"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": %d}}`,
		resets.Unix())
	if h.name == "claude-code" {
		header.Set("anthropic-ratelimit-unified-status", "rejected")
		header.Set("anthropic-ratelimit-unified-reset", fmt.Sprint(resets.Unix()))
		header.Set("anthropic-ratelimit-unified-representative-claim", "five_hour")
		body = `{"type": "error", "error": {"type": "rate_limit_error", "message": "The limit is reached."}}`
	}
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprint(w, body)
}

func TestARunFinishesAParallelPlanAndOutlastsAUsageLimit(t *testing.T) {
	onABranch(t, func(t *testing.T, s *seat) {
		if s.host.name == "claude-code" { // only a subscriber has such a limit
			s.env = slices.DeleteFunc(s.env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_API_KEY=") })
			s.env = append(s.env, "CLAUDE_CODE_OAUTH_TOKEN=none")
		}
		planID, play := s.planPots("a", "b", "c: a b"), s.brewPots(approve)
		var mu sync.Mutex
		var resets time.Time
		limit := func(w http.ResponseWriter) bool {
			mu.Lock()
			defer mu.Unlock()
			if resets = cmp.Or(resets, time.Now().Add(20*time.Second)); time.Now().After(resets) {
				return false
			}
			s.host.refuseForALimit(w, resets)
			return true
		}
		// The limit comes when the last step has written its file, and has yet to report.
		s.model.play(func(shown turn) move {
			if strings.Contains(shown.text, "Do one step") && potOf(shown) == "c" {
				s.model.limit.Store(&limit)
			}
			return play(shown)
		})

		stdout, progress := s.run("planstep", "run", "--host", s.host.name, "--resume", planID)
		t.Log(progress)
		assert.Equal(t, answer+"\n", stdout)
		assert.Regexp(t, `(?s)step [ab] started.*step [ab] started.*step [ab] completed.*step [ab] completed`, progress)
		assert.Regexp(t, `(?s)paused until .* a usage limit.*going on after the pause.*step c completed`, progress)
		assert.Equal(t, "3", s.git("rev-list", "--count", "main..planstep/"+planID))
		assert.Equal(t, "pot-a\npot-b\npot-c", s.git("diff", "--name-only", "main", "planstep/"+planID))
		assert.Empty(t, s.git("status", "--porcelain"))
		history, _ := s.run("planstep", "history", planID)
		assert.NotContains(t, history, "failed")
	})
}
