// Command night measures `planstep run --host` on a branch beside a plan's critical path, and prints a Markdown table.
// It is also the stand-in host, whose reviews approve at once, and the project's required check, which passes at once.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/testkit/standin"
)

const (
	stepTime = 2 * time.Second
	workers  = 8
	host     = "claude-code"
)

// shape is a plan in levels, in a repository of some size.
type shape struct {
	name   string
	levels []int
	files  int
}

var shapes = []shape{
	{"12 steps in levels of 1, 8, 2 and 1; 100 files", []int{1, 8, 2, 1}, 100},
	{"200 steps in 25 levels of 8; 50,000 files", slices.Repeat([]int{8}, 25), 50_000},
}

func main() {
	if slices.Contains(os.Args, "check") {
		return
	}
	standin.ActIfAsked()
	dir := flag.String("dir", "/var/tmp", "a `folder` on the disk to measure")
	binary := flag.String("planstep", ".tools/bench/planstep", "the `program` to measure")
	small := flag.Bool("small", false, "leave out the large repository")
	flag.Parse()
	log.SetFlags(0)
	if *small {
		shapes = shapes[:1]
	}
	fmt.Println("| Plan | `--review` | Critical path | Run | Ratio | Processor time |\n|---|---|--:|--:|--:|--:|")
	for _, s := range shapes {
		for _, reviewer := range []string{"off", host} {
			took, used, err := s.measure(*dir, *binary, reviewer)
			if err != nil {
				log.Fatal(err)
			}
			path := stepTime * time.Duration(len(s.levels))
			fmt.Printf("| %s | `%s` | %.0f s | %.1f s | %.2f× | %.1f s |\n",
				s.name, reviewer, path.Seconds(), took.Seconds(), took.Seconds()/path.Seconds(), used.Seconds())
		}
	}
}

// project runs commands in a scratch repository, and keeps the first error.
type project struct {
	dir string
	env []string
	err error
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.dir, name)
	p.err = cmp.Or(p.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

func (p *project) run(program string, args ...string) (output string, used time.Duration) {
	if p.err != nil {
		return "", 0
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	printed, err := cmd.CombinedOutput()
	if err != nil {
		p.err = fmt.Errorf("%s %v: %w\n%s", program, args, err, printed)
		return "", 0
	}
	return string(printed), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// measure times the whole command, from its first worktree to its answer.
func (s shape) measure(dir, binary, reviewer string) (took, used time.Duration, err error) {
	home, err := os.MkdirTemp(dir, "")
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = os.RemoveAll(home) }()
	variable, err := standin.Install(home, standin.Script{StepTime: stepTime})
	binary, unknown := filepath.Abs(binary)
	p := &project{dir: filepath.Join(home, "project"), err: cmp.Or(err, unknown), env: []string{
		"HOME=" + home, "PATH=" + home + string(os.PathListSeparator) + os.Getenv("PATH"), variable,
		"PLANSTEP_MAX_STEPS=200",
	}}
	for i := range s.files {
		p.write(fmt.Sprintf("src/%d/%d.go", i/100, i), fmt.Sprintf("package src\n\nconst N%d = %[1]d\n", i))
	}
	p.write(".planstep.toml", "[checks.unit]\nrun = ['claude', 'check']\nrequired = true\nprotect = ['**/*_test.go']\n")
	p.write("../.gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nautoDetach = false\n")
	p.write("../plan.json", s.plan())
	p.run("git", "init", "-q")
	p.run("git", "add", "-A")
	p.run("git", "commit", "-qm", "Begin")
	p.run(binary, "trust", "--yes")
	imported, _ := p.run(binary, "import", "../plan.json", "--json")
	planID := regexp.MustCompile(`"plan_id": ?"(\w+)"|$`).FindStringSubmatch(imported)[1]

	began := time.Now()
	_, used = p.run(binary, "run", "--resume", planID, "--host", host, "--review", reviewer,
		"--parallel", strconv.Itoa(workers))
	return time.Since(began), used, p.err
}

// plan has each step wait for all of the level before.
func (s shape) plan() string {
	var steps []map[string]any
	before := []string{}
	for _, width := range s.levels {
		var level []string
		for range width {
			id := fmt.Sprint("s", len(steps)+1)
			steps = append(steps, map[string]any{"id": id, "title": "Write " + id, "depends_on": before})
			level = append(level, id)
		}
		before = level
	}
	return string(text.JSON(map[string]any{"goal": "Write the files", "steps": steps}))
}
