package server

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/store/postgres"
	"github.com/planstep/planstep/internal/team/httpguard"
	"github.com/planstep/planstep/internal/team/metrics"
	"github.com/planstep/planstep/internal/view/chat"
	"github.com/planstep/planstep/internal/view/inspector"
)

// Handler serves MCP at /mcp, with /healthz, /readyz and /metrics. If the
// settings ask for sign-in it checks tokens, and serves /inspector/ too.
func (s *Server) Handler() http.Handler {
	settings := s.app.Settings
	figures := metrics.New()
	guarded := httpguard.Guard{Hosts: s.allowedHosts(), PublicURL: settings.PublicURL}.Wrap
	mux := http.NewServeMux()
	// Probes and scrapers call a replica by its own address, which the operator
	// cannot list. They get nothing by it, or need a token.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	scrape := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", metrics.ContentType)
		_, _ = w.Write(figures.Text(s.app.Engine.Ping(r.Context()) == nil)) // the scraper has gone
	})
	if !settings.SignIn() {
		// No inspector: with no token, nothing would tell a person from an agent.
		mux.Handle("/mcp", guarded(s.asLocal(s.mcpHandler())))
		mux.Handle("GET /metrics", guarded(scrape))
		return s.observe(mux, figures)
	}
	door := newSignIn(settings.TeamSettings)
	mux.Handle("/mcp", guarded(door.require(s.mcpHandler())))
	mux.Handle("GET /metrics", door.require(scrape))
	page := http.StripPrefix("/inspector", inspector.Handler(s.app.Engine, signedIn))
	mux.Handle("/inspector/", guarded(page))
	mux.Handle("/inspector/api/", guarded(door.require(page)))
	mux.HandleFunc("GET /inspector", toInspector)
	mux.HandleFunc("GET /{$}", toInspector)
	if settings.OIDC.Issuer != "" {
		mux.Handle(metadataPath, guarded(http.HandlerFunc(door.serveMetadata)))
		mux.Handle(mcpserver.WellKnownProtectedResourcePath, guarded(http.HandlerFunc(door.serveMetadata)))
	}
	return s.observe(mux, figures)
}

func (s *Server) allowedHosts() []string {
	hosts := slices.Clone(s.app.Settings.AllowedHosts)
	if host, _, _ := net.SplitHostPort(s.app.Settings.HTTP); host != "" && !net.ParseIP(host).IsUnspecified() {
		hosts = append(hosts, host)
	}
	return hosts
}

// toInspector redirects by a relative URL, which also holds behind a proxy that adds a prefix.
func toInspector(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "inspector/")
	w.WriteHeader(http.StatusFound)
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if err := s.app.Engine.Ping(r.Context()); err != nil {
		visitOf(r.Context()).problem = err.Error()
		http.Error(w, "the store cannot be used; the server's log says why", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) mcpHandler() http.Handler {
	// A session lives in one process, so replicas keep none. What is lost is the
	// asking of older clients' users, whose answers come in a request of their own.
	stateless := s.app.Settings.SignIn() || postgres.IsURL(s.app.Settings.Store)
	library := mcpserver.NewStreamableHTTPServer(s.mcp,
		mcpserver.WithStateLess(stateless),
		mcpserver.WithStateful(!stateless), // a session that it does not know gets 404, so its client begins another
		mcpserver.WithSessionIdleTTL(24*time.Hour),
		mcpserver.WithDisableLocalhostProtection(true), // httpguard checks Origin too
		mcpserver.WithStreamableHTTPLogger(s.log),
	)
	calls := &httpCalls{stateless: stateless}
	handler := vetBody(calls.track(func(w http.ResponseWriter, r *http.Request, sent *message) {
		if stateless {
			r = chat.WithoutSessions(w, r)
			r.Header.Del(mcpserver.HeaderKeySessionID) // or callers who send the same one would share their request ids
		}
		if sent.is(mcp.MethodResourcesList) {
			w = failureWriter{w}
		}
		library.ServeHTTP(w, r)
	}))
	if !stateless {
		return handler
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "this server keeps no sessions, and so has no stream to open or end", http.StatusMethodNotAllowed)
			return
		}
		handler.ServeHTTP(w, r)
	})
}
