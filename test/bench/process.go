package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// contender is a server to measure.
type contender struct {
	name string
	// prepare sets a project up in dir, and returns the command that serves it.
	prepare func(dir string) (*exec.Cmd, error)
	drive   func(s *session, dir string) driver
}

// process is a contender running in a scratch folder of its own.
type process struct {
	*session
	driver
	name string
	cmd  *exec.Cmd
	// startup is the time from spawning it to its first reply.
	startup time.Duration
}

// command gives a program a scratch home and a clean environment.
func command(dir string, line ...string) *exec.Cmd {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + filepath.Dir(dir), "PATH=" + os.Getenv("PATH"), "DO_NOT_TRACK=1"}
	return cmd
}

func (c contender) start(scratch string) (*process, error) {
	home, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(home, "app")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	cmd, err := c.prepare(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p := &process{session: &session{in: in, out: bufio.NewReaderSize(out, 1<<20)}, name: c.name, cmd: cmd}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	p.initialize()
	p.startup, p.driver = time.Since(began), c.drive(p.session, dir)
	return p, nil
}

func (p *process) residentBytes() int {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.cmd.Process.Pid)).Output()
	p.fail(err)
	kibibytes, err := strconv.Atoi(strings.TrimSpace(string(output)))
	p.fail(err)
	return kibibytes << 10
}

// stop returns the session's first error.
func (p *process) stop() error {
	_ = p.cmd.Process.Kill() // if it has died, the session says so
	_ = p.cmd.Wait()
	if p.err != nil {
		return fmt.Errorf("%s: %w", p.name, p.err)
	}
	return nil
}
