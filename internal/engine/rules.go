package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// footing is what a plan that is made now starts from: the owner's rules, and the files that they protect.
type footing struct {
	gate.Rules
	snapshot repo.Snapshot
	files    protect.Note
	// uncommitted are the protected files that differ from the last commit already.
	uncommitted []string
}

// newFooting walks the worktree if files are protected, so it must not be called inside a transaction.
func (e *Engine) newFooting(ctx context.Context) (f footing, err error) {
	if e.Place.Dir != "" {
		f.snapshot = e.snapshotOf(ctx, "", e.Place.Dir)
	}
	if f.Rules, err = e.Checks.Rules(e.Place); err == nil && len(f.Protect()) > 0 {
		ctx = context.WithoutCancel(ctx)
		f.files, err = e.copies().Take(ctx, e.Place.Dir, f.Protect())
		f.uncommitted = e.copies().Committed(ctx, e.Place.Dir, f.Protect(), "").Paths()
	}
	return f, rulesUnknown(err)
}

// rulesUnknown refuses a call whose rules cannot be applied, so that no fault switches them off.
func rulesUnknown(err error) error {
	if err == nil {
		return nil
	}
	return plan.Refuse(plan.StoreUnavailable, "", "").Advise(remedy.MendStore{Fault: err.Error()}).For(advice.Model)
}

// header is that of a new plan under these rules.
func (f footing) header(t *txn) plan.Header {
	header := t.engine.newHeader(t.who)
	header.Approval = f.ApprovePlans
	return header
}

// bind notes the rules in a new plan. That names a feature, so that no build closes it that does not know rules.
func (f footing) bind(t *txn, p *plan.Plan, call plan.Call) (err error) {
	if !f.OnFiles() {
		return nil
	}
	var files protect.Note
	if len(f.Protect()) > 0 && !p.State.Closed() {
		if files, err = t.carryOver(p, f.files); err != nil {
			return err
		}
	}
	empty := func(s plan.RuleSet) bool { return len(s.Required)+len(s.Protect) == 0 }
	sets := slices.DeleteFunc(slices.Clone(f.Sets), empty)
	p.NoteRules(call, sets, files, f.uncommitted)
	return nil
}

// describe tells the agent of a new plan what closing it will take.
func (e *Engine) describe(rules gate.Rules) string {
	required := rules.Required()
	for i, name := range required {
		required[i] = fmt.Sprintf("%s (%s)", name, text.Clip(e.Checks.CommandLine(e.Place, name), 100))
	}
	return advice.Rules(required, rules.Protect())
}

// DescribeRules tells a model what closing a plan will take, or with nil one that is made here now.
// It is empty if the rules cannot be read, which making or closing the plan reports.
func (e *Engine) DescribeRules(p *plan.Plan) string {
	if p == nil {
		rules, _ := e.Checks.Rules(e.Place)
		return e.describe(rules)
	}
	rules, _ := e.rulesOf(p)
	return e.describe(rules)
}

// rulesOf returns the rules that a stored plan is under. It reads two small files.
func (e *Engine) rulesOf(p *plan.Plan) (gate.Rules, error) {
	rules, err := e.Checks.Rules(e.placeOf(p))
	return rules.Keeping(p.NotedRules()), rulesUnknown(err)
}

// namingChecks returns a draft whose checks are names, where a model wrote their commands.
func (e *Engine) namingChecks(draft plan.Draft) plan.Draft {
	draft.Steps = slices.Clone(draft.Steps)
	for i := range draft.Steps {
		draft.Steps[i].Checks = e.Checks.Named(e.Place, draft.Steps[i].Checks)
	}
	return draft
}

// namingChecksIn is namingChecks for a revision of a plan.
func (e *Engine) namingChecksIn(place workspace.Place, update plan.Update) plan.Update {
	update.Changes = slices.Clone(update.Changes)
	for i := range update.Changes {
		update.Changes[i].Checks = e.Checks.Named(place, update.Changes[i].Checks)
	}
	return update
}
