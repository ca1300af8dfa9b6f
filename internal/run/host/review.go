package host

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/gate/reviewer"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host/launch"
)

// Reviewers starts those that an app's checks name: hosts, and the review model.
type Reviewers struct {
	app   *app.App
	meter *run.Meter
	// working has the hasWorked of each host, by its name.
	working sync.Map
}

// ServeReviews lets an app's engine start reviewers, within a budget. Call it before the engine is used.
func ServeReviews(a *app.App, meter *run.Meter) *Reviewers {
	r := &Reviewers{app: a, meter: meter}
	a.Engine.Reviewer, a.Engine.Checks.FindReviewer = r.review, r.Find
	return r
}

// Find says why a reviewer could not be started, if it could not.
func (r *Reviewers) Find(name string) error {
	if name == reviewer.Model {
		if team := r.app.Models.Team(); team.Has(llm.Review) {
			return team.Need(llm.Review)
		}
		return errors.New(`the reviewer "model" needs a [models.review] table in the configuration`)
	}
	_, err := launch.Find(name, r.app.Settings.Hosts)
	return err
}

func (r *Reviewers) review(ctx context.Context, e *engine.Engine, request reviewer.Request) (reviewer.Answer, error) {
	if err := r.Find(request.By); err != nil {
		return reviewer.Answer{}, err
	}
	if request.By == reviewer.Model {
		return r.askModel(ctx, request)
	}
	w, err := r.hire(e, request.By, request.Timeout)
	if err != nil {
		return reviewer.Answer{}, err
	}
	answer, err := w.In(request.Dir).review(ctx, request)
	if answer.Verdict != nil {
		w.hasReviewed.Store(true)
	}
	if outage, ok := errors.AsType[*run.Outage](err); ok {
		outage.Probe = w.Probe // not in the review's folder, which will be gone
	}
	return answer, err
}

// hire gives a host none of the user's flags, which could lift a reviewer's limits.
func (r *Reviewers) hire(e *engine.Engine, name string, timeout time.Duration) (*Worker, error) {
	found, err := launch.Find(name, r.app.Settings.Hosts)
	if err != nil {
		return nil, err
	}
	w := New(r.app.Through(e), found, Options{
		Timeout: timeout, Access: launch.Access{Level: launch.ReadOnly}, Meter: r.meter, Reviewers: r,
	})
	w.hasReviewed = r.hasWorked(found.Name + " as a reviewer")
	return w, nil
}

// TryReviewer probes another host that is to review, so that no step is paid for before it is found signed out.
// An outage that can be waited out is left to the first review. An operator's own command may do nothing but review.
func (w *Worker) TryReviewer(ctx context.Context, name string) error {
	if name == "" || name == reviewer.Model || name == w.host.Name || w.app.Settings.Hosts[name].Run != nil ||
		w.Reviewers.hasWorked(name).Load() {
		return nil
	}
	other, err := w.Reviewers.hire(w.app.Engine, name, probeLimit)
	if err != nil {
		return err
	}
	w.Progress.Tell("trying the reviewer")
	err = other.checkHealth(ctx, ending{})
	if _, isOutage := errors.AsType[*run.Outage](err); isOutage {
		return nil
	}
	return err
}

// hasWorked is one flag for all of a host's roles, so that an outage in its first review is waited out too.
func (r *Reviewers) hasWorked(host string) *atomic.Bool {
	if r == nil {
		return new(atomic.Bool)
	}
	flag, _ := r.working.LoadOrStore(host, new(atomic.Bool))
	return flag.(*atomic.Bool)
}

func (r *Reviewers) askModel(ctx context.Context, request reviewer.Request) (reviewer.Answer, error) {
	if err := r.meter.Admit(string(launch.Review)); err != nil {
		return reviewer.Answer{}, err
	}
	answer, err := reviewer.AskModel(ctx, r.app.Models.Team(), request)
	r.meter.Add(string(launch.Review), answer.Usage)
	if fault, ok := errors.AsType[*llm.Error](err); ok && fault.Passing {
		// The next review is the probe, since a request that a model refuses costs nothing.
		err = &run.Outage{Reason: fault.Error(), Probe: func(context.Context) error { return nil }}
	}
	return answer, err
}

// review starts the host with two tools: get_plan, and the one for its verdict.
func (w *Worker) review(ctx context.Context, request reviewer.Request) (answer reviewer.Answer, _ error) {
	t, err := w.newTask(ctx, launch.Review, request.PlanID)
	if err != nil {
		return answer, err
	}
	for name := range t.server.ListTools() {
		if name != "get_plan" {
			t.server.DeleteTools(name)
		}
	}
	tool := mcp.NewToolWithRawSchema(reviewer.Tool, reviewer.ToolDescription, []byte(reviewer.ToolSchema))
	tool.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false),
	}
	t.server.AddTool(tool, t.handle)
	var verdict *reviewer.Verdict
	t.stepID, t.writes = request.StepID, map[string]rule{
		reviewer.Tool: func(_ context.Context, args object, _ caller) (_ object, err error) {
			if verdict != nil {
				return nil, notYours("Your verdict has been given.")
			} else if verdict, err = reviewer.ParseVerdict(args.json()); err != nil {
				return nil, err
			}
			t.end()
			return object{}.with("approved", verdict.Approved).thenSay(afterVerdict), nil
		},
	}
	end, err := w.start(ctx, t, request.Prompt)
	answer = reviewer.Answer{Verdict: verdict, Usage: end.Usage, TimedOut: end.TimedOut}
	if verdict != nil {
		return answer, nil
	} else if err == nil {
		answer.Silence, err = w.describe(end, "giving a verdict"), w.checkHealth(ctx, end)
	}
	return answer, err
}

// reviewPlan has a plan that the host has written reviewed, and sends it back once. That is advice, and no gate.
func (w *Worker) reviewPlan(ctx context.Context, planID string) error {
	w.Progress.Tell("reviewing the plan")
	review, err := w.app.Engine.ReviewPlan(ctx, planID, w.PlanReviewer)
	switch {
	case err != nil || review.Passed:
		return err
	case !review.Refused():
		w.Progress.Tell("warning: the plan goes ahead with no review. %s", review.Output)
		return nil
	}
	w.Progress.Tell("the reviewer sends the plan back: %s", review.Output)
	t, err := w.newTask(ctx, launch.Replan, planID)
	if err != nil {
		return err
	}
	t.revised = true // so that it uses none of the run's revisions
	shown, err := t.call(ctx, "get_plan", object{}.with("plan_id", planID))
	if err != nil {
		return err
	}
	shown = t.withRules(ctx, shown.without("next").with("reason", sentBack).with("review", review.Output))
	end, err := w.start(ctx, t, prompt(revisePlan, shown))
	if err != nil || t.called.Load() {
		return err
	}
	return w.checkHealth(ctx, end)
}
