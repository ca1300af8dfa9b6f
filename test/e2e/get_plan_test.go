package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func goals(reply mcptest.Reply) (goals []string) {
	for _, p := range reply.Plans {
		goals = append(goals, p.Goal)
	}
	return goals
}

func TestOnlyAWorkspacesOneOpenPlanIsTakenAsNamed(t *testing.T) {
	m, c := serve(t)
	testPlan{c, c.Create("Closed here", "Saw")}.update(args{"op": "abandon"})
	here := c.Create("Open here", "Saw")
	m.Stdio("--workspace", t.TempDir()).Create("Open elsewhere", "Saw")
	reply := c.Call("get_plan", args{})
	assert.Equal(t, here, reply.PlanID)
	assert.Equal(t, []string{"Open elsewhere", "Closed here"}, goals(reply))

	c.Create("Second here", "Saw")
	reply = c.Call("get_plan", args{})
	assert.Empty(t, reply.PlanID)
	assert.Equal(t, []string{"Second here", "Open here", "Open elsewhere", "Closed here"}, goals(reply))
	assert.Equal(t, []string{"Open here", "Open elsewhere"}, goals(c.Call("get_plan", args{"query": "OPEN"})))
}

func TestWithNoWorkspacePlansAreOnlyListed(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"root", "home", "http"} {
		m := mcptest.New(t)
		var c *mcptest.Client
		switch folder {
		case "root":
			m.Dir = filepath.VolumeName(m.Dir) + string(filepath.Separator)
			c = m.Stdio()
		case "home":
			m.Dir = m.Home
			c = m.Stdio()
		case "http":
			c = mcptest.Connect(t, m.HTTP().URL, mcptest.Host{})
		}
		p := newPlan(c, step("a"))
		p.complete("a")
		reply := c.Call("get_plan", args{})
		assert.Empty(t, reply.PlanID, folder)
		assert.Equal(t, []string{"Build the shed"}, goals(reply), folder)
		c.Refused("unknown_check", "create_plan", args{"goal": "Check", "steps": args{"title": "Write", "checks": "file:x"}})
	}
}

func TestTheListOfPlansPages(t *testing.T) {
	_, c := serve(t)
	for i := range 45 {
		c.Create(fmt.Sprint("Goal ", i), "Saw")
	}
	seen := map[string]bool{}
	for _, page := range c.Pages("get_plan", args{}) {
		for _, goal := range goals(page) {
			assert.False(t, seen[goal], goal)
			seen[goal] = true
		}
	}
	assert.Len(t, seen, 45)
}

func TestTheHistorySaysWhoDidWhat(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, step("a"))
	p.take(args{"agent": "one"})
	p.send("a", "completed", args{"agent": "one"})
	p.update(args{"op": "add", "id": "b", "title": "Paint"})
	events := c.Call("get_plan", p.args(args{"history": true})).Events
	require.Len(t, events, 5)
	assert.Equal(t, []mcptest.Event{
		{Seq: 1, Revision: 1, Kind: "created"},
		{Seq: 2, Revision: 1, Kind: "taken", StepID: "a", Agent: "one"},
		{Seq: 3, Revision: 1, Kind: "completed", StepID: "a", Agent: "one"},
		{Seq: 4, Revision: 2, Kind: "updated", Explanation: "the ground is soft"},
	}, events[:4])
}
