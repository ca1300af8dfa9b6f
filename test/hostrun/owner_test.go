package hostrun_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runFile runs tasks.md on the branch tea, and returns what the run said.
func (p *project) runFile(code int, flags ...string) string {
	p.t.Helper()
	command := []string{"run", "tasks.md", "--host", "claude-code", "--branch", "tea", "--review", "off"}
	outcome := p.Try("", append(command, flags...)...)
	require.Equal(p.t, code, outcome.Code, outcome.Stderr)
	if _, rest, linked := strings.Cut(outcome.Stderr, "Linked "); linked {
		p.planID, _, _ = strings.Cut(rest, ":")
	}
	return outcome.Stderr
}

func ticked(tasks string) string { return strings.TrimSpace(strings.ReplaceAll(tasks, "[ ]", "[x]")) }

func TestAFileThatHadParallelTasksIsNotToldHowToHaveThem(t *testing.T) {
	p := newProject(t, nil, files{"tasks.md": "# Tea\n\n- [x] [P] Boil\n- [x] [P] Warm\n- [ ] Pour\n- [ ] Serve\n"})
	assert.NotContains(t, p.runFile(0), "one host works at a time")
}

func TestTasksThatThePersonAddsReachTheBranch(t *testing.T) {
	const first, second = "# Tea\n\nNotes:\n\nUse the pot.\n\n- [ ] Boil\n- [ ] Pour\n", "- [ ] Steep\n"
	for name, committed := range map[string]files{"committed": {"tasks.md": first}, "uncommitted": nil} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, nil, committed)
			p.Write("tasks.md", first)
			p.runFile(1, "--call-budget", "1")
			p.Write("tasks.md", first+second)
			assert.Contains(t, p.runFile(1, "--call-budget", "1"), "one host works at a time")
			all := first + second + "- [ ] Serve\n"
			p.Write("tasks.md", all)
			said := p.runFile(0)
			assert.Equal(t, ticked(all), p.git("show", "tea:tasks.md"))
			assert.NotContains(t, said, "only there")
			assert.NotContains(t, p.startsOf("answer")[0].Prompt, "warnings")
			p.merge(said)
		})
	}
}

func TestAMergedBranchGoesOnFromThePersonsNewerWork(t *testing.T) {
	p := newProject(t, script{"3": {{{Write: "cup", Text: "needs saucer"}, done}}}, files{"tasks.md": checklist})
	p.merge(p.runFile(0))
	p.Write("saucer", "")
	p.Write("tasks.md", ticked(checklist)+"\n- [ ] Serve\n")
	p.git("add", "-A")
	p.git("commit", "-qm", "Ask for more")
	said := p.runFile(0)
	assert.Equal(t, ticked(checklist+"- [ ] Serve"), p.git("show", "tea:tasks.md"))
	p.merge(said)
}

func TestAHostThatDropsATaskFromThePlansFileIsFoundOut(t *testing.T) {
	for name, test := range map[string]struct {
		written string
		code    int
	}{
		"dropped":  {"# Tea\n\n- [ ] Boil\n", 1},
		"reworded": {"# Tea\n\n- [ ] Boil\n- [ ] Pour some day\n", 1},
		"added to": {checklist + "\n## Notes\n\nThe kettle is slow.\n", 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, script{"1": {{{Write: "tasks.md", Text: test.written}, {Write: "water"}, done}}},
				files{"tasks.md": checklist})
			if said := p.runFile(test.code); test.code != 0 {
				assert.Contains(t, said, `dropped or reworded: "2"`)
				p.Run("approve", p.planID, "--yes")
				p.runFile(0)
			}
		})
	}
}

func TestWithNothingLandedThereIsNothingToMerge(t *testing.T) {
	p := newProject(t, script{"1": {{{Write: "water", Text: "needs kettle"}, done}}}, nil)
	p.Write("tasks.md", checklist)
	said := p.runFile(1, "--call-budget", "1")
	assert.NotContains(t, said, "git merge")
	assert.Regexp(t, `step 1 \w+: Check "unit" failed with exit code 1\. .*\s.*it needs kettle`, said)
	assert.NotContains(t, said, "report it again")
}

func TestWorkOutsideAPlansSubFolderIsShownBeforeTheMerge(t *testing.T) {
	p := newProject(t, script{"1": {{{Write: "../shared.txt", Text: "mine\n"}, {Write: "water"}, done}}},
		files{"svc/tasks.md": checklist, "svc/.planstep.toml": "[checks.own]\nrun = ['git', 'version']\n"})
	p.Dir += "/svc"
	p.Run("trust", "--yes")
	p.runFile(0)
	patch := p.Run("diff", p.planID)
	assert.Contains(t, patch, "+++ b/shared.txt")
	assert.Contains(t, patch, "b/svc/water")
	assert.Contains(t, p.Run("review", p.planID, "--json"), "shared.txt")
}

func TestWorkWhollyOutsideAPlansSubFolderIsItsSteps(t *testing.T) {
	shared := act{Write: "../shared.txt", Text: "mine\n"}
	for name, test := range map[string]struct {
		second []act
		code   int
	}{
		"kept":   {[]act{{Write: "../other.txt"}, done}, 0},
		"mixed":  {[]act{{Write: "../other.txt"}, {Write: "water"}, done}, 0},
		"undone": {[]act{{Write: "../other.txt"}, {Exec: []string{"git", "rm", "-q", shared.Write}}, done}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, script{"1": {{shared, done}}, "2": {test.second}}, files{
				"svc/tasks.md": checklist, "svc/.planstep.toml": "[checks.own]\nrun = ['git', 'version']\nrequired = true",
			})
			p.Dir += "/svc"
			p.Run("trust", "--yes")
			said := p.runFile(test.code, "--review", "claude-code")
			assert.NotRegexp(t, "No file was changed|changed no file", said)
			assert.Equal(t, test.code != 0, strings.Contains(said, `step "2" undid its work`), said)
			assert.Contains(t, p.reviews()[0].Prompt, "b/shared.txt")
			assert.Contains(t, p.Run("diff", p.planID, "1"), "+++ b/shared.txt")
			second := p.Run("diff", p.planID, "2")
			assert.Equal(t, name == "mixed", strings.Contains(second, "+++ b/svc/water"), second)
			assert.NotContains(t, second, "tasks.md")

			var review struct {
				Steps []struct{ Files []struct{ Path string } }
			}
			require.NoError(t, json.Unmarshal([]byte(p.Run("review", p.planID, "--json")), &review))
			require.Len(t, review.Steps[0].Files, 1)
			assert.Equal(t, "shared.txt", review.Steps[0].Files[0].Path)
		})
	}
}
