package server

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

var heldStep = mcptest.Args{"id": "live", "title": "Go live", "approval": true}

// onEveryRoute gives a test a way to connect an approver's host, each time to another process on one store.
func onEveryRoute(t *testing.T, test func(t *testing.T, era string, connect func(mcptest.Host) *mcptest.Client)) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		t.Run("stdio/"+era, func(t *testing.T) {
			m := mcptest.New(t)
			test(t, era, func(host mcptest.Host) *mcptest.Client { return m.StdioHost(host) })
		})
		t.Run("http/"+era, func(t *testing.T) {
			m := mcptest.New(t)
			test(t, era, func(host mcptest.Host) *mcptest.Client { return mcptest.Connect(t, m.HTTP().URL, host) })
		})
		t.Run("team/"+era, func(t *testing.T) {
			o := teamtest.NewOperator(t, "")
			token := o.Token("pat", "acme", "approver")
			test(t, era, func(host mcptest.Host) *mcptest.Client {
				return teamtest.Connect(t, o.Replica().URL, token, host)
			})
		})
	}
}

func offeredTo(t *testing.T, c *mcptest.Client) (tools map[string]mcp.Meta, all string) {
	listed, err := c.Session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	resources, err := c.Session.ListResources(t.Context(), nil)
	require.NoError(t, err)
	tools = map[string]mcp.Meta{}
	for _, tool := range listed.Tools {
		tools[tool.Name] = tool.Meta
	}
	sent, err := json.Marshal([]any{listed, resources})
	require.NoError(t, err)
	return tools, string(sent)
}

func TestOnlyAHostThatDeclaresAppsGetsTheChatView(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, era string, connect func(mcptest.Host) *mcptest.Client) {
		apps, plain := connect(chattest.Host(era)), connect(mcptest.Host{Era: era})
		tools, _ := offeredTo(t, apps)
		assert.Len(t, tools, 7)
		assert.Contains(t, apps.Session.InitializeResult().Capabilities.Extensions, "io.modelcontextprotocol/ui")
		assert.Empty(t, plain.Session.InitializeResult().Capabilities.Extensions)
		for _, name := range []string{"view_read", "view_act"} {
			assert.Equal(t, mcptest.Args{"visibility": []any{"app"}}, tools[name]["ui"])
		}
		const uri = "ui://planstep/plan.html"
		for _, name := range []string{"create_plan", "get_plan"} {
			assert.Equal(t, mcptest.Args{"resourceUri": uri}, tools[name]["ui"])
			assert.Equal(t, uri, tools[name]["ui/resourceUri"])
		}
		page, err := apps.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		require.NoError(t, err)
		assert.Equal(t, "text/html;profile=mcp-app", page.Contents[0].MIMEType)
		created := apps.Call("create_plan", mcptest.Args{"goal": "Deploy", "steps": []any{heldStep}})
		assert.Contains(t, created.Next, "view in this chat")

		tools, all := offeredTo(t, plain)
		assert.Len(t, tools, 5)
		assert.NotContains(t, all, "ui://")
		assert.NotContains(t, plain.Call("get_plan", mcptest.Args{"plan_id": created.PlanID}).Text, "in this chat")
		permit := chattest.View{T: t, Client: apps, PlanID: created.PlanID}.Decision("live")
		for tool, operation := range map[string]string{"view_read": "next-hold", "view_act": "decision"} {
			_, err := plain.Try(tool, mcptest.Args{"plan_id": created.PlanID, "operation": operation,
				"token": permit.Token, "request": mcptest.Args{"step_id": "live", "token": permit.Shown, "approve": true}})
			assert.ErrorContains(t, err, "not found", tool)
		}
		assert.Equal(t, "needs_approval", plain.Steps(created.PlanID)[0].Status)
	})
}

func TestOneHostsChatViewIsNotAnothersOnTheSameServer(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	token, url := o.Token("pat", "acme", "approver"), o.Replica().URL
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		plain := teamtest.Connect(t, url, token, mcptest.Host{Era: era})
		_, before := offeredTo(t, plain)
		offeredTo(t, teamtest.Connect(t, url, token, chattest.Host(era)))
		_, after := offeredTo(t, plain)
		assert.Equal(t, before, after)
		assert.NotContains(t, after, "ui://")
	}
}

func TestInTheChatOnlyAValidTokenDecides(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, era string, connect func(mcptest.Host) *mcptest.Client) {
		chattest.Permits(t, connect(chattest.Host(era)), connect(chattest.Host(era)))
	})
}

func TestInTheChatAnExpiredTokenDecidesNothing(t *testing.T) {
	m := mcptest.New(t)
	c := m.StdioHost(chattest.Host(mcptest.Modern))
	view := chattest.View{T: t, Client: c, PlanID: c.Create("Deploy", heldStep)}
	plans, err := app.OpenStore(m.Store)
	require.NoError(t, err)
	e := engine.New(plans, engine.Config{Local: engine.Principal{Role: engine.Approver}})
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	approveWithin := func(life time.Duration) string {
		permit := view.Decision("live")
		act := engine.Act{Operation: permit.Operation, StepID: permit.StepID, Shown: permit.Shown}
		permits, err := e.Permits(t.Context(), view.PlanID, life, []engine.Act{act})
		require.NoError(t, err)
		permit.Token = permits[0].Token
		return view.Act(permit, mcptest.Args{"approve": true})
	}

	assert.Contains(t, approveWithin(-time.Minute), "has expired")
	assert.Equal(t, "needs_approval", c.Steps(view.PlanID)[0].Status)
	assert.Empty(t, approveWithin(time.Hour))
}

func TestInTheChatATeamNeedsTheApproversRole(t *testing.T) {
	o := teamtest.NewOperator(t, "")
	url := o.Replica().URL
	as := func(name, tenant, role string) *mcptest.Client {
		return teamtest.Connect(t, url, o.Token(name, tenant, role), chattest.Host(mcptest.Modern))
	}
	agent := as("bot", "acme", "executor")
	created := agent.Call("create_plan", mcptest.Args{"goal": "Deploy", "steps": []any{heldStep}})
	assert.NotContains(t, created.Next, "in this chat")
	viewOf := func(c *mcptest.Client) chattest.View { return chattest.View{T: t, Client: c, PlanID: created.PlanID} }
	approver, yes := viewOf(as("pat", "acme", "approver")), mcptest.Args{"approve": true}
	permit := approver.Decision("live")

	for _, view := range []chattest.View{viewOf(agent), viewOf(as("guest", "acme", "viewer"))} {
		assert.Empty(t, view.Read("plan", mcptest.Args{}))
		assert.Zero(t, view.Decision("live"))
		assert.Contains(t, view.Act(permit, yes), "needs the role approver")
	}
	assert.Contains(t, viewOf(as("sam", "acme", "approver")).Act(permit, yes), "was not given for this")
	assert.Contains(t, viewOf(as("rival", "other", "approver")).Act(permit, yes), "unknown_plan")
	assert.Equal(t, "needs_approval", agent.Steps(created.PlanID)[0].Status)

	assert.Empty(t, approver.Act(permit, mcptest.Args{"approve": true, "reason": "Slowly"}))
	taken := agent.Call("execute_step", mcptest.Args{"plan_id": created.PlanID})
	assert.Equal(t, "pat (in the chat view)", taken.Messages[0].From)
}
