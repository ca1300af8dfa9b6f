package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	filesPerFolder = 20
	// timedReports are made in each way. Each follows an edit to three files, and one new file.
	timedReports = 25
)

// runRepository measures a report in repositories of two sizes, beside git status on the same files.
func runRepository(out io.Writer, dir string) error {
	binary, err := filepath.Abs(filepath.Join(".tools", "bench", "planstep"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprint(out, "| Files | The step's work | Report | `git status` | Target | Result |\n"+
		"| --- | --- | --- | --- | --- | --- |\n")
	var firsts []string
	for _, size := range []struct {
		files int
		most  float64
	}{{1000, 4}, {50_000, 2}} {
		server, project := planstep(binary), repository{files: size.files}
		serve := server.prepare
		server.prepare = func(dir string) (*exec.Cmd, error) {
			if project.dir = dir; project.fill() != nil {
				return nil, project.err
			}
			return serve(dir)
		}
		p, err := server.start(scratch)
		if err != nil {
			return err
		}
		p.begin(2*timedReports + 1)
		firsts = append(firsts, fmt.Sprintf("%.0f ms with %d files", milliseconds(p.took), size.files))
		for _, work := range []string{"committed", "uncommitted"} {
			report, status := project.timeReports(p, work == "committed")
			v := ratio(report, status, size.most, "`git status`")
			fmt.Fprintf(out, "| %d | %s | %.1f ms | %.1f ms | %s | %s |\n",
				size.files, work, report, status, v.target, v.outcome)
		}
		// A report whose snapshot failed would be quick too.
		last := args{"plan_id": p.driver.(*planstepDriver).latest.PlanID, "step_id": fmt.Sprint(project.edits)}
		p.call("get_plan", last, project.file(project.files+project.edits))
		p.fail(project.err)
		if err := p.stop(); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "\nA repository's first plan, which copies its files, took %s.\n",
		strings.Join(firsts, " and "))
	return err
}

// repository keeps its first error.
type repository struct {
	dir          string
	files, edits int
	err          error
}

func (r *repository) file(n int) string {
	folder := n / filesPerFolder
	return fmt.Sprintf("area%d/part%d/file%d.go", folder/filesPerFolder, folder, n)
}

func (r *repository) write(n int) {
	path := filepath.Join(r.dir, r.file(n))
	if r.err == nil {
		r.err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if r.err == nil {
		r.err = os.WriteFile(path, fmt.Appendf(nil, "// File %d, edit %d\n%s\n", n, r.edits, prose(1000)), 0o644)
	}
}

func (r *repository) git(arguments ...string) time.Duration {
	cmd := command(r.dir, append([]string{
		"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0",
	}, arguments...)...)
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil && r.err == nil {
		r.err = fmt.Errorf("git %s: %w: %s", arguments[0], err, output)
	}
	return time.Since(began)
}

func (r *repository) commit() {
	r.git("add", "-A")
	r.git("commit", "-qm", "Work")
}

// fill leaves the repository as a clone is: packed, and with files older than the index, which git need not read again.
func (r *repository) fill() error {
	for n := range r.files {
		r.write(n)
	}
	r.git("init", "-q")
	time.Sleep(time.Second)
	r.commit()
	r.git("repack", "-adq", "--window=0")
	return r.err
}

// timeReports returns the median times of a report and of git status, which take turns.
func (r *repository) timeReports(p *process, committed bool) (report, status float64) {
	var reports, statuses []float64
	for range timedReports {
		r.edits++
		for i := range 3 {
			r.write((r.edits*7 + i*r.files/3) % r.files)
		}
		r.write(r.files + r.edits)
		if committed {
			r.commit()
		}
		reports = append(reports, milliseconds(p.advance(result)))
		statuses = append(statuses, milliseconds(r.git("status", "--porcelain")))
	}
	return median(reports), median(statuses)
}
