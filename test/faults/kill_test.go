package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

// Three writers share each plan, and die one by one in every round, so that the
// others meet whatever lock and half-written page a death leaves behind.
func TestAtLengthKilledWritersLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	const plans, roundsPerPlan, writers = 7, 10, 3
	m := mcptest.New(t)
	var ledgers []*ledger
	for p := range plans {
		book := &ledger{goal: fmt.Sprint("Plan ", p)}
		ledgers = append(ledgers, book)
		for round := range roundsPerPlan {
			var running sync.WaitGroup
			for agent := range writers {
				life := (p*roundsPerPlan+round)*writers + agent
				w := &writer{
					t: t, client: m.Stdio("--max-steps", "5000", "--max-attempts", "1000"), book: book,
					dice: dice(life), agent: fmt.Sprint("agent ", agent), life: life,
				}
				running.Go(w.workUntilKilled)
			}
			running.Wait()
			requireSoundFile(t, m.Store)
			book.assertKept(t, export(t, m, book.planID))
			require.False(t, t.Failed(), "in round %d of plan %d", round, p)
		}
	}
	acknowledged := 0
	for _, book := range ledgers {
		book.assertKept(t, export(t, m, book.planID))
		acknowledged += len(book.facts)
	}
	assert.Len(t, m.Stdio().Call("get_plan", args{}).Plans, plans, "a repeated create_plan made a plan of its own")
	assert.Greater(t, acknowledged, plans*roundsPerPlan*writers, "the writers hardly wrote")
	t.Logf("%d kills, %d acknowledged writes", plans*roundsPerPlan*writers, acknowledged)
}

// ledger holds what the writers of one plan were told is stored.
type ledger struct {
	goal   string
	mu     sync.Mutex
	planID string
	facts  []string
}

func (l *ledger) note(planID string, facts ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.planID, l.facts = planID, append(l.facts, facts...)
}

func fact(parts ...any) string { return fmt.Sprintln(parts...) }

func (l *ledger) assertKept(t *testing.T, doc *plan.Document) {
	t.Helper()
	stored := map[string]bool{}
	for _, s := range doc.Steps {
		stored[fact("added", s.ID, s.Details)] = true
		stored[fact("completed", s.ID, s.Agent, s.Result)] = true
		for _, failure := range s.Failures {
			stored[fact("failed", s.ID, failure.Agent, failure.Result)] = true
		}
	}
	claims := map[string]int{}
	for _, event := range doc.History {
		if event.Kind == "taken" {
			claims[event.StepID]++
			stored[fact("taken", event.StepID, event.Agent, claims[event.StepID])] = true
		}
	}
	for _, acknowledged := range l.facts {
		assert.True(t, stored[acknowledged], "lost: %.100s", acknowledged)
	}
}

// writer is one life of an agent's server.
type writer struct {
	t      *testing.T
	client *mcptest.Client
	book   *ledger
	dice   *rand.Rand
	agent  string
	life   int

	calls  int
	planID string
	step   *mcptest.Step
}

func (w *writer) workUntilKilled() {
	fatalCall, fraction := 2+w.dice.IntN(10), w.dice.Float64()
	killing := make(chan struct{})
	var lastCall time.Duration
	for w.calls = 0; ; w.calls++ {
		if w.calls == fatalCall {
			// Measuring the moment by the call before spreads it over a call on any machine.
			time.AfterFunc(time.Duration(fraction*float64(lastCall)), func() {
				close(killing)
				assert.NoError(w.t, w.client.Cmd.Process.Kill())
			})
		}
		began := time.Now()
		if err := w.write(); err != nil {
			select {
			case <-killing:
			default:
				assert.NoError(w.t, err, "the writer failed before it was killed")
			}
			_ = w.client.Session.Close() // waits for the process, and reports the kill
			return
		}
		lastCall = time.Since(began)
	}
}

// text is never written twice, so work done again cannot hide a loss. Some texts fill several pages.
func (w *writer) text() string {
	sizes := []int{0, 0, 20, 100, 400, 3000}
	return fmt.Sprintf("life %d call %d%s", w.life, w.calls, strings.Repeat(" word", sizes[w.dice.IntN(len(sizes))]))
}

