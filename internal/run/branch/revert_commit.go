package branch

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// revertTrailer names a step whose earlier commits no longer count.
const revertTrailer = "Planstep-Reverts: "

// landing is a commit with work that is still on the branch.
type landing struct {
	commit string
	// step is whose commit it is, if one's. Tests are the steps whose tests came with it.
	step  string
	tests []string
}

func (l landing) ids() []string { return without(append([]string{l.step}, l.tests...), "") }

// draftRevert settles whose work goes, and makes the commit.
func (w *Worker) draftRevert(ctx context.Context, tip repo.Branch, r *Reversal) error {
	recorded, base, err := w.stepsToRevert(ctx, r)
	if err != nil {
		return err
	}
	landings, err := w.landings(ctx, base, tip.Tip)
	if err != nil {
		return err
	}
	goes := func(id string) bool { return slices.Contains(r.Steps, id) }
	landings = slices.DeleteFunc(landings, func(l landing) bool { return !slices.ContainsFunc(l.ids(), goes) })
	files, body, gone := tip.Tip, []string{r.Reason, ""}, []string{}
	for _, l := range landings {
		if l.step != "" && !goes(l.step) {
			return fmt.Errorf("nothing was changed, since some of that work landed in one commit with step %s: "+
				"revert that one first", text.Quote(l.step))
		}
		merged, err := w.merge(ctx, l.commit, files, l.commit+"^")
		if err != nil {
			return err
		} else if merged.Conflicts != nil {
			return w.refuseConflict(ctx, base, tip.Tip, l, merged.Conflicts, r.Steps)
		}
		for _, id := range slices.DeleteFunc(slices.Clone(l.tests), goes) {
			if err := w.parkAgain(ctx, id, l.commit, r); err != nil {
				return err
			}
		}
		files, gone = merged.Tree, append(gone, l.ids()...)
		body = append(body, "This reverts commit "+l.commit+".")
	}
	if lost := without(recorded, gone...); len(lost) > 0 {
		return fmt.Errorf("nothing was changed, since no commit of %s names step %s any more: "+
			"was it squashed or dropped?", w.Name, text.List(lost))
	} else if len(landings) == 0 {
		return fmt.Errorf("step %s has no work on %s. To have it done again, run `%s`",
			text.Quote(r.StepID), w.Name, advice.Command("step reopen", w.planID, r.StepID))
	}
	files, err = w.markAs(ctx, files, func(ctx context.Context, read func(*plan.Plan)) error {
		return w.engine.ViewReverted(ctx, w.planID, r.Revert, func(p *plan.Plan, _ plan.Effect) { read(p) })
	})
	if err != nil {
		return err
	}
	var trailers []string
	for _, id := range lists.SortedSet(gone) {
		trailers = append(trailers, revertTrailer+id)
	}
	subject := fmt.Sprintf("Revert step %s: %s", r.StepID, r.Titles[slices.Index(r.Steps, r.StepID)])
	r.Commit, err = w.repo.Commit(ctx, files, tip.Tip, w.message(subject, strings.Join(body, "\n"), trailers...))
	return err
}

// stepsToRevert are those that a reopen sends back, and those that an earlier one did, whose work was kept.
// It returns the ones that the plan knows a commit of, and the commit that the branch began from.
func (w *Worker) stepsToRevert(ctx context.Context, r *Reversal) (recorded []string, base string, err error) {
	var steps, titles []string
	err = w.engine.ViewReverted(ctx, w.planID, plan.Revert{StepID: r.StepID, Reason: r.Reason},
		func(p *plan.Plan, effect plan.Effect) {
			for _, s := range p.Steps {
				landed := p.LandedIn(s) != ""
				kept := s.Status != plan.Completed && (landed || p.RunStep(s.ID).Work.Commit != "")
				if slices.Contains(effect.Reopened, s.ID) || kept && follows(p, s, r.StepID) {
					if steps, titles = append(steps, s.ID), append(titles, p.Spec(s).Title); landed {
						recorded = append(recorded, s.ID)
					}
				}
			}
			base = p.Branch().Base
		})
	r.Steps, r.Titles = steps, titles
	return recorded, base, err
}

