package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func assertCode(t *testing.T, code int, err error) {
	t.Helper()
	var failure *jsonrpc.Error
	if assert.ErrorAs(t, err, &failure) {
		assert.EqualValues(t, code, failure.Code, failure.Message)
	}
}

func TestProtocolErrorsHaveTheirCodes(t *testing.T) {
	everyRoute(t, func(t *testing.T, m *mcptest.Machine, connect connector) {
		session := connect(nil).Session
		_, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "plan"})
		assertCode(t, -32602, err)
		_, err = session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "planstep://plans/none"})
		unknown := map[string]int{mcptest.Modern: -32602, mcptest.Legacy: -32002}
		assertCode(t, unknown[session.InitializeResult().ProtocolVersion], err)
		for _, cursor := range []string{"?", "YWJj"} {
			_, err = session.ListResources(t.Context(), &mcp.ListResourcesParams{Cursor: cursor})
			assertCode(t, -32602, err)
		}
		require.NoError(t, os.WriteFile(m.Store, []byte(strings.Repeat("no store", 4000)), 0o600))
		_, err = session.ListResources(t.Context(), nil)
		assertCode(t, -32603, err)
		assert.ErrorContains(t, err, "store_unavailable")
	})
}

func TestResourcesAreListedInPagesAndReadWithinABound(t *testing.T) {
	everyRoute(t, func(t *testing.T, m *mcptest.Machine, connect connector) {
		c := connect(nil)
		read := func(id string) string {
			result, err := c.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "planstep://plans/" + id})
			require.NoError(t, err)
			return result.Contents[0].Text
		}
		p := newPlan(c, independent(5)...)
		assert.Equal(t, m.Run("export", p.id, "--format", "markdown"), read(p.id))
		for i := range 3 {
			p.send(fmt.Sprint(i), "completed", args{"result": strings.Repeat("wörd ", 20_000), "take_next": false})
		}
		large := read(p.id)
		assert.LessOrEqual(t, len(large), 256<<10)
		assert.Contains(t, large[:1000], "Step **2** is cut. What follows it is left out: 2 of the 5 steps.")
		assert.Contains(t, large[:1000], "planstep export "+p.id)

		for i := range 51 {
			c.Create(fmt.Sprint("Goal ", i), "Saw")
		}
		listed := map[string]int{}
		for resource, err := range c.Session.Resources(t.Context(), nil) {
			require.NoError(t, err)
			listed[resource.URI]++
			require.Equal(t, 1, listed[resource.URI])
		}
		assert.Len(t, listed, 52)
	})
}

func TestASessionOfAnotherProcessIsNotFound(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	first, restarted := m.HTTP().URL, m.HTTP().URL
	hello, _, _ := strings.Cut(handshake, "\n")
	session := mcptest.Send(t, http.MethodPost, first, "", hello).Header.Get("Mcp-Session-Id")
	for url, status := range map[string]int{first: http.StatusOK, restarted: http.StatusNotFound} {
		answer := mcptest.Send(t, http.MethodPost, url, "", toolCall(1, "get_plan", "{}"), "Mcp-Session-Id", session)
		assert.Equal(t, status, answer.Status)
	}
}
