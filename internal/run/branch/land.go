package branch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/gate/protect"
	"github.com/planstep/planstep/internal/repo"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// mostConflicts is how often a step's work may go back for a conflict before each counts as a failure.
// Of steps that all change one line, only one lands in each round.
const mostConflicts = 8

// deliver takes completed work through what needs no turn in the queue, and then lands it.
func (s *step) deliver(ctx context.Context) (run.Outcome, error) {
	if unsettled, err := s.unsettled(ctx); err != nil {
		return run.Outcome{}, err
	} else if unsettled != nil {
		return s.conflict(ctx, "Conflict markers are left in %s.", unsettled)
	}
	s.work.Conflicts = nil
	judgement, err := s.engine.JudgeChange(ctx, s.planID, s.place.Dir, s.work.Base, s.latest())
	if err != nil {
		return run.Outcome{}, err
	}
	question, asked := s.askAboutRunner(ctx, judgement)
	if asked != "" && (asked != s.work.Asked || !s.job.Brief.Approved) {
		judged := engine.Judged{Before: s.work.Base, After: s.latest()}
		return s.record(ctx, question, judged, func(p *plan.Plan, call plan.Call) {
			p.EditRunStep(call, s.id).Work.Asked = asked
		})
	}
	if asked != "" { // so that closing does not ask again
		if err := s.engine.NoteApproved(ctx, s.planID, runnerFiles(judgement)); err != nil {
			return run.Outcome{}, err
		}
	}
	reviewed, err := s.review(ctx)
	if err != nil {
		return run.Outcome{}, err
	} else if !reviewed.Passed() {
		return s.refuse(ctx, reviewed.Runs)
	}

	s.job.Enter(plan.PhaseQueued)
	done, err := s.queue.Wait(ctx, s.job.Priority)
	if err != nil {
		return run.Outcome{}, err
	}
	defer done()
	s.job.Enter(plan.PhaseLanding)
	for {
		if outcome, err := s.land(ctx, judgement.OnlyTests(), reviewed.Runs); !errors.Is(err, repo.ErrMoved) {
			return outcome, err
		}
	}
}

// ourMarker is a conflict marker that one of the run's own merges wrote, which is labelled with a commit.
var ourMarker = text.LazyRegexp(`(?m)^(<{7,}|>{7,}) [0-9a-f]{40}`)

// unsettled returns the files of a conflict that the host has reported without settling.
func (s *step) unsettled(ctx context.Context) (files []string, _ error) {
	for _, file := range s.work.Conflicts {
		_, content, err := s.repo.ReadFile(ctx, s.latest(), file)
		if err != nil {
			return nil, err
		} else if ourMarker().Match(content) {
			files = append(files, file)
		}
	}
	return files, nil
}

// conflict sends the work back to its step. Within a bound, that is no failure.
func (s *step) conflict(ctx context.Context, format string, files []string) (run.Outcome, error) {
	report := plan.Report{Status: plan.InProgress, Result: fmt.Sprintf(format, text.List(files))}
	err := s.keep(ctx, func(p *plan.Plan, call plan.Call) {
		excused := &p.EditRunStep(call, s.id).Excused
		if excused.Conflicts++; excused.Conflicts > mostConflicts {
			report.Status = plan.Failed
		}
	})
	if err != nil {
		return run.Outcome{}, err
	}
	return s.sendBack(ctx, report, nil)
}

func runnerFiles(judgement protect.Judgement) []protect.File {
	isOther := func(f protect.File) bool { return f.Kind != protect.RunnerChanged }
	return slices.DeleteFunc(slices.Clone(judgement), isOther)
}

// askAboutRunner returns the question about a change to what runs the tests, and a digest that is empty with none.
func (s *step) askAboutRunner(ctx context.Context, judgement protect.Judgement) (question plan.Report, digest string) {
	const mostShown = 8000
	var changes []repo.Change
	for _, file := range runnerFiles(judgement) {
		changes = append(changes, file.Change)
	}
	if changes == nil {
		return question, ""
	}
	var patch strings.Builder
	if s.engine.Snapshots().Patch(ctx, &patch, changes, repo.PatchForm{}) != nil || patch.Len() > mostShown {
		patch.Reset()
	}
	question = plan.Report{Status: plan.NeedsApproval, Result: fmt.Sprintf(
		"Its work is done, and changes what runs the tests (%s), so every later check would depend on it. "+
			"Approve it to let it land. `planstep diff %s %s` shows it all.\n%s",
		text.List(judgement.Paths(protect.RunnerChanged)), s.planID, text.ShellWord(s.id),
		secret.MaskKnown(strings.ToValidUTF8(patch.String(), "\uFFFD")))}
	return question, fmt.Sprintf("%.12x", sha256.Sum256(text.JSON(changes)))
}

// candidate is a commit that could become the branch's tip, and what the checks made of it.
type candidate struct {
	verdict
	// commit is the tip itself if the work changes nothing.
	commit    string
	conflicts []string
	landing   plan.Landing
}

func (c candidate) fits() bool { return c.conflicts == nil && c.Passed() }

