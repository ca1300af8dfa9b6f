package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/testkit/standin"
)

// scratch is a home folder with the project in it. After its first error it does nothing more.
type scratch struct {
	ctx           context.Context
	out           io.Writer
	home, project string
	planstep      string
	env           []string
	err           error
}

func newScratch(ctx context.Context, out io.Writer) (*scratch, error) {
	cache, err := exec.CommandContext(ctx, "go", "env", "GOCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("the demo needs go on PATH: %w", err)
	}
	home, err := os.MkdirTemp("", "night")
	if err != nil {
		return nil, err
	}
	s := &scratch{ctx: ctx, out: out, home: home, project: filepath.Join(home, "shop")}
	var standIn string
	standIn, s.err = standin.Install(home, script)
	// The stand-in comes first on PATH. No key or setting is passed on, but Go's cache is: it keeps the tests quick.
	s.env = []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home, standIn,
		"PATH=" + home + string(os.PathListSeparator) + os.Getenv("PATH"), "GOCACHE=" + string(bytes.TrimSpace(cache)),
	}
	for _, name := range []string{"TERM", "NO_COLOR", "SystemRoot", "TMP", "TMPDIR"} {
		s.env = append(s.env, name+"="+os.Getenv(name))
	}
	s.err = cmp.Or(s.err, s.installPlanstep(), os.Mkdir(s.project, 0o755))
	for name, content := range project {
		s.err = cmp.Or(s.err, os.WriteFile(filepath.Join(s.project, name), []byte(content), 0o644))
	}
	s.quietly("go", "telemetry", "off") // its helper process would outlive the folder
	s.quietly("git", "init", "--initial-branch", "main")
	s.quietly("git", "config", "user.name", "Demo")
	s.quietly("git", "config", "user.email", "demo@example.com")
	s.quietly("git", "add", "--all")
	s.quietly("git", "commit", "-m", "Begin")
	return s, nil
}

// installPlanstep copies this program under the name by which a run lets its hosts start it.
func (s *scratch) installPlanstep() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	s.planstep = filepath.Join(s.home, "planstep"+filepath.Ext(strings.TrimSuffix(self, ".test")))
	return cmp.Or(err, os.WriteFile(s.planstep, program, 0o755))
}

func (s *scratch) remove() { _ = os.RemoveAll(s.home) } // what stays is in the system's temporary folder

func (s *scratch) tell(format string, args ...any) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n── "+format+"\n", args...)
	}
}

// show runs a command as if it had been typed.
func (s *scratch) show(line ...string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n$ %s\n", strings.Join(line, " "))
		s.err = s.run(s.out, line)
	}
}

func (s *scratch) quietly(line ...string) {
	if s.err != nil {
		return
	}
	var output strings.Builder
	if err := s.run(&output, line); err != nil {
		s.err = fmt.Errorf("%w\n%s", err, &output)
	}
}

func (s *scratch) run(out io.Writer, line []string) error {
	program := line[0]
	if program == "planstep" {
		program = s.planstep
	}
	cmd := exec.CommandContext(s.ctx, program, line[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.project, append(s.env, "GIT_PAGER="), out, out
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s`: %w", strings.Join(line, " "), err)
	}
	return nil
}
