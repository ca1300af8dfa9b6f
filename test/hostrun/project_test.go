package hostrun_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

type (
	// script has the acts of each start, by step or role.
	script = map[string][][]act
	// files are paths with their contents.
	files = map[string]string
)

var done = standin.Report("completed")

// runTests is the project's test suite. A line "needs FILE" or "forbids FILE", in any file, is one test.
func runTests(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == ".git" {
			return cmp.Or(err, filepath.SkipDir)
		}
		content, _ := os.ReadFile(path) // a folder has no tests
		for line := range strings.Lines(string(content)) {
			verb, file, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "//")), " ")
			_, missing := os.Stat(filepath.Join(dir, file))
			if verb == "needs" && missing != nil || verb == "forbids" && missing == nil {
				return fmt.Errorf("the test in %s fails: it %s %s", entry.Name(), verb, file)
			}
		}
		return nil
	})
}

// project is a rig whose folder is a git repository, with runTests as its required check.
type project struct {
	*rig
	// head is the commit that the person is on.
	head string
}

// newProject commits some files. Those of .planstep.toml come before its check.
func newProject(t *testing.T, acts script, committed files) *project {
	p := &project{rig: newRig(t)}
	p.rescript(acts)
	p.Env = append(p.Env, "PATH="+p.folder+string(os.PathListSeparator)+filepath.Dir(must(exec.LookPath("git"))))
	p.Write(filepath.Join(p.Home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n")
	for path, content := range committed {
		p.Write(path, content)
	}
	const rules = "%s\n[checks.unit]\nrun = [%q, 'tests']\nrequired = true\nprotect = ['*_test.go']\n"
	p.Write(".planstep.toml", fmt.Sprintf(rules, committed[".planstep.toml"], must(os.Executable())))
	p.git("init", "-q", "-b", "main")
	p.git("add", "-A")
	p.git("commit", "-qm", "Begin")
	p.head = p.git("rev-parse", "HEAD")
	p.Run("trust", "--yes")
	return p
}

func (p *project) rescript(acts script) { must(standin.Install(p.folder, standin.Script{For: acts})) }

func (p *project) git(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "git %v: %s", args, output)
	return strings.TrimSpace(string(output))
}

// steps makes a plan of steps such as "b" and "c: a b", which depends on those two.
func (p *project) steps(specs ...string) *project {
	var steps []any
	for _, spec := range specs {
		id, needs, _ := strings.Cut(spec, ":")
		steps = append(steps, args{"id": id, "title": "Make " + id, "depends_on": strings.Fields(needs)})
	}
	p.plan(steps...)
	return p
}

func (p *project) branch() string { return "planstep/" + p.planID }

func (p *project) show(file string) string { return p.git("show", p.branch()+":"+file) }

// landed returns the steps that the branch's commits name, oldest first.
func (p *project) landed() []string {
	return strings.Fields(p.git("log", "--reverse", "--format=%(trailers:key=Planstep-Step,valueonly)", p.branch()))
}

// saved returns what a file holds under each ref of unlanded work.
func (p *project) saved(file string) string {
	refs := strings.Fields(p.git("for-each-ref", "--format=%(refname)", "refs/planstep/"))
	if len(refs) == 0 {
		return ""
	}
	return p.git(append(append([]string{"grep", "-h", "-e", ""}, refs...), "--", file)...)
}

// isSound checks what holds after any run: each commit passes, no step is there twice, and no worktree is left.
func (p *project) isSound() {
	p.t.Helper()
	clone := filepath.Join(p.t.TempDir(), "clone")
	p.git("clone", "-q", "--no-checkout", ".", clone)
	for _, commit := range strings.Fields(p.git("rev-list", p.head+".."+p.branch())) {
		p.git("-C", clone, "checkout", "-q", commit)
		assert.NoError(p.t, runTests(clone), commit)
	}
	landed := slices.Sorted(slices.Values(p.landed()))
	assert.Equal(p.t, landed, slices.Compact(slices.Clone(landed)))
	assert.Equal(p.t, 1, strings.Count(p.git("worktree", "list", "--porcelain"), "worktree "))
	assert.Equal(p.t, p.head, p.git("rev-parse", "main"))
}

// stops resumes a plan that must not be completed, and returns what the run said.
func (r *rig) stops(flags ...string) string {
	r.t.Helper()
	outcome := r.resume(flags...)
	require.Equal(r.t, 1, outcome.Code, outcome.Stderr)
	return outcome.Stderr
}

// begin starts a run, which is killed when the test ends.
func (r *rig) begin(flags ...string) (*exec.Cmd, *mcptest.Log) {
	run := r.Command(r.resuming(flags...)...)
	log := &mcptest.Log{}
	run.Stderr = log
	require.NoError(r.t, run.Start())
	r.t.Cleanup(func() { _ = run.Process.Kill() })
	return run, log
}

func (r *rig) eventually(met func() bool) {
	r.t.Helper()
	require.Eventually(r.t, met, time.Minute, 20*time.Millisecond)
}

func (r *rig) hears(log *mcptest.Log, words string) {
	r.t.Helper()
	r.eventually(func() bool { return strings.Contains(log.String(), words) })
}

// signal lets the starts go on that await a name.
func (r *rig) signal(name string) { r.Write(filepath.Join(r.folder, name), "") }

func (r *rig) startsOf(name string) []standin.Start {
	return slices.DeleteFunc(r.starts(), func(s standin.Start) bool { return s.Of != name })
}

type shownStep struct {
	ID, Status string
	Verified   bool
	Failures   []struct{ Result string }
}

func (r *rig) step(id string) shownStep {
	var exported struct{ Steps []shownStep }
	require.NoError(r.t, json.Unmarshal([]byte(r.Run("export", r.planID, "--format", "json")), &exported))
	return exported.Steps[slices.IndexFunc(exported.Steps, func(s shownStep) bool { return s.ID == id })]
}
