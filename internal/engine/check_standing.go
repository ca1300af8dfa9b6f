package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// CheckStanding is the latest run of one of a plan's checks.
type CheckStanding struct {
	StepID string `json:"step_id,omitempty"`
	plan.CheckRun
	// ChangedSince is true if the files in its folder are known to differ from those that it ran on.
	ChangedSince bool `json:"changed_since,omitempty"`
}

func (c CheckStanding) String() string {
	outcome := "failed"
	if c.Passed {
		outcome = "passed"
	}
	occasion := "at closing"
	if c.StepID != "" {
		occasion = "for step " + text.Quote(c.StepID)
	}
	sentence := strings.TrimSpace(fmt.Sprintf("Check %s %s %s %s", text.Quote(c.Name), outcome, occasion, c.Where()))
	if c.ChangedSince {
		sentence += ", and files have changed since"
	}
	return sentence + "."
}

func latestRuns(p *plan.Plan) (standings []CheckStanding) {
	for _, latest := range p.LatestRuns() {
		latest.Run.Output = ""
		standings = append(standings, CheckStanding{StepID: latest.StepID, CheckRun: latest.Run})
	}
	return standings
}

// noteChanges starts git, and so must not be called inside a transaction.
func (e *Engine) noteChanges(ctx context.Context, planID string, standings []CheckStanding) {
	const mostFolders = 20
	present, changed := map[string]string{}, map[[2]string]bool{}
	for i, s := range standings {
		// That a file exists does not depend on the others.
		if !gate.IsCommand(s.Name) || !e.snapshots.Has(s.Files) {
			continue
		}
		if _, seen := present[s.Dir]; !seen && len(present) < mostFolders {
			present[s.Dir] = e.glanceAt(ctx, planID, s.Dir).Tree
		}
		on := [2]string{s.Dir, s.Files}
		if _, compared := changed[on]; !compared {
			changes, _ := e.changes(ctx, s.Dir, s.Files, present[s.Dir])
			changed[on] = len(changes) > 0
		}
		standings[i].ChangedSince = changed[on]
	}
}

// workExhibits show a person what has been done so far: the files changed, and how the checks stand.
// It starts git, and so must not be called inside a transaction.
func (e *Engine) workExhibits(ctx context.Context, planID string) (exhibits []plan.Exhibit) {
	var standings []CheckStanding
	// If the plan cannot be read, the hold cannot be either.
	_ = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		standings = latestRuns(p)
		return nil
	})
	work, _ := e.WorkOf(ctx, planID, "")
	for _, folder := range work.Folders {
		paths := folder.Paths()
		if folder.Unknown {
			paths = []string{"(not known: a snapshot is missing)"}
		}
		if len(paths) > 0 {
			exhibits = append(exhibits, listExhibit("Files changed since the plan began, in "+folder.Dir, paths))
		}
	}
	e.noteChanges(ctx, planID, standings)
	var lines []string
	for _, s := range standings {
		lines = append(lines, s.String())
	}
	if lines != nil {
		exhibits = append(exhibits, listExhibit("How the checks stand", lines))
	}
	return exhibits
}

func listExhibit(title string, entries []string) plan.Exhibit {
	const most = 50
	var lines []string
	for _, entry := range entries[:min(len(entries), most)] {
		lines = append(lines, text.Line(entry))
	}
	if len(entries) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(entries)-most))
	}
	return plan.Exhibit{Title: title, Text: strings.Join(lines, "\n")}
}
