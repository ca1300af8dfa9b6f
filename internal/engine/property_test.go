package engine

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// TestMain fixes the seed. Pass -rapid.seed and -rapid.checks to search further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.steps": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// clockedStore runs on a clock that the test moves.
type clockedStore struct {
	store.Store
	now time.Time
}

type clockedTx struct {
	store.Tx
	now time.Time
}

func (t clockedTx) Now() (time.Time, error) { return t.now, nil }

func (s *clockedStore) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.View(ctx, func(tx store.Tx) error { return fn(clockedTx{tx, s.now}) })
}

func (s *clockedStore) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Update(ctx, func(tx store.Tx) error { return fn(clockedTx{tx, s.now}) })
}

const propertyCap = 6

// world is one plan under random operations.
type world struct {
	ctx    context.Context
	clock  *clockedStore
	engine *Engine
	// reader has its own handle on the file, and so sees only what is on disk.
	reader *Engine
	id     string
	doc    *plan.Document
	texts  int
	// accepted are the texts of every call that changed the plan.
	accepted, sent []string
	outcomes       map[string]int
}

func TestRandomOperationsKeepTheInvariants(t *testing.T) {
	outcomes := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		path, config := filepath.Join(t.TempDir(), "plans.db"), Config{MaxSteps: propertyCap, MaxAttempts: 2, Lease: time.Minute, Local: Principal{Role: Approver}}
		clock := &clockedStore{bolt.New(path), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
		w := &world{ctx: t.Context(), clock: clock, engine: New(clock, config), reader: New(bolt.New(path), config), outcomes: outcomes}
		defer w.engine.Close()
		defer w.reader.Close()
		w.start(r)
		actions := map[string]func(*rapid.T){"wait": func(*rapid.T) { clock.now = clock.now.Add(40 * time.Second) }}
		for name, operation := range map[string]func(*rapid.T) error{
			"take": w.take, "report": w.report, "progress": w.progress, "update": w.update,
			"checklist": w.checklist, "decide": w.decide, "answer": w.answer,
		} {
			actions[name] = func(r *rapid.T) { w.apply(r, name, operation) }
		}
		r.Repeat(actions)
	})
	for _, name := range []string{"take", "report", "progress", "update", "checklist", "decide", "answer"} {
		require.Positive(t, outcomes[name+" accepted"], name)
		require.Positive(t, outcomes[name+" refused"], name)
	}
}

func (w *world) apply(t *rapid.T, name string, operation func(*rapid.T) error) {
	before := w.doc
	w.sent = nil
	err := operation(t)
	w.read(t)
	if err != nil {
		w.outcomes[name+" refused"]++
		require.False(t, plan.Problems(err).Has(plan.StoreUnavailable), err)
		require.Equal(t, before, w.doc, "a refused call changed the plan")
		return
	}
	w.outcomes[name+" accepted"]++
	if len(w.doc.History) > len(before.History) {
		w.accepted = append(w.accepted, w.sent...)
	}
	require.Equal(t, before.History, w.doc.History[:len(before.History)], "the history was rewritten")
	w.checkInvariants(t)
	w.checkApprovals(t, before)
}

func (w *world) read(t *rapid.T) {
	doc, err := w.reader.Document(w.ctx, w.id)
	require.NoError(t, err)
	w.doc = doc
}

// checkInvariants is written apart from package validate, which it would otherwise only echo.
func (w *world) checkInvariants(t *rapid.T) {
	status, standing := map[string]plan.Status{}, 0
	for _, s := range w.doc.Steps {
		require.NotContains(t, status, s.ID, "an id is used twice")
		if status[s.ID] = s.Status; s.Status != plan.Skipped {
			standing++
		}
	}
	require.LessOrEqual(t, standing, propertyCap)
	ordered := map[string]bool{}
	for range w.doc.Steps {
		for _, s := range w.doc.Steps {
			ordered[s.ID] = !slices.ContainsFunc(s.DependsOn, func(id string) bool { return !ordered[id] })
		}
	}
	for _, s := range w.doc.Steps {
		require.True(t, ordered[s.ID], "step %s is behind a cycle or an unknown id", s.ID)
		for _, id := range s.DependsOn {
			if s.Status == plan.InProgress || s.Status == plan.Completed {
				require.Equal(t, plan.Completed, status[id], "step %s ran ahead of %s", s.ID, id)
			}
			require.False(t, status[id] == plan.Skipped && s.Status != plan.Skipped, "step %s depends on the skipped %s", s.ID, id)
		}
	}
	stored := string(text.JSON(w.doc))
	for _, text := range w.accepted {
		require.True(t, strings.Contains(stored, text), "%s was lost", text)
	}
}

