//go:build unix

package pddl

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/pddltest"
)

const processorTimeEach = 5 * time.Second

// BenchmarkCoverage counts the generated problems that are solved in 5 s of processor time each.
func BenchmarkCoverage(b *testing.B) {
	for _, family := range pddltest.Families() {
		b.Run(family.Name, func(b *testing.B) {
			var problems []string
			for size := 1; size <= pddltest.Sizes; size++ {
				problems = append(problems, family.Problem(size))
			}
			cover(b, pddltest.Domain(family.Name), problems)
		})
	}
}

// BenchmarkFolders does the same for each folder in $PDDL_BENCH that has a domain.pddl, and p01.pddl onwards.
func BenchmarkFolders(b *testing.B) {
	if os.Getenv("PDDL_BENCH") == "" {
		b.Skip("PDDL_BENCH names no folder")
	}
	read := func(path string) string {
		content, err := os.ReadFile(path)
		require.NoError(b, err)
		return string(content)
	}
	domains, _ := filepath.Glob(filepath.Join(os.Getenv("PDDL_BENCH"), "*", "domain.pddl"))
	for _, domain := range domains {
		var problems []string
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(domain), "p[0-9][0-9].pddl"))
		for _, path := range paths {
			problems = append(problems, read(path))
		}
		b.Run(filepath.Base(filepath.Dir(domain)), func(b *testing.B) { cover(b, read(domain), problems) })
	}
}

func cover(b *testing.B, domain string, problems []string) {
	solved, actions, began, log := 0, 0, processorTime(), ""
	for b.Loop() {
		for i, problem := range problems {
			start := processorTime()
			ctx, stop := withProcessorTime(processorTimeEach)
			plan, err := Planner{Timeout: time.Hour}.Solve(ctx, read(b, domain, problem))
			stop()
			if log += fmt.Sprintf(" %d:%.2fs", i+1, (processorTime() - start).Seconds()); err != nil {
				log += fmt.Sprintf(" (%v)", err)
			} else {
				solved, actions = solved+1, actions+len(plan)
			}
		}
	}
	b.Log(log)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(solved)/float64(b.N), "solved")
	b.ReportMetric(float64(actions)/float64(b.N), "actions")
	b.ReportMetric((processorTime()-began).Seconds()/float64(b.N), "cpu-s")
}

func withProcessorTime(limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	end := processorTime() + limit
	go func() {
		defer cancel()
		for ctx.Err() == nil && processorTime() < end {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	return ctx, cancel
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
