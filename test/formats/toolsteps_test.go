package formats

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

// writeToolSteps leaves a call that was made, one that is held, one that lacks a value, and a model's wish for a tool.
func writeToolSteps(t *testing.T, m mcptest.Machine) {
	tools := tooltest.StartStandIn(t, tooltest.Stub{Name: "stock", Answer: tooltest.Returns(`{"mugs":2}`)})
	endpoint := modeltest.Start(t, modeltest.InTurn(
		modeltest.Text(`{"result":"I cannot count them","status":"blocked","wanted_tools":["stock"]}`)))
	m.Configure("[models.execution]\nmodel = 'execution'")
	m.Env = append(m.Env, "OPENAI_BASE_URL="+endpoint.URL, "OPENAI_API_KEY="+modeltest.Key)
	c := m.Stdio("--mcp-config", m.Write("stock.json", `{"mcpServers":{"shop":{"url":"`+tools.URL+`"}}}`))
	order := func(path string) args {
		return args{
			"title": "Order " + path, "depends_on": []string{},
			"call": args{"tool": "stock", "arguments": args{"add": args{"$from": "1", "path": path}}},
		}
	}
	id := c.Create("Restock by tool steps", args{"title": "Count", "call": args{"tool": "stock"}},
		order("/mugs"), order("/jugs"), args{"title": "Count again", "depends_on": []string{}})
	for _, stepID := range []string{"1", "2", "4"} {
		c.Call("execute_step", args{"plan_id": id, "step_id": stepID, "auto": true})
	}
	require.Len(t, tools.Calls(), 1)
}