// checkApprovals checks that a gated step starts only on an approval that came after its last change.
func (w *world) checkApprovals(t *rapid.T, before *plan.Document) {
	for _, old := range before.Steps {
		now := w.doc.Steps[slices.IndexFunc(w.doc.Steps, func(s plan.DocumentStep) bool { return s.ID == old.ID })]
		if old.HoldReason == "" && !old.Approval || now.Status != plan.InProgress && now.Status != plan.Completed {
			continue
		}
		approved := false
		for _, e := range w.doc.History {
			if e.StepID == old.ID && slices.Contains([]string{"approved", "edited", "reopened", "rewired", "held", "needs_approval"}, e.Kind) {
				approved = e.Kind == "approved"
			}
		}
		require.True(t, approved, "step %s passed its gate unapproved", old.ID)
	}
}

// text returns one that no other call has sent.
func (w *world) text() string {
	w.texts++
	w.sent = append(w.sent, fmt.Sprintf("<%d>", w.texts))
	return w.sent[len(w.sent)-1]
}

func oneIn(t *rapid.T, n int) bool { return rapid.Uint64().Draw(t, "chance")%uint64(n) == uint64(n-1) }

func pickOne[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func (w *world) stepID(t *rapid.T) string {
	if oneIn(t, 15) {
		return "unknown"
	}
	return pickOne(t, w.doc.Steps...).ID
}

func (w *world) stepIDs(t *rapid.T) []string {
	ids := []string{}
	for range rapid.IntRange(0, 2).Draw(t, "ids") {
		ids = append(ids, w.stepID(t))
	}
	return ids
}

func (w *world) start(t *rapid.T) {
	count := rapid.IntRange(1, propertyCap-1).Draw(t, "steps")
	if oneIn(t, 3) {
		var list plan.Checklist
		for range count {
			list.Items = append(list.Items, plan.Item{Step: w.text(), Status: plan.Pending})
		}
		revised, err := w.engine.Checklist(w.ctx, "", list)
		require.NoError(t, err)
		w.id = revised.PlanID
	} else {
		draft := plan.Draft{Goal: w.text(), Approval: oneIn(t, 6)}
		for i := range count {
			s := plan.DraftStep{Spec: plan.Spec{Title: w.text(), Approval: oneIn(t, 5)}, DependsOn: []string{}}
			for earlier := range i {
				if oneIn(t, 2) {
					s.DependsOn = append(s.DependsOn, fmt.Sprint(earlier+1))
				}
			}
			draft.Steps = append(draft.Steps, s)
		}
		created, err := w.engine.Create(w.ctx, validate.CreateArgs{Draft: draft})
		require.NoError(t, err)
		w.id = created.PlanID
	}
	w.accepted = w.sent
	w.read(t)
	w.checkInvariants(t)
}

func (w *world) move(t *rapid.T, report plan.Report) validate.ExecuteArgs {
	report.TakeOver = oneIn(t, 4)
	return validate.ExecuteArgs{PlanID: w.id, Agent: pickOne(t, "", "", "other"), Report: report}
}

func (w *world) take(t *rapid.T) error {
	_, err := w.engine.Take(w.ctx, w.move(t, plan.Report{StepID: pickOne(t, "", w.stepID(t))}))
	return err
}

func (w *world) report(t *rapid.T) error {
	_, err := w.engine.Report(w.ctx, w.move(t, plan.Report{
		StepID: w.stepID(t), Status: pickOne(t, plan.Completed, plan.Failed, plan.Blocked, plan.NeedsApproval),
		Result: w.text(), Evidence: w.text(), Claim: pickOne(t, nil, nil, new(1), new(2)), Unexpected: oneIn(t, 5),
	}))
	return err
}

// progress completes the first step that is open, so that plans get deep enough to undo.
func (w *world) progress(t *rapid.T) error {
	i := slices.IndexFunc(w.doc.Steps, func(s plan.DocumentStep) bool { return s.Status == plan.Pending || s.Status == plan.InProgress })
	_, err := w.engine.Report(w.ctx, w.move(t, plan.Report{StepID: w.doc.Steps[max(i, 0)].ID, Status: plan.Completed, Result: w.text()}))
	return err
}

func (w *world) update(t *rapid.T) error {
	update := plan.Update{Explanation: w.text()}
	if oneIn(t, 8) {
		update.Goal = w.text()
	}
	for range rapid.IntRange(1, 3).Draw(t, "changes") {
		update.Changes = append(update.Changes, w.change(t))
	}
	_, err := w.engine.Update(w.ctx, w.id, update)
	return err
}

func (w *world) change(t *rapid.T) plan.Change {
	if oneIn(t, 25) {
		return plan.Change{Op: plan.OpAbandon}
	}
	c := plan.Change{Op: pickOne(t, plan.OpReopen, plan.OpAdd, plan.OpEdit, plan.OpSkip), DraftStep: plan.DraftStep{ID: w.stepID(t)}}
	if c.Op == plan.OpSkip {
		c.Rewire = oneIn(t, 2)
		return c
	}
	c.Title, c.Details, c.Approval = w.text(), w.text(), pickOne(t, nil, nil, new(false), new(true))
	if oneIn(t, 2) {
		c.DependsOn = w.stepIDs(t)
	}
	if c.Op == plan.OpAdd && !oneIn(t, 10) {
		c.ID, c.Before = fmt.Sprint("added", w.texts), w.stepIDs(t)
	}
	return c
}

func (w *world) checklist(t *rapid.T) error {
	list := plan.Checklist{Explanation: pickOne(t, "tidying", "")}
	titles := []string{w.text()}
	for _, s := range w.doc.Steps {
		if s.Status != plan.Skipped && !oneIn(t, 5) {
			titles = slices.Insert(titles, pickOne(t, len(titles), len(titles), 0), s.Title)
		}
	}
	if len(titles) > 1 && oneIn(t, 2) {
		titles, w.sent = slices.DeleteFunc(titles, func(title string) bool { return title == w.sent[0] }), nil
	}
	done := rapid.IntRange(0, len(titles)).Draw(t, "done")
	for i, title := range titles {
		item := plan.Item{Step: title, Status: plan.Pending}
		if i < done || oneIn(t, 20) {
			item.Status = plan.Completed
		} else if i == done && oneIn(t, 2) {
			item.Status = plan.InProgress
		}
		list.Items = append(list.Items, item)
	}
	if _, err := w.engine.Checklist(w.ctx, w.id, list); err != nil {
		return err
	}
	w.read(t)
	unseen := list.Items
	for _, s := range w.doc.Steps {
		if len(unseen) > 0 && unseen[0] == (plan.Item{Step: s.Title, Status: s.Status}) {
			unseen = unseen[1:]
		} else {
			require.Contains(t, []plan.Status{plan.Completed, plan.Skipped}, s.Status, "step %s is not in the list", s.ID)
		}
	}
	require.Empty(t, unseen, "the plan does not read as sent")
	return nil
}

func (w *world) decide(t *rapid.T) error {
	hold, err := w.engine.Hold(w.ctx, w.id, pickOne(t, "", w.stepID(t)))
	if hold == nil {
		return err
	}
	_, err = w.engine.Decide(w.ctx, w.id, plan.Decision{StepID: hold.StepID, Token: hold.Token, Approve: !oneIn(t, 4), Reason: w.text()}, "in a test")
	return err
}

func (w *world) answer(t *rapid.T) error {
	_, _, err := w.engine.Answer(w.ctx, w.id, w.text(), oneIn(t, 6))
	return err
}
