package gate

import (
	"context"
	"slices"

	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// Judge decides whether a folder's files pass a list of gates. It serves a step's checks,
// the closing of a plan and the landing of a commit alike.
type Judge struct {
	Catalog Catalog
	// Turns bounds the commands that run at once by its capacity. With none there is no bound.
	Turns chan struct{}
	// NoteFiles, if set, writes into runs which files they were made on.
	NoteFiles func(ctx context.Context, dir string, runs []plan.CheckRun)
}

// Case is what a Judge is asked.
type Case struct {
	// Place defines the gates. Dir has the files: it is Place.Dir, or another checkout of that repository.
	Place workspace.Place
	Dir   string
	// Gates are the names of checks, in the order in which they decide.
	Gates []string
	// SecondTry runs a command that fails once more before that counts.
	SecondTry bool
	// Review serves the gates that are reviewers'. They come last, since they cost most and read the others' results.
	Review Reviewing
	// Passed are runs on the same files that a reviewer should know of.
	Passed []plan.CheckRun
}

// Reviewing has a reviewer judge the work that a case is about. After an error it has not been judged.
type Reviewing func(ctx context.Context, name string, check Command, passed []plan.CheckRun) (plan.CheckRun, error)

// Verdict is the runs of a case's gates, up to the first that did not pass.
type Verdict struct{ Runs []plan.CheckRun }

// Passed reports whether every gate passed.
func (v Verdict) Passed() bool {
	return !slices.ContainsFunc(v.Runs, func(run plan.CheckRun) bool { return !run.Passed })
}

// Decide gives a verdict. A gate that cannot decide, because it is unknown, does not start or times out, has
// not passed. An error is no failure of the work: ctx has ended, or a reviewer is out of order.
func (j Judge) Decide(ctx context.Context, c Case) (Verdict, error) {
	var verdict Verdict
	for _, name := range slices.Concat(j.Catalog.SplitReviews(c.Place, c.Gates)) {
		var run plan.CheckRun
		if check, is := j.Catalog.Review(c.Place, name); is && c.Review != nil {
			var err error
			if run, err = c.Review(ctx, name, check, slices.Concat(c.Passed, verdict.Runs)); err != nil {
				return Verdict{}, err
			}
		} else if run = j.try(ctx, c, name); !run.Passed && c.SecondTry && IsCommand(name) {
			run = j.try(ctx, c, name)
			run.SecondTry = true
		}
		run.Dir = c.Dir
		if verdict.Runs = append(verdict.Runs, run); !run.Passed {
			break
		}
	}
	// The files are looked at afterwards, so that what a check writes is no later change.
	if j.NoteFiles != nil && verdict.Runs != nil {
		j.NoteFiles(ctx, c.Dir, verdict.Runs)
	}
	if ctx.Err() != nil {
		return Verdict{}, ctx.Err()
	}
	return verdict, nil
}

// try has a command wait its turn. Its time-out starts when it does.
func (j Judge) try(ctx context.Context, c Case, name string) plan.CheckRun {
	if IsCommand(name) && cap(j.Turns) > 0 {
		select {
		case j.Turns <- struct{}{}:
			defer func() { <-j.Turns }()
		case <-ctx.Done():
			return plan.CheckRun{Name: name, ExitCode: noExitCode}
		}
	}
	return j.Catalog.Run(ctx, c.Place, c.Dir, name)
}
