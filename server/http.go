package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/httpguard"
)

// Serve serves until ctx ends: on the address of the setting "http" if there is
// one, and else on standard input and output.
func (s *Server) Serve(ctx context.Context) error {
	address := s.app.Settings.HTTP
	if address == "" {
		return s.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	if !httpguard.IsLoopback(address) {
		return fmt.Errorf("%s is reachable from other machines, which needs authentication; use a loopback address such as 127.0.0.1:8080", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	s.log.Info("serving MCP", "url", "http://"+listener.Addr().String()+"/mcp")
	return s.serveListener(ctx, listener)
}

func (s *Server) serveListener(ctx context.Context, listener net.Listener) error {
	const grace = 5 * time.Second
	web := &http.Server{
		Handler:           endStreamsWith(ctx, s.Handler()),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.app.Interrupt()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if web.Shutdown(draining) != nil {
		return web.Close()
	}
	return nil
}

// endStreamsWith ends the event streams that clients keep open, which would hold up a shutdown.
func endStreamsWith(stopping context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(stopping, cancel)()
			r = r.WithContext(ctx)
		}
		next.ServeHTTP(w, r)
	})
}

// Handler serves MCP at /mcp, and /healthz.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/mcp", httpguard.Wrap(vetBody(mcpserver.NewStreamableHTTPServer(s.mcp,
		mcpserver.WithSessionIdleTTL(time.Hour),
		mcpserver.WithDisableLocalhostProtection(true), // httpguard checks Origin too
		mcpserver.WithStreamableHTTPLogger(s.log),
	))))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return mux
}

// vetBody applies the limits on a message.
func vetBody(next http.Handler) http.Handler {
	// Past this, finding the message's id is not worth the reading.
	const mostRead = 16 * maxMessageBytes
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		var sent message
		if _, err := io.CopyBuffer(&sent, io.LimitReader(r.Body, mostRead), make([]byte, 4096)); err != nil {
			http.Error(w, "the request's body was cut short", http.StatusBadRequest)
			return
		}
		refusal := sent.refusal()
		if refusal == nil {
			r.Body = io.NopCloser(bytes.NewReader(sent.body))
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if refusal.Error != nil && sent.size > maxMessageBytes {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		} else if refusal.Error != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(refusal) // the client has gone
	})
}
