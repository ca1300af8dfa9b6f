package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The aims for an operation at ten times its usual size.
const (
	mostRatio   = 12
	longestWait = 250 * time.Millisecond
)

// operation is something to measure at its usual size and at ten times that.
type operation struct {
	name  string
	usual int
	// prepare fills a fresh store, and returns the part to be timed.
	prepare func(t *trial, size int) func()
}

// sample is an operation's time, and the longest that another process waited meanwhile.
type sample struct{ took, waited time.Duration }

// scaled is an operation as measured at both sizes.
type scaled struct {
	operation
	atUsual, atLarge sample
}

func (s scaled) ratio() float64        { return float64(s.atLarge.took) / float64(s.atUsual.took) }
func (s scaled) waited() time.Duration { return max(s.atUsual.waited, s.atLarge.waited) }

// runScale prints each row to standard error as its operation ends, and then a table of the worst to out.
// The larger size, which takes most of the time, is measured again only while it misses an aim.
func runScale(out io.Writer, dir, only string) error {
	binary, err := filepath.Abs(filepath.Join(".tools", "bench", "planstep"))
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	var all []scaled
	for _, op := range slices.Concat(reports, revisions, reads, decisions, transfers) {
		if !strings.Contains(op.name, only) {
			continue
		}
		usual, err := op.quickest(binary, dir, op.usual, func(sample) bool { return false })
		if err != nil {
			return err
		}
		large, err := op.quickest(binary, dir, 10*op.usual, func(s sample) bool {
			return s.took <= mostRatio*usual.took && s.waited <= longestWait
		})
		if err != nil {
			return err
		}
		all = append(all, scaled{op, usual, large})
		fmt.Fprintln(os.Stderr, all[len(all)-1])
	}
	_, _ = fmt.Fprintf(out, "| Operation | N | At N | At 10 N | Ratio, aim ≤ %d× | "+
		"Another process's longest wait, aim ≤ %v |\n|---|--:|--:|--:|--:|--:|\n", mostRatio, longestWait)
	for _, row := range worstOf(all) {
		_, _ = fmt.Fprintln(out, row)
	}
	_, err = fmt.Fprintf(out, "\nThese are the worst of %d operations, and all that miss an aim.\n", len(all))
	return err
}

// worstOf keeps the three highest ratios, the three longest waits, and every miss.
func worstOf(all []scaled) []scaled {
	const most = 3
	return slices.DeleteFunc(slices.Clone(all), func(s scaled) bool {
		steeper, longer := 0, 0
		for _, other := range all {
			if other.ratio() > s.ratio() {
				steeper++
			}
			if other.waited() > s.waited() {
				longer++
			}
		}
		return steeper >= most && longer >= most && s.ratio() <= mostRatio && s.waited() <= longestWait
	})
}

// quickest takes the least of three rounds, since whatever else the machine does only adds to the figures.
func (op operation) quickest(binary, dir string, size int, enough func(sample) bool) (least sample, _ error) {
	for range 3 {
		took, waited, err := op.measure(binary, dir, size)
		if err != nil {
			return least, fmt.Errorf("%s: %w", op.name, err)
		}
		least = sample{min(cmp.Or(least.took, took), took), min(cmp.Or(least.waited, waited), waited)}
		if enough(least) {
			break
		}
	}
	return least, nil
}

// String is its row in the table.
func (s scaled) String() string {
	ms := func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
	judged := func(figure string, met bool) string {
		if met {
			return figure
		}
		return "**missed** (" + figure + ")"
	}
	ratio, waited := s.ratio(), s.waited()
	return fmt.Sprintf("| %s | %d | %s | %s | %s | %s |", s.name, s.usual, ms(s.atUsual.took), ms(s.atLarge.took),
		judged(fmt.Sprintf("%.1f×", ratio), ratio <= mostRatio), judged(ms(waited), waited <= longestWait))
}

// measure times the operation while a second server writes to a plan of its own in the same store.
func (op operation) measure(binary, dir string, size int) (took, waited time.Duration, err error) {
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(scratch)
	t := &trial{binary: binary, store: filepath.Join(scratch, "plans.db")}
	server := contender{
		name: "planstep",
		prepare: func(dir string) (*exec.Cmd, error) {
			t.dir = cmp.Or(t.dir, dir)
			return t.command(dir, "serve"), nil
		},
		drive: func(*session, string) driver { return nil },
	}
	first, err := server.start(scratch)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = cmp.Or(err, first.stop()) }()
	second, err := server.start(scratch)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = cmp.Or(err, second.stop()) }()
	neighbour := &trial{session: second.session}
	neighbour.create(chain(1))
	t.session = first.session
	defer t.stopInspector()
	timed := op.prepare(t, size)

	done := make(chan time.Duration, 1)
	go func() {
		began := time.Now()
		timed()
		done <- time.Since(began)
	}()
	for {
		neighbour.tool("execute_step", args{"step_id": id(0)}, "claim") // renews the lease, which is a write
		waited = max(waited, neighbour.took)
		select {
		case took = <-done:
			return took, waited, nil
		case <-time.After(5 * time.Millisecond):
		}
	}
}
