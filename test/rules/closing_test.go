package rules

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestTheLatestRunOfACheckDecidesWhatIsShown(t *testing.T) {
	p := healthy(t)
	id := p.Create("Mend add", testStep, noteStep)
	p.do(id, "test")
	p.Write("add.sh", broken)
	p.Complete(id, "note")
	p.staysOpen("check_failed", id)
	shown := p.Run("show", id)
	assert.Contains(t, shown, `Check "unit" failed at closing`)
	assert.NotContains(t, shown, "passed")
	for _, view := range []string{shown, p.Run("list"), p.Run("status"), p.Run("status", "--line")} {
		assert.Contains(t, view, "check failed")
	}
	assert.Contains(t, p.Call("get_plan", args{"plan_id": id}).Next, "a required check failed")

	p.Write("add.sh", mended+"# Mended again\n")
	assert.Empty(t, p.Call("aggregate", answer(id)).Warnings)
	shown = p.Run("show", id)
	assert.Contains(t, shown, `Check "unit" passed at closing`)
	assert.NotContains(t, shown, "changed since")
}

func TestAPassOnASecondTryIsListed(t *testing.T) {
	p := newProject(t, "[checks.unit]\nrun = ['sh', '-c', 'test -e \"$HOME/lucky\"']\nrequired = true\n")
	lucky := filepath.Join(p.Home, "lucky")
	id := p.Create("Mend add", testStep)
	p.Write("add.sh", mended)
	p.Refused("check_failed", "execute_step",
		args{"plan_id": id, "step_id": "test", "status": "completed", "result": "A"})
	p.Write(lucky, "yes")
	p.Complete(id, "test")
	p.closes(id)
	assert.Equal(t, []string{"second_try test"}, p.findings(id))
}

func TestAnUnreadMessageStopsClosingOnce(t *testing.T) {
	t.Parallel()
	const stop = "Stop, the header is missing"
	for name, projectFile := range map[string]string{"without rules": plainCheck, "with rules": ownerRules} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, projectFile)
			p.Write("add.sh", mended)
			id := p.finished("Mend add")
			p.Run("note", id, stop)
			assert.Contains(t, p.staysOpen("unread_message", id), stop)
			p.closes(id)

			id = p.Call("update_plan", list("in_progress")).PlanID
			p.Run("note", id, stop)
			assert.Contains(t, p.Refused("unread_message", "update_plan", list("completed")), stop)
			assert.Equal(t, "completed", p.Call("update_plan", list("completed")).State)
		})
	}
}

func TestADeniedSkipIsHandedOutAgain(t *testing.T) {
	p := healthy(t)
	id := p.link()
	p.change(id, args{"op": "skip", "id": "T1", "rewire": true})
	p.do(id, "T2")
	require.Equal(t, "partial", p.Call("aggregate", answer(id)).State)
	p.Run("deny", id, "--reason", "That is the one that matters", "--yes")
	taken := p.Call("execute_step", args{"plan_id": id})
	assert.Equal(t, "T1", taken.Step.ID)
	assert.Contains(t, taken.Text, "That is the one that matters")
	p.do(id, "T1")
	p.closes(id)

	p.Run("step", "reopen", id, "--reason", "The changelog is missing")
	reply := p.Call("execute_step", args{"plan_id": id})
	assert.Contains(t, reply.Text, "The changelog is missing")
	assert.Contains(t, reply.Next, "do what their message asks")
}

func TestAWaitLastsUntilAPersonDecidesOnClosing(t *testing.T) {
	p := newProject(t, ownerRules)
	id := p.finished("Mend add")
	p.Write(testFile, gutted)
	p.staysOpen("approval_required", id)
	waited := make(chan mcptest.Reply, 1)
	go func() {
		reply, _ := p.Client.Try("execute_step", args{"plan_id": id, "wait": true}) // an error leaves it empty
		waited <- reply
	}()
	assert.Never(t, func() bool { return len(waited) > 0 }, 500*time.Millisecond, 50*time.Millisecond)
	p.Run("deny", id, "--reason", "Keep that test", "--yes")
	assert.Contains(t, (<-waited).Next, "a person denied the change to protected files")

	shown := p.Run("show", id)
	assert.Contains(t, shown, "Keep that test")
	assert.NotContains(t, shown, "Waiting for you")
	assert.NotContains(t, p.Run("list"), "needs approval")
}
