//go:build unix

package server

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestTheChatViewTakesThePlaceOfTheApprovalPage(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		m := mcptest.New(t)
		desktop := inspectortest.NewDesktop(t, m)
		c := m.StdioHost(chattest.Host(era))
		created := c.Call("create_plan", gatedPlan)
		take := mcptest.Args{"plan_id": created.PlanID, "step_id": "go & #live"}
		refusal := c.Refused("approval_required", "execute_step", take)
		for _, said := range []string{created.Next, refusal} {
			assert.Contains(t, said, "view in this chat")
			assert.NotContains(t, said, pageIsOpen)
		}
		assert.Empty(t, desktop.Opened())
	}
}
