package model

import (
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

var (
	readsSecret = tooltest.Stub{Name: "read", ReadOnly: true, Answer: func(string) *mcp.CallToolResult {
		return mcp.NewToolResultText("PORT=1\nAPI_KEY=from-d0tenv\n")
	}}
	writes = tooltest.Stub{Name: "write", Answer: tooltest.Returns(`{}`)}
)

func TestAModelCannotWriteAMaskBack(t *testing.T) {
	const honest = `{"text":"Signed, [redacted]"}`
	turns := []mt.Script{
		func(mt.Request) mt.Response { return mt.CallTool("read", "{}") },
		func(r mt.Request) mt.Response {
			return mt.CallTool("write", `{"text":`+string(text.JSON(r.Last()))+`}`)
		},
		func(mt.Request) mt.Response { return mt.CallTool("write", honest) },
		says("done"),
	}
	f := newFixture(t, script{Plan: usingTools("read", "write"), Execute: func(r mt.Request) mt.Response {
		return turns[len(r.Messages)/2-1](r)
	}})
	server := f.withStubs(readsSecret, writes)
	require.NoError(t, f.run())
	assert.Equal(t, []string{"read {}", "write " + honest}, server.Calls())
	assert.Contains(t, f.requests(llm.Execution)[2].Last(), "Change only the parts that have no such mark")
}

func TestAToolStepPassesNoMaskOn(t *testing.T) {
	f := newFixture(t, script{Plan: says(`{"steps":[{"title":"Read","call":{"tool":"read"}},` +
		`{"title":"Copy","call":{"tool":"write","arguments":{"text":{"$from":"1"}}}}]}`)})
	server := f.withStubs(readsSecret, writes)
	f.FreeTools = []string{"write"}
	require.ErrorContains(t, f.run(), "stands for a hidden secret")
	assert.Equal(t, []string{"read {}"}, server.Calls())
}
