package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/gitstate"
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
func (e *Engine) noteChanges(ctx context.Context, standings []CheckStanding) {
	const mostCompared = 20
	trees, digests := map[string]*gitstate.Tree{}, map[[2]string]string{}
	for i, s := range standings {
		// That a file exists does not depend on the others.
		if s.Files == "" || !gate.IsCommand(s.Name) {
			continue
		}
		on := [2]string{s.Dir, s.Commit}
		if _, compared := digests[on]; !compared && len(digests) < mostCompared {
			if _, seen := trees[s.Dir]; !seen {
				trees[s.Dir] = e.Marked().Look(ctx, s.Dir)
			}
			digests[on] = ""
			if tree := trees[s.Dir]; tree != nil {
				if digest, err := tree.Digest(ctx, s.Commit); err == nil {
					digests[on] = digest
				}
			}
		}
		standings[i].ChangedSince = digests[on] != "" && digests[on] != s.Files
	}
}

// workExhibits show a person what has been done so far: the files changed, and how the checks stand.
func (e *Engine) workExhibits(ctx context.Context, planID string) (exhibits []plan.Exhibit) {
	const mostWorktrees = 10
	var standings []CheckStanding
	var dirs []string
	var began time.Time
	var firstCommit string
	// If the plan cannot be read, the hold cannot be either.
	_ = e.View(ctx, planID, func(p *plan.Plan, _ time.Time) error {
		standings, dirs, began, firstCommit = latestRuns(p), p.Worktrees(), p.Created, p.Charter().FirstCommit
		return nil
	})
	for _, s := range standings {
		if s.Files != "" && !slices.Contains(dirs, s.Dir) {
			dirs = append(dirs, s.Dir)
		}
	}
	for _, dir := range dirs[:min(len(dirs), mostWorktrees)] {
		if paths := e.changedFiles(ctx, dir, firstCommit, began); len(paths) > 0 {
			exhibits = append(exhibits, listExhibit("Files changed since the plan began, in "+dir, paths))
		}
	}
	e.noteChanges(ctx, standings)
	var lines []string
	for _, s := range standings {
		lines = append(lines, s.String())
	}
	if lines != nil {
		exhibits = append(exhibits, listExhibit("How the checks stand", lines))
	}
	return exhibits
}

func (e *Engine) changedFiles(ctx context.Context, dir, firstCommit string, began time.Time) []string {
	tree := e.Marked().Look(ctx, dir)
	if tree == nil {
		return nil
	}
	paths, err := tree.ChangedSince(ctx, cmp.Or(firstCommit, tree.Commit), began)
	if err != nil {
		const caveat = "(git cannot compare with the plan's first commit, so these are only the uncommitted)"
		return append([]string{caveat}, paths...)
	}
	return paths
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
