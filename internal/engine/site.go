package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// site is what a take or a report reads of its plan first, so that it can do the slow things outside the store's lock.
type site struct {
	planID, agent string
	place         workspace.Place
	// dir is the folder in which the caller works. badDir says why it is not the one that the call names.
	dir    string
	badDir error
	// outlook is nil if no snapshot is to be taken.
	outlook *plan.Outlook
	// file is the linked file of a plan that is open, and news what has changed in it.
	file string
	news News
	// checked is true if the report may have checks to pass.
	checked bool
	// schemas are those that the report's output must match, and outputs has the outcomes.
	schemas []json.RawMessage
	outputs *schema.Matcher
}

// quick reports whether a call has nothing to do outside the lock.
func (at site) quick() bool {
	return at.outlook == nil && at.file == "" && !at.checked && at.schemas == nil && at.badDir == nil
}

// move is a take or a report, as it is applied to a plan.
type move func(*txn, *plan.Plan, plan.Call) error

func requestOf(args validate.ExecuteArgs) plan.Request {
	return plan.Request{StepIDs: args.Steps(), Reports: args.Status != ""}
}

// locate finds the site of a take or a report.
func (e *Engine) locate(ctx context.Context, args validate.ExecuteArgs) (at site, err error) {
	if err := e.Require(Executor); err != nil {
		return at, err
	}
	err = e.read(ctx, func(t *txn) (err error) {
		at, err = t.locate(args, requestOf(args))
		return err
	})
	return at, err
}

// locateOrMove is locate, but goes on to make a quick move in the same transaction.
func (e *Engine) locateOrMove(ctx context.Context, args validate.ExecuteArgs, m move) (at site, moved bool, err error) {
	if inRepository(e.Place.Dir) { // where a move takes a snapshot
		at, err = e.locate(ctx, args)
		return at, false, err
	}
	err = e.write(ctx, Executor, func(t *txn) error {
		p, call, err := t.open(args.PlanID, args.Agent)
		if err != nil {
			return err
		}
		at = t.siteOf(p, call, args, requestOf(args))
		if moved = at.quick(); !moved {
			return nil
		}
		call.Agent, call.Worktree = at.agent, at.dir
		return t.apply(p, call, func(p *plan.Plan, call plan.Call) error { return m(t, p, call) })
	})
	return at, moved, err
}

// inRepository errs towards true, which costs only a try at a snapshot. Knowing for sure is a fifth of a report's time.
func inRepository(dir string) bool {
	for below := ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}

func (t *txn) locate(args validate.ExecuteArgs, request plan.Request) (site, error) {
	p, call, err := t.open(args.PlanID, args.Agent)
	if err != nil {
		return site{}, err
	}
	return t.siteOf(p, call, args, request), nil
}

func (t *txn) siteOf(p *plan.Plan, call plan.Call, args validate.ExecuteArgs, request plan.Request) site {
	at := site{planID: p.ID, place: t.engine.livingPlace(t.engine.placeOf(p))}
	if !p.State.Closed() {
		at.file = p.File
	}
	if args.Dir != "" {
		request.Dir, at.badDir = at.place.Worktree(args.Dir)
	}
	call.Agent = args.Agent
	steps := p.Place(&call, request)
	if call.Worktree != call.Via && !isFolder(call.Worktree) {
		call.Worktree = call.Via // the attempt's worktree has been removed
	}
	call.Worktree = cmp.Or(call.Worktree, at.place.Dir)
	at.agent, at.dir = call.Agent, call.Worktree
	if !p.State.Closed() && !t.engine.caller.onBranch && inRepository(at.dir) {
		at.outlook = new(p.Outlook(call, steps, request.Reports))
	}
	for _, s := range steps {
		at.checked = at.checked || args.Status == plan.Completed && s.HasChecks() && s.Status != plan.Completed
		if args.Output != nil && p.Spec(s).OutputSchema != nil {
			at.schemas = append(at.schemas, p.Spec(s).OutputSchema)
		}
	}
	return at
}

// prepare does the work that needs no lock: it reads the linked file, and matches the output.
func (e *Engine) prepare(ctx context.Context, at *site, r plan.Report) {
	if at.badDir != nil && !at.checked && at.dir != "" {
		e.Warn("dir was passed over: " + at.badDir.Error() + ".")
	}
	e.readFile(ctx, at)
	at.outputs = &schema.Matcher{}
	for _, outputSchema := range at.schemas {
		plan.MatchOutput(at.outputs, outputSchema, r.Output)
	}
}

// changeAt is change for a caller at a site, who has seen its files so.
func (e *Engine) changeAt(ctx context.Context, at site, seen *plan.Sighting, fn move) error {
	err := e.write(ctx, Executor, func(t *txn) error {
		t.from = at.dir
		return t.change(at.planID, at.agent, func(p *plan.Plan, call plan.Call) error {
			call.Agent, call.Worktree, call.Seen, call.Outputs = at.agent, at.dir, seen, at.outputs
			if call.News = at.news; at.news == nil {
				return fn(t, p, call)
			}
			revision := p.Revision
			if err := fn(t, p, call); err != nil {
				return err
			}
			return t.admitFileEdits(p, revision, at.dir)
		})
	})
	if at.news != nil {
		at.news.Tell(err != nil)
	}
	return err
}

// ownWorktree is this server's folder, or its counterpart of the plan's, if it is in the plan's repository.
func (e *Engine) ownWorktree(p *plan.Plan) string {
	if e.Place.Dir == p.Dir || p.Workspace == e.Place.Workspace {
		return e.Place.Dir
	}
	if e.Place.Dir == "" {
		return ""
	}
	dir, _ := e.placeOf(p).Worktree(e.Place.Dir) // it is empty for another repository
	return dir
}

// livingPlace stands this server's worktree in for a plan's own, once that has been removed.
func (e *Engine) livingPlace(place workspace.Place) workspace.Place {
	if place != e.Place && place.Workspace == e.Place.Workspace && !isFolder(place.Dir) {
		return e.Place
	}
	return place
}

func isFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}
