// Package server serves planstep over MCP, on stdio or Streamable HTTP. It is
// how a Go program embeds planstep.
package server

import (
	"log/slog"
	"maps"
	"strconv"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/sys/version"
	"github.com/planstep/planstep/internal/view/chat"
	"github.com/planstep/planstep/prompts"
	"github.com/planstep/planstep/tools"
)

// Options take the place of the command's flags. What they leave at zero comes
// from PLANSTEP_* variables, then the configuration file, then the defaults.
type Options struct {
	// Config is the path of the TOML file.
	Config      string
	Store       string
	Workspace   string
	MaxSteps    int
	MaxAttempts int
	Lease       time.Duration
	// Settings gives any other setting by its key in the file, such as "http".
	Settings map[string]string
	// Logger defaults to standard error, as the settings "log_format" and "log_level" say.
	Logger *slog.Logger
}

func (o Options) flags() map[string]string {
	flags := map[string]string{}
	maps.Copy(flags, o.Settings)
	for key, value := range map[string]string{
		"store": o.Store, "workspace": o.Workspace, "lease": o.Lease.String(),
		"max_steps": strconv.Itoa(o.MaxSteps), "max_attempts": strconv.Itoa(o.MaxAttempts),
	} {
		if value != "" && value != "0" && value != "0s" {
			flags[key] = value
		}
	}
	return flags
}

// Server is planstep as an MCP server.
type Server struct {
	// app acts for nobody. See engineFor.
	app *app.App
	mcp *mcpserver.MCPServer
	log *slog.Logger

	project *projectSearch
	// promptNames are those of planstep's own prompts.
	promptNames []string
}

// New reads the settings and makes a server. A store that is out of order does
// not stop it: each call then says what is wrong.
func New(options Options) (*Server, error) {
	settings, err := config.Load(options.Config, options.flags())
	if err != nil {
		return nil, err
	}
	s := &Server{log: options.Logger, project: &projectSearch{}}
	if s.log == nil {
		s.log = newLogger(settings.TeamSettings)
	}
	if s.app, err = app.Open(settings); err != nil {
		return nil, err
	}
	host.ServeReviews(s.app, &run.Meter{})
	s.app = s.app.Through(s.app.Engine.As(nobody))
	hooks := &mcpserver.Hooks{}
	s.mcp = mcpserver.NewMCPServer("planstep", version.Version,
		mcpserver.WithInstructions(prompts.Host("instructions", "")),
		mcpserver.WithToolCapabilities(false),
		mcpserver.WithPromptCapabilities(false),
		mcpserver.WithResourceCapabilities(false, false),
		mcpserver.WithToolHandlerMiddleware(observeTool),
		mcpserver.WithToolHandlerMiddleware(heedCancellation),
		mcpserver.WithToolHandlerMiddleware(s.inProject),
		mcpserver.WithToolFilter(chat.Filter),
		mcpserver.WithPromptFilter(s.withoutProjectsTemplates),
		mcpserver.WithRecovery(),
		mcpserver.WithHooks(hooks),
	)
	for _, tool := range tools.Definitions(s.app) {
		s.mcp.AddTool(tool, s.callTool)
	}
	chat.Register(s.mcp, hooks, chat.Edge{Engine: s.engineFor, Refused: noteRefusal})
	s.app.HasChatView = chat.Declared
	s.registerPrompts(hooks)
	s.registerResources(hooks)
	return s, nil
}

// Close ends background work and closes the store.
func (s *Server) Close() error { return s.app.Close() }
