package e2e

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// openProject makes a project with one open plan, and leaves the machine in the home folder.
func openProject(t *testing.T) (m *mcptest.Machine, project, planID string) {
	m = mcptest.New(t)
	project = filepath.Dir(m.Write("tea, milk & 100%/README", "Tea"))
	m.Dir = project
	planID = m.Stdio().Create("Make tea", "Boil the water")
	m.Dir = m.Home
	return m, project, planID
}

func fileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func TestAServerStartedInTheHomeFolderAsksForTheProject(t *testing.T) {
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		t.Run(era, func(t *testing.T) {
			m, project, planID := openProject(t)
			found := func(flags []string, roots ...string) string {
				client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, nil)
				for _, uri := range roots {
					client.AddRoots(&mcp.Root{URI: uri}) //nolint:staticcheck // hosts still offer roots
				}
				transport := &mcp.CommandTransport{Command: m.Command(append([]string{"serve"}, flags...)...)}
				session, err := client.Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: era})
				require.NoError(t, err)
				defer session.Close()
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_plan", Arguments: args{}})
				require.NoError(t, err)
				return mcptest.ReadReply(t, result).PlanID
			}
			assert.Equal(t, planID, found(nil, fileURI(filepath.Join(m.Home, "gone")), "https://example.com/", fileURI(project)))
			assert.Empty(t, found(nil))
			assert.Empty(t, found([]string{"--workspace", m.Home}, fileURI(project)), "the setting wins")
		})
	}
}

func TestCursorNamesTheProjectInAVariable(t *testing.T) {
	m, project, planID := openProject(t)
	m.Env = append(m.Env, "WORKSPACE_FOLDER_PATHS="+project+","+t.TempDir())
	assert.Equal(t, planID, m.Stdio().Call("get_plan", args{}).PlanID)
	m.Dir = t.TempDir()
	assert.Empty(t, m.Stdio().Call("get_plan", args{}).PlanID, "a working folder that is a workspace wins")
}

func TestAPluginsFolderIsNoWorkspace(t *testing.T) {
	m, project, planID := openProject(t)
	m.Dir = t.TempDir()
	m.Env = append(m.Env, "COPILOT_PLUGIN_ROOT="+m.Dir, "COPILOT_AGENT_SESSION_ID=one")
	client := m.Stdio()
	client.Create("Another chat's work", "Do the thing")
	assert.Empty(t, client.Call("get_plan", args{}).PlanID)

	m.Write(filepath.Join(m.Home, ".copilot", "session-state", "one", "workspace.yaml"), "id: one\ncwd: '"+project+"'\n")
	assert.Equal(t, planID, m.Stdio().Call("get_plan", args{}).PlanID)
}
