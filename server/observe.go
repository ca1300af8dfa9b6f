package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/team/metrics"
	"github.com/planstep/planstep/internal/view/chat"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

func newLogger(settings config.TeamSettings) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.LogLevel}
	if settings.LogJSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// visit gathers what the log and the metrics say of one HTTP request. It takes
// no URL, header or argument, since any of them could hold a secret.
type visit struct {
	http.ResponseWriter
	status        int
	who           *engine.Principal
	tool, outcome string
	problem       string
	refusal       plan.Refusal
}

type visitKey struct{}

// visitOf is nil on stdio.
func visitOf(ctx context.Context) *visit {
	v, _ := ctx.Value(visitKey{}).(*visit)
	return v
}

func (v *visit) WriteHeader(status int) {
	v.status = cmp.Or(v.status, status)
	v.ResponseWriter.WriteHeader(status)
}

// Write keeps the cause of a failure that is the operator's to mend. Other replies may quote a plan.
func (v *visit) Write(body []byte) (int, error) {
	if v.problem == "" && (v.status == http.StatusForbidden || v.status >= http.StatusInternalServerError) {
		var failure desk.Failure
		_ = json.Unmarshal(body, &failure) // else it is plain text
		v.problem = cmp.Or(failure.Error, string(bytes.TrimSpace(body)))
	}
	return v.ResponseWriter.Write(body)
}

func (v *visit) Flush() { _ = http.NewResponseController(v.ResponseWriter).Flush() } // the client has gone

func (v *visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

// observe logs and counts each request.
func (s *Server) observe(routes *http.ServeMux, figures *metrics.Registry) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, began := &visit{ResponseWriter: w}, time.Now()
		r = r.WithContext(context.WithValue(r.Context(), visitKey{}, v))
		routes.ServeHTTP(v, r)
		took := time.Since(began)
		v.status = cmp.Or(v.status, http.StatusOK)
		route := cmp.Or(strings.TrimSuffix(strings.TrimPrefix(r.Pattern, "GET "), "{$}"), "other")
		figures.CountRequest(route, v.status)
		fields := []slog.Attr{
			slog.String("method", r.Method), slog.String("route", route), slog.Int("status", v.status),
			slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("remote", r.RemoteAddr),
		}
		if v.who != nil {
			fields = append(fields, slog.String("caller", v.who.Name), slog.String("tenant", cmp.Or(v.who.Tenant, engine.DefaultTenant)))
		}
		if v.tool != "" {
			figures.CountCall(v.tool, v.outcome, took)
			fields = append(fields, slog.String("tool", v.tool), slog.String("outcome", v.outcome))
		}
		if v.problem != "" {
			fields = append(fields, slog.String("problem", v.problem))
		}
		s.log.LogAttrs(r.Context(), v.level(r), "request", fields...)
	})
}

func (v *visit) level(r *http.Request) slog.Level {
	switch {
	case v.status >= http.StatusInternalServerError || v.operatorMustMend():
		return slog.LevelError
	case v.status == http.StatusUnauthorized || v.status == http.StatusForbidden || v.status == http.StatusTooManyRequests:
		return slog.LevelWarn
	case r.Method == http.MethodGet || v.tool == chat.ReadTool:
		return slog.LevelDebug // probes, scrapes and the pages' polling
	}
	return slog.LevelInfo
}

// noteRefusal keeps why a tool's call was refused, for the log and the metrics.
func noteRefusal(ctx context.Context, refusal plan.Refusal) {
	if v := visitOf(ctx); v != nil {
		v.refusal = refusal
	}
}

// observeTool adds a call's tool and outcome to its visit.
func observeTool(next mcpserver.ToolHandlerFunc) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		v := visitOf(ctx)
		if v == nil {
			return next(ctx, request)
		}
		result, err := next(ctx, request)
		v.tool, v.outcome = request.Params.Name, "ok"
		switch {
		case err != nil:
			v.outcome, v.problem = string(plan.InternalError), err.Error()
		case len(v.refusal) > 0:
			if v.outcome = string(v.refusal[0].Code); v.operatorMustMend() {
				v.problem = v.refusal.Error()
			}
		case result.IsError:
			v.outcome = "error" // of a tool that an embedding program added
		}
		return result, err
	}
}

// operatorMustMend is true if the tool's call failed through no fault of the caller's.
func (v *visit) operatorMustMend() bool {
	return v.outcome == string(plan.StoreUnavailable) || v.outcome == string(plan.InternalError)
}
