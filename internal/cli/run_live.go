package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/planstep/planstep/internal/review"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

// liveLines prints a run's progress. On a terminal it keeps a line for each worker, and the totals, below that.
type liveLines struct {
	out io.Writer

	mu    sync.Mutex
	drawn []string
}

func (l *liveLines) tell(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draw(text.Printable(line)+"\n", l.drawn)
}

func (l *liveLines) show(r plan.Run, h plan.Header) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var lines []string
	if screen := display.Of(l.out); screen.Height > 0 && r.Ended.IsZero() {
		lines = describeRun(r, h, time.Now())
		lines = lines[max(0, len(lines)-screen.Height+1):]
		for i, line := range lines { // one that wrapped could not be erased
			lines[i] = runewidth.Truncate(text.Printable(text.Line(line)), screen.Width-1, "…")
		}
	}
	if !slices.Equal(lines, l.drawn) {
		l.draw("", lines)
	}
}

// draw erases the live lines, and prints some text and then the new ones, all in one write.
func (l *liveLines) draw(printed string, lines []string) {
	if len(l.drawn) > 0 {
		printed = fmt.Sprintf("\r\x1b[%dA\x1b[J", len(l.drawn)) + printed
	}
	for _, line := range lines {
		printed += line + "\n"
	}
	l.drawn = lines
	_, _ = io.WriteString(l.out, printed) // a run outlasts its terminal
}

func describeRun(r plan.Run, h plan.Header, now time.Time) (lines []string) {
	since := func(then time.Time) time.Duration { return max(0, now.Sub(then).Truncate(time.Second)) }
	var queued []string
	for _, task := range slices.SortedStableFunc(slices.Values(r.Tasks), func(a, b plan.RunTask) int {
		return a.Worker - b.Worker
	}) {
		who, what := "  ", task.StepID+" "+task.Title
		if task.Worker > 0 {
			who = fmt.Sprintf("%2d", task.Worker)
		}
		if task.Phase == plan.PhaseQueued {
			queued = append(queued, task.StepID)
		} else {
			lines = append(lines, fmt.Sprintf("%s │ %s %s │ %s", who, task.Phase, since(task.Since), what))
		}
	}
	if queued != nil {
		lines = append(lines, "   │ queued │ "+strings.Join(queued, ", "))
	}
	if r.Pause != nil {
		lines = append(lines, fmt.Sprintf("   │ paused until %s │ %s", run.Clock(r.Pause.Until), r.Pause.Reason))
	}
	totals := fmt.Sprintf("%s, %s", plan.ProgressText(h.Done, h.Total, h.Skipped), since(r.Began))
	if total := r.Spent.Total(); total.Starts > 0 {
		totals += ", " + review.DescribeTally(total)
	}
	return append(lines, totals)
}