// follows reports whether a step is part of another, or waits for it or for a part of it.
func follows(p *plan.Plan, s *plan.Step, id string) bool {
	before := upstream(p, s)
	before[s.ID] = true
	for other := range before {
		for whole := p.Step(other); whole != nil; whole = p.Step(whole.Parent) {
			if whole.ID == id {
				return true
			}
		}
	}
	return false
}

// landings goes by trailers, which outlast a rebase. The newest comes first.
func (w *Worker) landings(ctx context.Context, base, tip string) (landings []landing, _ error) {
	commits, err := w.repo.Log(ctx, base, tip)
	reverted := map[string]bool{}
	for _, commit := range commits {
		if !slices.Contains(commit.Trailers, planTrailer+w.planID) {
			continue
		}
		l := landing{commit: commit.ID}
		for _, trailer := range commit.Trailers {
			if id, ok := strings.CutPrefix(trailer, revertTrailer); ok {
				reverted[id] = true
			} else if id, ok := strings.CutPrefix(trailer, testsTrailer); ok {
				l.tests = append(l.tests, id)
			} else if id, ok := strings.CutPrefix(trailer, stepTrailer); ok {
				l.step = id
			}
		}
		if len(l.ids()) > 0 && !slices.ContainsFunc(l.ids(), func(id string) bool { return reverted[id] }) {
			landings = append(landings, l)
		}
	}
	return landings, err
}

// refuseConflict names the later steps that changed the same files, if it was steps that did.
func (w *Worker) refuseConflict(ctx context.Context, base, tip string, l landing, files, going []string) error {
	landings, err := w.landings(ctx, base, tip)
	var later []string
	for _, other := range landings {
		if other.commit == l.commit {
			break
		}
		changes, _ := w.repo.Diff(ctx, other.commit+"^", other.commit) // it is only for advice
		if slices.ContainsFunc(changes, func(c repo.Change) bool { return slices.Contains(files, c.Path) }) {
			later = append(later, without(other.ids(), going...)...)
		}
	}
	remedy := "To have an agent undo it, use `planstep step reopen` with --reason"
	if later != nil {
		remedy += ". Or revert " + text.List(later) + " first"
	}
	return cmp.Or(err, fmt.Errorf("nothing was changed, since later commits build on the work of step %s in %s. %s",
		text.Quote(l.ids()[0]), text.List(files), remedy))
}

// parkAgain keeps the tests that a step wrote first, as the commit that is to go had them.
func (w *Worker) parkAgain(ctx context.Context, id, commit string, r *Reversal) error {
	var written *plan.Diff
	if err := w.view(ctx, func(p *plan.Plan) { written = p.StepChange(p.Step(id)).Diff }); err != nil {
		return err
	} else if written == nil || written.More > 0 {
		return fmt.Errorf("nothing was changed, since the tests of step %s would go too: revert that one",
			text.Quote(id))
	}
	changes, err := w.repo.Diff(ctx, commit+"^", commit)
	if err != nil {
		return err
	}
	files := map[string]repo.Entry{}
	for _, change := range changes {
		same := func(f plan.FileDiff) bool { return path.Join(w.repo.Prefix, f.Path) == change.Path }
		if slices.ContainsFunc(written.Files, same) {
			files[change.Path] = change.After
		}
	}
	tests := plan.Unlanded{Base: commit + "^"}
	tree, err := w.repo.Edit(ctx, tests.Base, files)
	if err == nil {
		tests.Commit, err = w.repo.Commit(ctx, tree, tests.Base, "The tests that step "+id+" wrote first\n")
	}
	if r.Parked == nil {
		r.Parked = map[string]plan.Unlanded{}
	}
	r.Parked[id] = tests
	return err
}