// land merges the work onto the tip, checks that commit, and moves the branch to it. The caller has the queue's turn.
func (s *step) land(ctx context.Context, onlyTests bool, reviews []plan.CheckRun) (run.Outcome, error) {
	tip, err := s.tip(ctx)
	if err != nil {
		return run.Outcome{}, err
	}
	best, err := s.choose(ctx, tip)
	switch {
	case err != nil:
		return run.Outcome{}, err
	case best.conflicts != nil:
		return s.conflict(ctx, "Its work conflicts with what has landed since, in %s.", best.conflicts)
	case !best.Passed() && onlyTests:
		return s.park(ctx, tip, best, reviews)
	case !best.Passed():
		return s.sendBack(ctx, *s.work.Report, best.Runs)
	}
	best.landing.Onto, best.landing.Runs = tip.Tip, append(reviews, best.Runs...)
	s.work.Landing = &best.landing
	err = s.engine.KeepRun(ctx, s.planID, func(p *plan.Plan, call plan.Call) error {
		if !p.Holds(s.id, s.job.Brief.Claim) {
			return plan.Refuse(plan.StaleClaim, "", "The step was changed while its work waited to land.")
		}
		p.EditRunStep(call, s.id).Work = s.work
		return nil
	})
	if err == nil && best.commit != tip.Tip {
		err = s.advance(ctx, tip, best.commit)
	}
	if err != nil {
		return run.Outcome{}, err
	}
	return s.complete(ctx, tip.Tip, best.commit, best.mended)
}

// propose makes the commit of the work on the tip, with some of the parked tests that it was given, and checks it.
func (s *step) propose(
	ctx context.Context, tip repo.Branch, with, leftOut []parked, secondTry bool,
) (candidate, error) {
	c := candidate{commit: tip.Tip}
	merged, err := s.addParked(ctx, tip.Tip, with)
	if onto := merged.Tree; err == nil && merged.Conflicts == nil {
		merged, err = s.merge(ctx, s.work.Base, onto, s.latest(), s.id)
		if err == nil && merged.Conflicts != nil && leftOut != nil {
			merged, c.landing.Reworked, err = s.mergeAround(ctx, onto, merged.Conflicts, leftOut)
		}
	}
	if c.conflicts = merged.Conflicts; err != nil || c.conflicts != nil {
		return c, err
	}
	c.landing.With = slices.Concat(idsOf(with), s.work.Adopted)
	files, err := s.mark(ctx, merged.Tree, s.id)
	if err != nil {
		return c, err
	}
	trailers := []string{stepTrailer + s.id}
	for _, id := range c.landing.With {
		trailers = append(trailers, testsTrailer+id)
	}
	c.commit, err = s.commitOn(ctx, tip, files, s.message(s.job.Brief.Title, s.work.Report.Result, trailers...))
	if err == nil {
		own := s.job.Brief.Checks
		c.verdict, err = s.check(ctx, c.commit, slices.Concat(own, without(checksOf(with), own...)), secondTry)
	}
	return c, err
}

// commitOn returns a commit of some files on the tip, or the tip itself if they are the same.
func (w *Worker) commitOn(ctx context.Context, tip repo.Branch, files, message string) (string, error) {
	if changes, err := w.repo.Diff(ctx, tip.Tip, files); err != nil || changes == nil {
		return tip.Tip, err
	}
	return w.repo.Commit(ctx, files, tip.Tip, message)
}

// complete tells the store that the branch has moved from one commit to another with the step's work.
func (s *step) complete(ctx context.Context, before, after string, mended []string) (run.Outcome, error) {
	landing := s.work.Landing
	judged := engine.Judged{Runs: landing.Runs, Before: before, After: after}
	if after != before {
		judged.Commit = after
	}
	outcome, err := s.record(ctx, *s.work.Report, judged, func(p *plan.Plan, call plan.Call) {
		*p.EditRunStep(call, s.id) = plan.RunStep{}
		_ = p.Account(call, s.id, s.job.Brief.Claim, func(a *plan.Account) { a.Ref = "" }) // it was just reported
		branch := p.EditBranch(call)
		branch.Tip, branch.Failing = after, without(branch.Failing, mended...)
		branch.Parked = without(branch.Parked, s.id)
		unpark(p, call, landing.With, after)
		for id, commit := range landing.Reworked {
			p.EditRunStep(call, id).Work.Commit = commit
		}
	})
	if err == nil && s.work.Ref != "" {
		s.spentRefs = append(s.spentRefs, s.work.Ref)
	}
	if run.MovedOn(err) && after != before {
		s.Progress.Tell("warning: step %s was changed just as it landed, so %.12s is on the branch", s.id, after)
	}
	return outcome, err
}

// The trailers of a commit, each followed by an id.
const (
	planTrailer  = "Planstep-Plan: "
	stepTrailer  = "Planstep-Step: "
	testsTrailer = "Planstep-Tests-From: "
)

const mostSubjectBytes, mostBodyBytes = 200, 8000

// message ends with our trailers as a paragraph of their own, so that no text before them is read as one.
func (w *Worker) message(subject, body string, trailers ...string) string {
	paragraphs := []string{text.Clip(text.Line(secret.MaskKnown(subject)), mostSubjectBytes)}
	if body = strings.TrimSpace(text.Printable(secret.MaskKnown(body))); body != "" {
		paragraphs = append(paragraphs, text.Clip(body, mostBodyBytes))
	}
	trailers = append([]string{planTrailer + w.planID}, trailers...)
	return strings.Join(append(paragraphs, strings.Join(trailers, "\n")), "\n\n") + "\n"
}
