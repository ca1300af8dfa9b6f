package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/steptree"
	"github.com/planstep/planstep/plan"
)

// EnterFrames moves to the terminal's other page, with no cursor and no wrapping. LeaveFrames undoes it.
const (
	EnterFrames = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	LeaveFrames = "\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Frame redraws the whole terminal with the part of a plan where the work is,
// and its latest events. Trouble, if any, says why the plan may be out of date.
func (s Screen) Frame(p *engine.WholePlan, trouble string) string {
	const latest = 3
	top := []string{s.paint(bold, s.fit(p.Goal, 0)), s.standing(p), ""}
	bottom := []string{""}
	for _, event := range p.History[max(len(p.History)-min(latest, s.Height/8), 0):] {
		bottom = append(bottom, s.eventLine(event))
	}
	switch {
	case trouble != "":
		bottom = append(bottom, s.paint(red, s.fit(trouble, 0)))
	case len(p.Held) > 0 || p.PlanHeld:
		bottom = append(bottom, s.heldHint(p))
	case len(p.Asking) > 0:
		bottom = append(bottom, s.answerHint(p.ID, p.Asking[0]))
	default:
		bottom = append(bottom, s.paint(dim, "q or Ctrl-C stops watching."))
	}
	lines := slices.Concat(top, s.window(s.stepLines(p), focus(p), s.Height-len(top)-len(bottom)), bottom)
	const home, eraseLine, eraseBelow = "\x1b[H", "\x1b[2K", "\x1b[J"
	lines = lines[:min(len(lines), s.Height)]
	return home + eraseLine + strings.Join(lines, "\r\n"+eraseLine) + eraseBelow
}

// focus is the line of the step that most deserves to be in view.
func focus(p *engine.WholePlan) int {
	rows := steptree.Rows(p.Steps)
	for _, status := range []plan.Status{plan.InProgress, plan.NeedsApproval, plan.NeedsInput, plan.Blocked, plan.Pending} {
		// A parent is pending for as long as its children are worked on.
		shows := func(row *steptree.Row) bool {
			done, total := row.Progress()
			return row.Status == status && (status != plan.Pending || done == total)
		}
		if i := slices.IndexFunc(rows, shows); i >= 0 {
			return i
		}
	}
	return len(p.Steps) - 1
}

// window keeps the lines round one of them that fit, and counts those it leaves out.
func (s Screen) window(lines []string, around, room int) []string {
	if room = max(room, 3); len(lines) <= room {
		return lines
	}
	start := min(max(around-room/3, 0), len(lines)-room)
	shown := slices.Clone(lines[start : start+room])
	if start > 0 {
		shown[0] = s.paint(dim, fmt.Sprintf("… %d above", start+1))
	}
	if below := len(lines) - start - room; below > 0 {
		shown[room-1] = s.paint(dim, fmt.Sprintf("… %d below", below+1))
	}
	return shown
}
