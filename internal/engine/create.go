package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Created is the outcome of Create. Its Next is the step taken by Start.
type Created struct {
	Turn
	Warnings []string
	// Rules tells the agent what closing the plan will take.
	Rules string
}

// Vet returns all that Create would find wrong with a draft.
func (e *Engine) Vet(draft plan.Draft) error {
	_, err := e.vet(e.namingChecks(draft), 0)
	return err
}

// vet admits a draft whose checks are names, and returns a header with its caps and its goal's digest.
func (e *Engine) vet(draft plan.Draft, stepCap int) (plan.Header, error) {
	p, err := plan.New(plan.Call{}, plan.Header{Cap: stepCap}, draft)
	err = e.admit(p, err, e.vetChecks(e.Place, checksOfDraft(draft)...))
	return p.Header, worded(err)
}

// Create stores a plan, or returns the open one that the same draft made.
func (e *Engine) Create(ctx context.Context, args validate.CreateArgs) (Created, error) {
	return e.CreateAs(ctx, args, args.Fingerprint())
}

// CreateAs is Create for steps that a model wrote: the call is known by the
// fingerprint of the draft that asked for them. With no steps it only returns
// the open plan of that fingerprint, or refuses with steps_required.
func (e *Engine) CreateAs(ctx context.Context, args validate.CreateArgs, fingerprint string) (Created, error) {
	if err := e.Require(Executor); err != nil {
		return Created{}, err
	}
	// The formal planner's steps are one level however many they are, and have no author to advise.
	stepCap, solved := 0, args.Problem != ""
	if solved && len(args.Steps) > e.MaxSteps {
		stepCap = min(len(args.Steps)+e.MaxSteps, e.MaxTotalSteps)
	}
	// Nothing in the store bears on a draft, so it is admitted before the lock is taken.
	args.Draft = e.namingChecks(args.Draft)
	admitted, err := e.vet(args.Draft, stepCap)
	if err != nil {
		return Created{}, err
	}
	origin, err := e.newOrigin(ctx)
	if err != nil {
		return Created{}, err
	}
	created := Created{Rules: e.describe(origin.Rules)}
	var passed []string
	start := func(p *plan.Plan, call plan.Call) (err error) {
		if args.Start && !created.Repeated {
			call.Seen = &plan.Sighting{Snapshot: origin.snapshot.Tree}
			created.Next, err = p.Take(call, "", false)
		}
		created.sumUp(p, call)
		passed = p.Charter().PassedAtStart
		return err
	}
	err = e.write(ctx, Executor, func(t *txn) error {
		call, err := t.call(args.Agent)
		call.Via = e.Place.Dir
		if err != nil {
			return err
		}
		header := origin.header(t)
		header.Fingerprint, header.GoalDigest = fingerprint, admitted.GoalDigest
		header.Cap, header.TotalCap = admitted.Cap, admitted.TotalCap
		same, similar, err := t.findOpenWithGoal(header)
		switch {
		case err != nil:
			return err
		case same != "":
			created.Repeated = true
			return t.change(same, args.Agent, start)
		case len(args.Steps) == 0:
			return plan.Refuse(plan.StepsRequired, "steps", "Write the steps yourself and call create_plan again with them.")
		case similar != "":
			created.Warnings = []string{fmt.Sprintf(`The open plan %s was made for the same goal; if this one replaces it, close it with update_plan and op "abandon".`, similar)}
		}
		p, err := plan.New(call, header, args.Draft)
		if err != nil {
			return err
		}
		p.NoteStart(call, origin.snapshot.Tree, origin.snapshot.Commit)
		if err := origin.bind(t, p, call); err != nil {
			return err
		}
		if err := start(p, call); err != nil {
			return err
		}
		return t.add(p)
	})
	if err != nil {
		return Created{}, err
	}
	switch {
	case !created.Repeated:
		e.keepSnapshots(created.PlanID, origin.snapshot.Tree)
		passed = e.runBaseline(ctx, created.PlanID, e.Place.Dir)
	case args.Start:
		if created.Turn, err = e.Take(ctx, validate.ExecuteArgs{PlanID: created.PlanID, Agent: args.Agent}); err != nil {
			return Created{}, err
		}
		created.Repeated = true
	}
	created.Warnings = slices.Concat(e.denialWarnings(ctx, created.PlanID, args.Draft), created.Warnings,
		passedAtStartWarnings(passed))
	if !solved {
		created.Warnings = append(created.Warnings, validate.Lint(args.Draft)...)
	}
	return created, nil
}

// findOpenWithGoal returns the ids of an open plan made by the same call, and of one with the same goal.
func (t *txn) findOpenWithGoal(h plan.Header) (same, similar string, err error) {
	if err := t.Lock(layout.TagGoal(h)); err != nil {
		return "", "", err
	}
	err = t.Headers(layout.TagGoal(h), func(other plan.Header) bool {
		if other.Fingerprint == h.Fingerprint {
			same = other.ID
		} else if similar == "" {
			similar = other.ID
		}
		return same == ""
	})
	return same, similar, err
}
