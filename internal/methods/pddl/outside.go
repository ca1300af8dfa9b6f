package pddl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/methods/pddl/strips"
	"github.com/planstep/planstep/internal/sys/procgroup"
	"github.com/planstep/planstep/internal/sys/text"
)

// Placeholders are the words of an outside planner's command that stand for files. It must have all three.
var Placeholders = []string{"{domain}", "{problem}", "{plan}"}

// Outside is another planner. Its plans are checked, and its word that there is none is not taken.
type Outside struct {
	// Command is a program and its arguments. With none, there is no outside planner.
	Command []string
	// Env is its whole environment.
	Env []string
}

func (o Outside) solve(ctx context.Context, p *Problem) ([]Action, error) {
	dir, err := os.MkdirTemp("", "planstep-pddl-")
	if err != nil {
		return nil, &Undecided{"the outside planner has no folder to work in: " + err.Error()}
	}
	defer os.RemoveAll(dir)
	ending, err := o.run(ctx, dir, p)
	if err != nil && ctx.Err() == nil {
		return nil, &Undecided{"the outside planner did not start: " + err.Error()}
	}
	// A planner that goes on improving its plan may have written one before it ran out of time.
	actions, err := readPlanFile(filepath.Join(dir, "plan"))
	if err == nil {
		_, err = p.Check(actions)
	}
	switch {
	case err == nil:
		return actions, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !errors.Is(err, os.ErrNotExist):
		return nil, &Undecided{"the outside planner's plan is not valid: " + err.Error()}
	}
	if proof := p.disprove(ctx); proof != nil {
		return nil, proof
	}
	return nil, &Undecided{"the outside planner wrote no plan, though one may exist: " + text.Printable(ending)}
}

// run returns how the planner ended, with the end of its output.
func (o Outside) run(ctx context.Context, dir string, p *Problem) (ending string, err error) {
	domain, problem := filepath.Join(dir, "domain.pddl"), filepath.Join(dir, "problem.pddl")
	err = errors.Join(os.WriteFile(domain, []byte(p.Domain.Source), 0o600), os.WriteFile(problem, []byte(p.Source), 0o600))
	if err != nil {
		return "", err
	}
	paths := strings.NewReplacer("{domain}", domain, "{problem}", problem, "{plan}", filepath.Join(dir, "plan"))
	command := slices.Clone(o.Command)
	for i := range command {
		command[i] = paths.Replace(command[i])
	}
	// The planner works in the scratch folder, so a relative path to it must be settled first.
	program, err := exec.LookPath(command[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir, cmd.Env = dir, o.Env
	output, err := procgroup.Run(cmd)
	return strings.TrimSpace(fmt.Sprintf("%s\n%s", cmd.ProcessState, output)), err
}

// readPlanFile reads the file, or the last of PATH.1, PATH.2 and so on.
func readPlanFile(path string) ([]Action, error) {
	last := path
	for n := 1; ; n++ {
		next := fmt.Sprint(path, ".", n)
		if _, err := os.Stat(next); err != nil {
			break
		}
		last = next
	}
	file, err := os.Open(last)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return ReadPlan("its file", string(source))
}

// disprove looks briefly for our own proof that there is no plan, and its diagnosis.
func (p *Problem) disprove(ctx context.Context) *Unsolvable {
	brief, cancel := context.WithTimeout(ctx, diagnosisTime)
	defer cancel()
	g, err := p.ground(brief)
	if err == nil {
		_, err = strips.Solve(brief, g.task, strips.Options{Memory: searchMemory})
	}
	if !errors.Is(err, strips.ErrUnsolvable) {
		return nil
	}
	return g.diagnose(ctx)
}
