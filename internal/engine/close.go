package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/plan"
)

// closer is a call that closes a plan: an answer, or a finished checklist.
type closer struct {
	planID, agent string
	partial       bool
	// heedless is true for a caller that reads no messages, which therefore do not stop it.
	heedless bool
	// forRun is true for a heedless caller that is stopped by a note which nobody has read.
	forRun bool
	// apply reports false for a repeat.
	apply func(*plan.Plan, plan.Call) (bool, error)
}

// closed is what came of a closer.
type closed struct {
	plan.Overview
	repeated bool
	// by is the call that was applied or refused.
	by *closer
	// events and files are how the plan and its worktrees stood at a refusal.
	events int
	files  inspected
}

// close is the one door by which a stored plan is closed under its owner's rules. It returns
// jobs.ErrRunning while the required checks run. Calls on one plan share a run, and the latest closes it.
func (e *Engine) close(ctx context.Context, c *closer) (closed, error) {
	if err := e.Require(Executor); err != nil {
		return closed{}, err
	}
	key, deadline := e.JobKey(c.planID), time.Now().Add(e.Patience)
	for {
		if e.closing.Find(key) != nil {
			e.closers.Store(key, c)
		} else if err := e.readBeforeClosing(ctx, c); err != nil {
			return closed{}, err
		}
		began := false
		outcome, err := e.closing.Do(ctx, e, jobs.Call[closed]{
			Key: key, Patience: time.Until(deadline),
			Begin: func() (jobs.Task[closed], error) {
				began = true
				return e.beginClosing(ctx, key, c)
			},
		})
		if errors.Is(err, jobs.ErrRunning) {
			overview, unread := e.Overview(ctx, c.planID)
			return closed{Overview: overview}, cmp.Or(unread, err)
		}
		if e.closing.Find(key) == nil {
			e.closers.CompareAndDelete(key, c)
		}
		if outcome.by == nil || began && outcome.by == c || err != nil && e.stillRefused(ctx, c, outcome) {
			return outcome, err
		}
	}
}

// stillRefused reports whether a refusal that waited to be collected holds for this call, and for the files
// as they are.
func (e *Engine) stillRefused(ctx context.Context, c *closer, refused closed) (holds bool) {
	err := e.View(ctx, c.planID, func(p *plan.Plan, _ time.Time) error {
		holds = p.Events == refused.events && c.partial == refused.by.partial
		return nil
	})
	return err != nil || holds && !e.outOfDate(ctx, refused.files)
}

// beginClosing closes a plan for which no files need a look. For any other it changes
// nothing, and returns the work of looking at them.
func (e *Engine) beginClosing(ctx context.Context, key string, c *closer) (task jobs.Task[closed], err error) {
	var due *inspection
	var done *work
	var before plan.Header
	var unread plan.Refusal
	err = e.write(ctx, Executor, func(t *txn) error {
		return t.change(c.planID, c.agent, func(p *plan.Plan, call plan.Call) (err error) {
			if due, err = t.inspectionOf(p, call, c.partial); err != nil {
				return err
			}
			if before, done = p.Header, e.workOf(p, due != nil && len(due.required) > 0); due != nil || done != nil {
				return nil
			}
			if !p.State.Closed() {
				p.NoteFindings(call, nil, fromFiles...) // an earlier try may have had more to compare
			}
			if unread = c.refuseUnread(p, call); unread == nil {
				task.Answer, err = c.finish(p, call)
			}
			return err
		})
	})
	if err == nil && (due != nil || done != nil) {
		e.closers.Store(key, c)
		task.Work = func(ctx context.Context) (closed, jobs.Stamp, error) {
			seen, err := e.lookAtFiles(ctx, due, done)
			latest, ok := e.closers.LoadAndDelete(key)
			if err != nil {
				return closed{}, jobs.Expired(), err
			} else if ok {
				c = latest.(*closer)
			}
			return e.finishClosing(ctx, c, before, seen)
		}
	}
	return task, cmp.Or(err, worded(unread.Err()))
}

// refuseUnread leaves a plan that could not close anyway to the refusal that says so.
func (c *closer) refuseUnread(p *plan.Plan, call plan.Call) plan.Refusal {
	switch {
	case p.Aggregable(call.Now, c.partial) != nil:
		return nil
	case c.forRun:
		return p.RefuseUnreadNotes()
	case c.heedless:
		return nil
	}
	return p.RefuseUnread(call)
}

func (c *closer) finish(p *plan.Plan, call plan.Call) (closed, error) {
	stored, err := c.apply(p, call)
	return closed{Overview: p.Overview(call.Now), repeated: !stored, by: c}, err
}

