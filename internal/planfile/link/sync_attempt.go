package link

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// syncing is a Sync under way.
type syncing struct {
	*Service
	Request
	dir, name string
	// ignored is true if git ignores the file.
	ignored bool
	// agreed are the edits that a person has confirmed.
	agreed []Edit
	report Report
}

// linkedPart is one of the file's plans that is linked already.
type linkedPart struct {
	st    *state
	v     *version
	reach reach
}

func (s *syncing) copyOf(planID string) engine.Copy {
	return engine.Copy{PlanID: planID, Dir: s.dir, File: s.name}
}

func (s *syncing) warnOf(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(s.report.Warnings, warning) {
			s.report.Warnings = append(s.report.Warnings, warning)
		}
	}
}

// attempt syncs the file, unless it has edits to put to a person first. It then returns them, and changes nothing.
func (s *syncing) attempt(ctx context.Context) (question []Edit, _ error) {
	// With the workspace's lock too, worktrees that link a file at the same moment make one plan.
	for _, folder := range slices.Compact([]string{s.Engine.Place.Workspace, s.dir}) {
		if isGone(folder) {
			continue
		}
		unlock, err := lock(folder)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	c, err := s.readLocked(ctx, s.dir, s.name)
	if err != nil {
		return nil, err
	}
	linked, unlinked, err := s.sortParts(ctx, c)
	if err != nil {
		return nil, err
	}
	// Each plan's edits are tried before any is stored, so that a refusal brings in nothing.
	for _, part := range linked {
		edits, err := s.try(ctx, part)
		if err != nil {
			return nil, err
		}
		question = append(question, edits...)
	}
	if question != nil && !reflect.DeepEqual(question, s.agreed) {
		return question, nil
	}
	if unlinked != nil {
		if err := s.link(ctx, c, unlinked); err != nil {
			return nil, err
		}
	}
	created := s.report.Plans // they are listed last
	s.report.Plans = nil
	for _, part := range linked {
		if err := s.follow(ctx, part); err != nil {
			return nil, err
		}
	}
	s.report.Plans = append(s.report.Plans, created...)
	return nil, nil
}

// sortParts finds the plan that each of a file's parts belongs to, and the parts that need a new one.
func (s *syncing) sortParts(ctx context.Context, c *content) (linked []*linkedPart, unlinked []int, _ error) {
	file, err := c.parse(s.Engine.Place.Workspace, c.name, false)
	if err != nil {
		return nil, nil, err
	}
	all, err := s.candidates(ctx, s.dir, c.name)
	if err != nil {
		return nil, nil, err
	}
	s.report = Report{File: c.name, Format: file.Format, Warnings: []string{}}
	for nth := range file.Plans {
		named := forPart(all.named, file, nth)
		st, err := s.choose(ctx, named, s.dir, c)
		if err == nil && st == nil {
			st, err = s.choose(ctx, forPart(all.orphans, file, nth), s.dir, c)
		}
		if err != nil {
			return nil, nil, err
		}
		if st == nil {
			if unlinked = append(unlinked, nth); named != nil && !named[0].State.Closed() {
				s.warnOf(fmt.Sprintf("The file looks like other work than plan %s (%s), which was linked to this path "+
					"and is left as it is.", named[0].ID, text.Quote(named[0].Headline)))
			}
			continue
		}
		v, err := st.parse(c, true)
		if err != nil {
			return nil, nil, err
		}
		linked = append(linked, &linkedPart{st, v, unconfirmed})
	}
	return linked, unlinked, nil
}

// try refuses what the plan would. If a person is to be asked about the edits, it returns them and sets the reach.
func (s *syncing) try(ctx context.Context, part *linkedPart) (question []Edit, err error) {
	st, charter := part.st, s.Charter
	if charter.Approval && !st.header.Approval || !strings.Contains(st.charter.Constraints, charter.Constraints) {
		return nil, plan.Refuse(plan.InvalidArguments, "file", "It is already plan %s, which constraints and approval "+
			"would not reach. %s", st.header.ID, s.Engine.Word(
			"Send file alone to go on with that plan, or steps to make another.", "Leave them out to go on with it."))
	}
	if charter.Goal != "" && charter.Goal != st.charter.Goal {
		s.warnOf("The file was already linked, so goal was not used.")
	}
	tried := unconfirmed
	if s.Confirm != nil {
		tried = confirmed
	}
	if found := st.compare(part.v, tried); !found.hasEdits() {
		return nil, nil
	} else if found.edits.Ticked != nil && !s.ByAgent { // an agent can commit its own ticks
		part.v.committed = lists.Set(part.v.committedTicks(ctx, s.dir))
	}
	var edits []Edit
	err = s.Engine.TryFromFile(ctx, s.copyOf(st.header.ID), func(p *plan.Plan, call plan.Call) (err error) {
		edits, err = st.compareNow(p, part.v, tried).propose(p, call)
		return err
	})
	if err != nil || tried != confirmed || !slices.ContainsFunc(edits, Edit.needsAsking) {
		return nil, err
	}
	part.reach = confirmed
	return edits, nil
}

// follow brings in a copy's edits to one plan.
func (s *syncing) follow(ctx context.Context, part *linkedPart) error {
	st, of, branch := part.st, s.copyOf(part.st.header.ID), part.v.branch()
	var outcome followed
	change := func(p *plan.Plan, call plan.Call) (err error) {
		if p.Revision != st.header.Revision || st.overtaken(p) {
			return plan.Refuse(plan.StaleRevision, "", "The plan was revised while its file was read. Try again.")
		}
		s.noteSynced(p, call, branch)
		outcome, err = st.compareNow(p, part.v, part.reach).apply(p, call)
		return err
	}
	var err error
	if part.reach == confirmed {
		err = s.Engine.ConfirmFromFile(ctx, of, s.Via, change)
	} else {
		err = s.Engine.ChangeFromFile(ctx, of, change)
	}
	if err != nil {
		return err
	}
	s.report.Plans = append(s.report.Plans, Synced{PlanID: of.PlanID, Ticked: outcome.ticked, Effect: outcome.Effect})
	s.warnOf(slices.Concat(outcome.warnings, part.v.file.Doubts, part.v.file.Repairs)...)
	if st.header.File != s.name {
		s.warnOf(fmt.Sprintf("The file was %s, and is the same plan.", text.Quote(st.header.File)))
	}
	if outcome.waiting != "" {
		s.warnOf(fmt.Sprintf("Nothing was reopened or dropped, since no person confirmed it (%s). For that, "+
			"%s `planstep sync` in a terminal, or with --yes.",
			outcome.waiting, s.Engine.Word("the user must run", "run")))
	}
	return nil
}
