package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (p testPlan) await(t *testing.T, statuses string) {
	require.Eventually(t, func() bool { return p.statuses() == statuses }, time.Minute, 20*time.Millisecond)
}

func TestARewordedReportJoinsItsChecks(t *testing.T) {
	m, c := serveWithChecks(t, "--check-wait", "50ms")
	p := slowPlan(m, c, 1)
	claim := p.take().Step.Claim
	for i, more := range []args{{}, {"claim": claim}, {"dir": "."}, {"evidence": "seen"}} {
		assert.True(t, p.send("0", "completed", more, args{"result": fmt.Sprint("wording ", i)}).Checking)
	}
	awaitRunning(t, m, 1)
	m.Write("finish", "yes")
	p.await(t, "0:completed")
	late := p.send("0", "completed", args{"result": "in yet other words"})
	assert.True(t, late.Verified && late.Repeated, late.Text)
	assert.Equal(t, "wording 0", p.step("0").Result)
	assert.Equal(t, 1, running(m))
}

func TestChecksPastTheBoundWaitTheirTurn(t *testing.T) {
	m, c := serveWithChecks(t, "--check-wait", "200ms", "--max-parallel-checks", "2")
	p := slowPlan(m, c, 4)
	for i := range 4 {
		assert.True(t, p.send(fmt.Sprint(i), "completed", args{"take_next": false}).Checking)
	}
	awaitRunning(t, m, 2)
	assert.Never(t, func() bool { return running(m) > 2 }, 200*time.Millisecond, 20*time.Millisecond)
	m.Write("finish", "yes")
	p.await(t, "0:completed 1:completed 2:completed 3:completed")
}

func TestALeaseLastsWhileChecksRun(t *testing.T) {
	m, c := serveWithChecks(t, "--check-wait", "50ms", "--lease", "3s")
	p := slowPlan(m, c, 1)
	p.take(args{"agent": "ann"})
	assert.True(t, p.send("0", "completed", args{"agent": "ann"}).Checking)
	time.Sleep(3200 * time.Millisecond)
	assert.Nil(t, p.take(args{"agent": "bob"}).Step)
	m.Write("finish", "yes")
	p.await(t, "0:completed")
}

func TestAReportThatWasSetAsideStaysSo(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	p.send("a", "completed")
	p.update(args{"op": "reopen", "id": "a"})
	c.Refused("stale_claim", "execute_step", p.report("a", "completed"))
	p.take()
	assert.Equal(t, "ready_to_aggregate", p.send("a", "completed").State)
}

func TestTheSameRetryWorksEachTimeThatAStepIsBlocked(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	for _, retry := range []args{{"op": "reopen", "id": "a"}, {"op": "edit", "id": "a", "details": "Try again"}} {
		for range 2 {
			p.send("a", "blocked")
			assert.False(t, p.update(retry).Repeated)
			assert.True(t, p.update(retry).Repeated)
			assert.Equal(t, "a:pending", p.statuses())
		}
	}
}

func TestEachSkippedGateKeepsItsOwnWatch(t *testing.T) {
	m, c := serve(t)
	p := newPlan(c, gated(step("drop")), gated(step("wipe")), step("note"))
	p.update(args{"op": "skip", "id": "drop"},
		args{"op": "add", "id": "decoy", "title": "Count", "depends_on": []string{}})
	p.update(args{"op": "skip", "id": "wipe"})
	m.Run("approve", p.id, "decoy", "--yes")
	assert.Equal(t, []string{"note"}, p.update(args{"op": "edit", "id": "note", "done_when": "The disk is wiped"}).Held)
	m.Run("approve", p.id, "note", "--yes")
	assert.Empty(t, p.update(args{"op": "add", "id": "free", "title": "Rest"}).Held)
}
