package gate

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVerdictEndsAtTheFirstGateThatDidNotPass(t *testing.T) {
	slow := acting("sleep")
	slow.Timeout = 10 * time.Millisecond
	judge := Judge{Turns: make(chan struct{}, 1), Catalog: Catalog{Commands: map[string]Command{
		"good": acting("echo"), "bad": acting("fail"), "flaky": acting("flake"), "slow": slow,
		"missing": {Run: []string{"no-such-program"}},
	}}}
	for name, c := range map[string]struct {
		gates     []string
		secondTry bool
		runs      []string
		passed    bool
	}{
		"no gate":      {passed: true},
		"both kinds":   {gates: []string{"file:a", "good"}, runs: []string{"file:a true 1", "good true 1"}, passed: true},
		"a failure":    {gates: []string{"good", "bad", "file:a"}, runs: []string{"good true 1", "bad false 1"}},
		"unknown":      {gates: []string{"other", "good"}, runs: []string{"other false 1"}},
		"cannot start": {gates: []string{"missing"}, runs: []string{"missing false 1"}},
		"timed out":    {gates: []string{"slow"}, runs: []string{"slow false 1"}},
		"one try":      {gates: []string{"flaky"}, runs: []string{"flaky false 1"}},
		"second try":   {gates: []string{"flaky"}, secondTry: true, runs: []string{"flaky true 2"}, passed: true},
		"fails twice":  {gates: []string{"good", "bad"}, secondTry: true, runs: []string{"good true 1", "bad false 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			place := newPlace(t)
			write(t, place.Dir, "a", "text")
			verdict, err := judge.Decide(t.Context(),
				Case{Place: place, Dir: place.Dir, Gates: c.gates, SecondTry: c.secondTry})
			require.NoError(t, err)
			var runs []string
			for _, run := range verdict.Runs {
				runs = append(runs, fmt.Sprintln(run.Name, run.Passed, map[bool]int{false: 1, true: 2}[run.SecondTry]))
				assert.Equal(t, place.Dir, run.Dir)
			}
			for i := range c.runs {
				c.runs[i] += "\n"
			}
			assert.Equal(t, c.runs, runs)
			assert.Equal(t, c.passed, verdict.Passed())
		})
	}
}

func TestAJudgeThatIsStoppedGivesNoVerdict(t *testing.T) {
	t.Parallel()
	place := newPlace(t)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	_, err := Judge{}.Decide(ctx, Case{Place: place, Dir: place.Dir, Gates: []string{"file:a"}})
	assert.ErrorIs(t, err, context.Canceled)
}