func (w *writer) write() error {
	switch {
	case w.planID == "":
		return w.call("create_plan", args{"goal": w.book.goal, "steps": threeChains(60), "start": true, "agent": w.agent})
	case w.dice.IntN(5) == 0:
		id, details := fmt.Sprintf("%d-%d", w.life, w.calls), w.text()
		add := args{"op": "add", "id": id, "title": "One more thing", "details": details, "depends_on": []string{"1"}}
		return w.call("update_plan", args{"plan_id": w.planID, "explanation": "More to do", "changes": []args{add}}, fact("added", id, details))
	case w.step == nil:
		return w.call("execute_step", args{"plan_id": w.planID, "agent": w.agent})
	}
	status, result := []string{"completed", "completed", "completed", "failed"}[w.dice.IntN(4)], w.text()
	report := args{"plan_id": w.planID, "agent": w.agent, "step_id": w.step.ID, "claim": w.step.Claim, "status": status, "result": result}
	return w.call("execute_step", report, fact(status, w.step.ID, w.agent, result))
}

// call enters the facts in the ledger once they are acknowledged.
func (w *writer) call(tool string, arguments args, facts ...string) error {
	reply, err := w.client.Try(tool, arguments)
	if err != nil {
		return err
	}
	if !assert.Empty(w.t, reply.Refusal) {
		return fmt.Errorf("%s was refused", tool)
	}
	if w.planID = reply.PlanID; tool != "update_plan" {
		w.step = reply.Step
	}
	if reply.Step != nil {
		facts = append(facts, fact("taken", reply.Step.ID, w.agent, reply.Step.Claim))
	}
	w.book.note(w.planID, facts...)
	return nil
}

func threeChains(count int) []args {
	steps := make([]args, count)
	for i := range steps {
		dependsOn := []string{}
		if i >= 3 {
			dependsOn = append(dependsOn, strconv.Itoa(i-2))
		}
		steps[i] = args{"title": fmt.Sprint("Carry out part ", i+1), "depends_on": dependsOn}
	}
	return steps
}

func TestAtLengthKillDuringFirstCreationLeavesAUsableStore(t *testing.T) {
	t.Parallel()
	const kills = 60
	m, roll := mcptest.New(t), dice(-1)
	root := t.TempDir()
	create := args{"goal": "Be the first plan", "steps": threeChains(20), "start": true}

	// begin returns once the server has started on its new store: the folder is its first trace.
	begin := func(name string) (*mcptest.Client, <-chan string) {
		m.Store = filepath.Join(root, name, "plans.db")
		c, acknowledged := m.Stdio(), make(chan string, 1)
		go func() {
			reply, _ := c.Try("create_plan", create) // the kill cuts it off
			assert.Empty(t, reply.Refusal)
			acknowledged <- reply.PlanID
		}()
		for len(acknowledged) == 0 && !exists(filepath.Dir(m.Store)) {
			time.Sleep(20 * time.Microsecond)
		}
		return c, acknowledged
	}
	var spans []time.Duration
	for i := range 5 {
		_, acknowledged := begin(fmt.Sprint("unharmed", i))
		began := time.Now()
		require.NotEmpty(t, <-acknowledged)
		spans = append(spans, time.Since(began))
	}
	slices.Sort(spans)

	outcomes := map[string]int{}
	for i := range kills {
		c, acknowledged := begin(strconv.Itoa(i))
		time.Sleep(time.Duration(roll.Float64() * 1.2 * float64(spans[len(spans)/2])))
		require.NoError(t, c.Cmd.Process.Kill())
		planID := <-acknowledged
		_ = c.Session.Close()           // waits for the process, and reports the kill
		left, _ := os.ReadFile(m.Store) // there may be none

		next := m.Stdio()
		before := next.Call("get_plan", args{})
		again := next.Call("create_plan", create)
		require.Equal(t, before.PlanID != "", again.Repeated)
		if planID != "" {
			require.Equal(t, planID, before.PlanID, "the acknowledged plan is lost")
		}
		require.Equal(t, "1", again.Step.ID)
		require.Len(t, next.Steps(again.PlanID), 20)
		require.NoError(t, next.Session.Close())
		requireSoundFile(t, m.Store)
		outcomes[fmt.Sprintf("store=%t plan=%t acknowledged=%t", len(left) > 0, again.Repeated, planID != "")]++
	}
	t.Logf("%d kills left: %v", kills, outcomes)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
