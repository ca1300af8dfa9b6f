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

// origin is what a plan that is made now starts from: the owner's rules, and the files that they protect.
type origin struct {
	gate.Rules
	// snapshot is unknown outside a repository.
	snapshot repo.Snapshot
	baseline plan.Baseline
	// found is the snapshot that the baseline was made from, also outside a repository.
	found string
	// accepted are the approvals that outlast a settled folder's, and restored the files whose deletion was approved
	// and that are back.
	accepted protect.Approved
	restored []string
}

// newOrigin looks at the workspace's files, so it must not be called inside a transaction.
func (e *Engine) newOrigin(ctx context.Context) (o origin, err error) {
	if o.Rules, err = e.Checks.Rules(e.Place); err != nil || e.Place.Dir == "" {
		return o, rulesUnknown(err)
	}
	ctx = context.WithoutCancel(ctx)
	if o.snapshot = e.glanceAt(ctx, "", e.Place.Dir); !o.OnFiles() {
		return o, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	if err := e.findBaseline(ctx, &o); err != nil {
		return o, filesUnknown(e.Place.Dir, err)
	}
	return o, nil
}

func (e *Engine) findBaseline(ctx context.Context, o *origin) error {
	h := plan.Header{Tenant: e.Principal().Tenant, Workspace: e.Place.Workspace}
	guard := e.guardIn(ctx, e.guardFor("", e.Place, o.Rules), e.Place.Dir)
	now := protect.Folder{Dir: e.Place.Dir, Snapshot: o.snapshot}
	var err error
	if now.Tree == "" {
		now, err = guard.Look(ctx, now.Dir, false)
	}
	if err == nil {
		err = e.upgradeFolder(ctx, h, guard, now)
	}
	var record folderRecord
	if err == nil {
		err = e.read(ctx, func(t *txn) (err error) {
			record, err = t.readFolderRecord(h, now.Dir)
			return err
		})
	}
	if now.Approved = record.Approved; err == nil && record.Settled != "" {
		o.accepted, err = guard.Accepted(ctx, record.Settled, now)
		now.Approved = o.accepted
	}
	if err != nil {
		return err
	}
	for path, mark := range now.Approved {
		if file, _ := e.snapshots.Lookup(now.Tree, path); mark == "" && file.Exists() {
			o.restored = append(o.restored, path)
			delete(now.Approved, path)
		}
	}
	o.found = now.Tree
	o.baseline, err = guard.Begin(ctx, record.Baseline, now, record.Plans)
	return err
}

// rulesUnknown refuses a call whose rules cannot be applied, so that no fault switches them off.
func rulesUnknown(err error) error {
	if err == nil {
		return nil
	}
	return plan.Refuse(plan.StoreUnavailable, "", "").Advise(remedy.MendStore{Fault: err.Error()}).For(advice.Model)
}

// header is that of a new plan under these rules.
func (o origin) header(t *txn) plan.Header {
	header := t.engine.newHeader(t.who)
	header.Approval = o.ApprovePlans
	return header
}

// bind notes the rules in a new plan, and what its protected files are compared with.
func (o origin) bind(t *txn, p *plan.Plan, call plan.Call) error {
	if !o.OnFiles() {
		return nil
	}
	empty := func(s plan.RuleSet) bool { return len(s.Required)+len(s.Protect) == 0 }
	p.NoteRules(call, slices.DeleteFunc(slices.Clone(o.Sets), empty), o.baseline)
	t.engine.keepSnapshots(p.ID, o.baseline.Committed, o.baseline.Uncommitted, o.found)
	if p.State.Closed() {
		return nil
	}
	return t.carryOver(p, o)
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
	rules, _ := e.RulesOf(p)
	return e.describe(rules)
}

// RulesOf returns the rules that a stored plan is under. It reads two small files.
func (e *Engine) RulesOf(p *plan.Plan) (gate.Rules, error) {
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
