package server

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/sys/workspace"
)

const (
	rootsID       = "roots"
	rootsPatience = 5 * time.Second
)

// projectSearch asks a host on stdio for its open folders, if it started the server in none, as VS Code does.
// Its lock keeps every request from the engine's place until that is settled.
type projectSearch struct {
	sync.Mutex
	pending bool
}

func (s *Server) searchForProject() {
	s.project.Lock()
	defer s.project.Unlock()
	s.project.pending = s.app.Settings.Workspace == "" && s.app.Engine.Place == workspace.Place{}
}

// inProject settles the place before the first call of a tool.
func (s *Server) inProject(next mcpserver.ToolHandlerFunc) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if mustAsk := s.settleProject(ctx, request); mustAsk {
			return mcpserver.NewInputRequestBuilder(rootsID).Roots(rootsID).ToolResult(), nil
		}
		if request.Params.RequestState == rootsID {
			request.Params.RequestState, request.Params.InputResponses = "", nil // they answer no question of the tool's
		}
		return next(ctx, request)
	}
}

// settleProject reports whether the host must be asked in the call's result, and call again.
func (s *Server) settleProject(ctx context.Context, request mcp.CallToolRequest) (mustAsk bool) {
	s.project.Lock()
	defer s.project.Unlock()
	if !s.project.pending {
		return false
	}
	var open *mcp.ListRootsResult
	if info := mcpserver.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientCapabilities.Roots != nil && request.Params.RequestState != rootsID {
			return true
		}
		open = mcpserver.RootsResponse(request.Params.InputResponses, rootsID)
	} else if session, ok := mcpserver.ClientSessionFromContext(ctx).(mcpserver.SessionWithClientInfo); ok &&
		session.GetClientCapabilities().Roots != nil {
		waiting, cancel := context.WithTimeout(ctx, rootsPatience)
		defer cancel()
		open, _ = s.mcp.RequestRoots(waiting, mcp.ListRootsRequest{}) // with no answer there is no workspace
	}
	s.project.pending = false
	if open != nil {
		var folders []string
		for _, root := range open.Roots {
			folders = append(folders, folderOf(root.URI))
		}
		s.app.Engine.Place = s.app.Engine.Checks.Finder().FirstAround(folders...)
	}
	return false
}

// folderOf returns the path in a file URI of this machine's, or nothing.
func folderOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(parsed.Path, "/")) // as in /c:/project
	}
	return parsed.Path
}
