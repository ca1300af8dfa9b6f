package engine

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

// TestMain fixes the seed. Pass -rapid.seed and -rapid.checks to search further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": "60", "rapid.steps": "80", "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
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
	// passing says which checks would pass now.
	passing map[string]bool
	// outcomes counts what came about, to show that no invariant held for want of a case.
	outcomes map[string]int
}

var operations = map[string]func(*world, *rapid.T) error{
	"take": (*world).take, "report": (*world).report, "progress": (*world).progress, "update": (*world).update,
	"checklist": (*world).checklist, "decide": (*world).decide, "answer": (*world).answer,
	"skip the rest": (*world).skipTheRest, "several": (*world).several, "note": (*world).note,
	"split": (*world).splitStep, "approve": (*world).approve, "cut": (*world).cut,
	"ask": (*world).ask, "reply": (*world).reply, "message": (*world).message, "edit": (*world).edit,
	"mark done": (*world).markDone,
}

func TestRandomOperationsKeepTheInvariants(t *testing.T) {
	outcomes := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t, r, outcomes)
		defer w.engine.Close()
		defer w.reader.Close()
		w.start(r)
		actions := map[string]func(*rapid.T){
			"wait":        func(*rapid.T) { w.clock.now = w.clock.now.Add(40 * time.Second) },
			"set a check": func(r *rapid.T) { w.setCheck(r, pickOne(r, checkNames...), !oneIn(r, 3)) },
		}
		for name, operation := range operations {
			actions[name] = func(r *rapid.T) { w.apply(r, name, operation) }
		}
		// Most random calls are refused, so the one that moves a plan on is drawn more often.
		actions["progress 2"], actions["progress 3"] = actions["progress"], actions["progress"]
		r.Repeat(actions)
		w.checkExport(r)
	})
	t.Log(outcomes)
	for name := range operations {
		require.Positive(t, outcomes[name+" accepted"], name)
		require.Positive(t, outcomes[name+" refused"], name)
	}
	for _, name := range slices.Concat([]string{
		"checks passed", "check failed", "output fitted", "output refused", "gate loosened", "skip counted", "skip accepted",
	}, treeOutcomes, steeringOutcomes) {
		require.Positive(t, outcomes[name], name)
	}
}

func newWorld(t *testing.T, r *rapid.T, outcomes map[string]int) *world {
	place, err := workspace.Locate(t.TempDir())
	require.NoError(r, err)
	config := Config{
		Place: place, MaxSteps: propertyCap, MaxTotalSteps: propertyTotalCap, MaxAttempts: 2, Lease: time.Minute,
		Patience: time.Hour, Local: Principal{Role: Approver},
	}
	path := filepath.Join(place.Dir, "plans.db")
	clock := &clockedStore{bolt.New(path), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	w := &world{
		ctx: t.Context(), clock: clock, engine: New(clock, config), reader: New(bolt.New(path), config),
		passing: map[string]bool{}, outcomes: outcomes,
	}
	for _, name := range checkNames {
		w.setCheck(r, name, oneIn(r, 2))
	}
	return w
}

func (w *world) apply(t *rapid.T, name string, operation func(*world, *rapid.T) error) {
	before := w.doc
	w.sent = nil
	err := operation(w, t)
	w.read(t)
	// A failed check is stored, and so are the ticks of a checklist that a message keeps from closing.
	if err != nil && !plan.Problems(err).Has(plan.CheckFailed) && !plan.Problems(err).Has(plan.UnreadMessage) {
		w.outcomes[name+" refused"]++
		require.NotEmpty(t, plan.Problems(err), err)
		require.False(t, plan.Problems(err).Has(plan.StoreUnavailable), err)
		require.False(t, plan.Problems(err).Has(plan.InternalError), err)
		require.Equal(t, before, w.doc, "a refused call changed the plan")
		return
	}
	if err == nil {
		w.outcomes[name+" accepted"]++
	}
	if len(w.doc.History) > len(before.History) {
		w.accepted = append(w.accepted, w.sent...)
	}
	require.Equal(t, before.History, w.doc.History[:len(before.History)], "the history was rewritten")
	w.checkInvariants(t)
	w.checkApprovals(t, before)
	w.checkGates(t, before)
	w.checkSkips(t)
	w.checkTree(t, before)
	w.checkSteering(t, before)
	w.checkFollowing(t)
}

func (w *world) read(t *rapid.T) {
	doc, err := w.reader.Document(w.ctx, w.id)
	require.NoError(t, err)
	w.doc = doc
}

// step returns a step as it was last read, or the zero value for an unknown id.
func (w *world) step(id string) plan.DocumentStep {
	if i := slices.IndexFunc(w.doc.Steps, func(s plan.DocumentStep) bool { return s.ID == id }); i >= 0 {
		return w.doc.Steps[i]
	}
	return plan.DocumentStep{}
}
