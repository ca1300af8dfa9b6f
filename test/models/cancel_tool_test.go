package models

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestAToolCallUnderWayIsRecordedAndNothingFollowsIt(t *testing.T) {
	release := make(chan struct{})
	files := tooltest.StartStandIn(t, tooltest.Stub{Name: "write", Answer: func(string) *mcp.CallToolResult {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return mcp.NewToolResultText("written")
	}})
	r := newRig(t, script{Execute: mt.InTurn(mt.CallTool("write", "{}"), nil)})
	servers := r.Write("servers.json", fmt.Sprintf(`{"mcpServers":{"files":{"url":%q}}}`, files.URL))
	planID := r.Stdio().Create(task, args{"title": "S1", "tools": []string{"write"}})
	server, replies := r.Command("serve", "--mcp-config", servers), &mcptest.Log{}
	input, err := server.StdinPipe()
	require.NoError(t, err)
	server.Stdout = replies
	require.NoError(t, server.Start())
	t.Cleanup(func() { kill(server) })
	send := func(message string) {
		_, err := io.WriteString(input, `{"jsonrpc":"2.0",`+message+"}\n")
		require.NoError(t, err)
	}
	call := `"id":%d,"method":"tools/call","params":{"name":"execute_step","arguments":{"plan_id":%q,"auto":true}}`

	send(fmt.Sprintf(call, 1, planID))
	r.await(func() bool { return len(files.Calls()) == 1 })
	send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	r.await(func() bool { return strings.Contains(replies.String(), `"checking":true`) })
	close(release)
	r.await(func() bool { return r.export(planID).Steps[0].Trajectory[0].Result == "written" })
	assert.Equal(t, 1, r.calls())

	send(fmt.Sprintf(call, 2, planID))
	r.await(func() bool { return strings.Contains(replies.String(), "ready_to_aggregate") })
	assert.Len(t, files.Calls(), 1)
}
