// Package review_test judges and takes back work as a person does, in real repositories.
package review_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/standin"
)

type (
	args   = mcptest.Args
	script = map[string][][]standin.Act
	files  = map[string]string
)

var done = standin.Report("completed")

// writes is the script of a step that writes pairs of a path and its text.
func writes(pairs ...string) [][]standin.Act {
	var acts []standin.Act
	for pair := range slices.Chunk(pairs, 2) {
		acts = append(acts, standin.Act{Write: pair[0], Text: pair[1]})
	}
	return [][]standin.Act{append(acts, done)}
}

// TestMain is also the host, and the project's check. That fails if a file says "needs FILE" of one that is not
// there. While the file that it is given exists, it adds to that and waits.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "check" {
		standin.ActIfAsked()
		m.Run()
		return
	}
	for held, err := os.OpenFile(os.Args[2], os.O_WRONLY, 0); err == nil; _, err = os.Stat(os.Args[2]) {
		_, _ = held.WriteString(".")
		time.Sleep(20 * time.Millisecond)
	}
	fmt.Println("OUTPUT OF THE CHECK")
	names, _ := filepath.Glob("*.*")
	for _, name := range names {
		content, _ := os.ReadFile(name)
		if needed, ok := strings.CutPrefix(string(content), "needs "); ok {
			if _, err := os.Stat(needed); err != nil {
				fmt.Println(name, "needs", needed)
				os.Exit(1)
			}
		}
	}
}

// project is a repository with one required check, on a machine that has the stand-in as claude.
type project struct {
	*mcptest.Machine
	t              *testing.T
	folder, planID string
}

func newProject(t *testing.T, acts script, committed files) *project {
	t.Parallel()
	p := &project{Machine: mcptest.New(t), t: t, folder: t.TempDir()}
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	path := []string{p.folder, filepath.Dir(p.Command().Path), filepath.Dir(git), "/usr/bin", "/bin"}
	p.Env = append(p.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)), p.rescript(acts))
	p.Write(filepath.Join(p.Home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n")
	for path, content := range committed {
		p.Write(path, content)
	}
	p.Write(".planstep.toml", fmt.Sprintf("[checks.unit]\nrun = [%q, 'check', %q]\nrequired = true\n", self, p.hold()))
	p.sh("git init -q -b main && git add -A && git commit -qm Begin")
	p.Run("trust", "--yes")
	return p
}

func (p *project) hold() string { return filepath.Join(p.folder, "hold") }

func (p *project) rescript(acts script) (variable string) {
	variable, err := standin.Install(p.folder, standin.Script{For: acts})
	if err != nil {
		p.t.Skip("no symbolic links here:", err)
	}
	return variable
}

// sh runs a line as a person would paste it.
func (p *project) sh(line string) string {
	p.t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		p.t.Skip("there is no POSIX shell")
	}
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = p.Dir, p.Command().Env
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s: %s", line, output)
	return strings.TrimSpace(string(output))
}

// steps makes a plan of steps such as "b" and "c: a b", which depends on those two.
func (p *project) steps(specs ...string) *project {
	var steps []any
	for _, spec := range specs {
		id, needs, _ := strings.Cut(spec, ":")
		steps = append(steps, args{"id": id, "title": "Make " + id, "depends_on": strings.Fields(needs)})
	}
	p.planID = p.Stdio().Create("Make tea", steps...)
	return p
}

// run runs the plan, or else tasks.md, and returns what it said. Steps are reviewed only if the flags say so.
func (p *project) run(code int, flags ...string) string {
	p.t.Helper()
	what := []string{"run", "--host", "claude-code", "--resume", p.planID}
	if p.planID == "" {
		what = append(what[:3], "tasks.md")
	}
	outcome := p.Try("", slices.Concat(what, []string{"--review", "off"}, flags)...)
	require.Equal(p.t, code, outcome.Code, outcome.Stderr)
	if p.planID == "" {
		p.planID = p.review().PlanID
	}
	return outcome.Stderr
}

func (p *project) branch() string { return "planstep/" + p.planID }

func (p *project) review() (summary review.Summary) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.Run(strings.Fields("review --json "+p.planID)...)), &summary))
	return summary
}

// command returns the line that the terminal shows for a purpose.
func (p *project) command(purpose string) string {
	p.t.Helper()
	shown := p.Run("review", p.planID)
	_, rest, found := strings.Cut(shown, "\n"+purpose+": ")
	require.True(p.t, found, shown)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}