// inspectionOf returns what the rules ask before a plan closes, or nil if they ask nothing.
func (t *txn) inspectionOf(p *plan.Plan, call plan.Call, partial bool) (*inspection, error) {
	if p.State.Closed() {
		return nil, nil
	}
	if err := p.Aggregable(call.Now, partial); err != nil {
		return nil, err
	}
	rules, err := t.engine.RulesOf(p)
	if err == nil && rules.ApprovePlans {
		err = p.RefuseUnapproved()
	}
	if err != nil || !rules.OnFiles() {
		return nil, err
	}
	e := t.engine
	due := &inspection{place: e.livingPlace(e.placeOf(p)), dirs: e.closingDirs(p), partial: partial}
	// A checklist has no person's steps to judge by, and a plan with steps left is known to fall short.
	if due.required, due.reviews = e.Checks.SplitReviews(due.place, rules.Required()); p.Checklist || p.Done < p.Total {
		due.reviews = nil
	}
	due.guard = e.guardOf(p, rules)
	return due, nil
}

// look is what the files showed at a try to close.
type look struct {
	// ruled is nil if no rule asked about them.
	ruled *findings
	work  plan.Findings
}

func (e *Engine) lookAtFiles(ctx context.Context, due *inspection, done *work) (seen look, _ error) {
	if due != nil {
		found, err := e.inspect(ctx, due)
		if err != nil {
			return seen, err
		}
		if seen.ruled = &found; done != nil {
			done.byChecks = append(done.byChecks, found.written...)
			for _, folder := range found.files.folders {
				// The work is judged on the files that the checks passed on, if git has listed them.
				if folder.Commit != "" {
					done.now[folder.Dir] = folder.Tree
				}
			}
		}
	}
	seen.work = e.judgeWork(ctx, done)
	return seen, ctx.Err()
}

// finishClosing commits what was found, and closes the plan if that allows it.
func (e *Engine) finishClosing(
	ctx context.Context, c *closer, before plan.Header, seen look,
) (closed, jobs.Stamp, error) {
	found := cmp.Or(seen.ruled, &findings{})
	var outcome closed
	var refusal plan.Refusal
	err := e.write(ctx, Executor, func(t *txn) error {
		return t.change(c.planID, c.agent, func(p *plan.Plan, call plan.Call) (err error) {
			if p.State.Closed() {
				outcome, err = c.finish(p, call)
				return err
			}
			if p.Revision != before.Revision || p.Done != before.Done {
				return plan.Refuse(plan.StaleRevision, "",
					"The plan changed while its files were checked, so it was not closed. Close it again.")
			}
			// Any refusal brings the agent its messages, so one for a worse cause serves too.
			unread := c.refuseUnread(p, call)
			p.NoteFindings(call, seen.work, fromFiles...)
			p.NoteFindings(call, found.testsAdded(), plan.FindingTestsAdded)
			if seen.ruled != nil && (unread == nil || !c.partial) {
				inspection := plan.Inspection{Runs: found.runs, Written: found.written, Difference: found.difference}
				refusal = p.NoteInspection(call, inspection, c.partial)
			}
			if refusal == nil {
				refusal = unread
			}
			if refusal != nil {
				outcome = closed{Overview: p.Overview(call.Now), by: c, events: p.Events, files: found.files}
			} else if outcome, err = c.finish(p, call); err != nil {
				return err
			}
			return t.carryCompared(p, call, found.comparison)
		})
	})
	if err != nil {
		return closed{}, jobs.Expired(), err
	} else if refusal != nil {
		return outcome, jobs.Stamp{}, worded(refusal) // stillRefused knows when it is out of date
	}
	return outcome, jobs.Expired(), nil
}

// closingDirs are the worktrees whose files count: this server's, and those where the work was done.
func (e *Engine) closingDirs(p *plan.Plan) []string {
	if e.caller.tipDir != "" {
		return []string{e.caller.tipDir} // a checkout of the branch's tip, which has all that landed
	}
	own := cmp.Or(e.ownWorktree(p), p.Dir)
	if dirs := existing(append(p.CompletedIn(), own)); len(dirs) > 0 {
		return dirs
	}
	return []string{p.Workspace} // if that is gone too, the checks fail there
}

// existing returns those of the folders that exist, once each.
func existing(dirs []string) []string {
	return slices.DeleteFunc(lists.SortedSet(dirs), func(dir string) bool {
		info, err := os.Stat(dir)
		return errors.Is(err, os.ErrNotExist) || err == nil && !info.IsDir()
	})
}
