package compat

import (
	"context"
	"io"
	"net/http"

	"github.com/planstep/planstep/server"
)

// embedded has the methods that the release's manual and examples call. A change to one stops this from compiling.
type embedded interface {
	ServeStdio(context.Context, io.Reader, io.Writer) error
	ServeInspector(context.Context, server.InspectorOptions) error
	Handler() http.Handler
	Close() error
}

var (
	_ embedded                                     = (*server.Server)(nil)
	_ func(server.Options) (*server.Server, error) = server.New

	_ = server.Options{Config: "", Store: "", Workspace: "", Settings: map[string]string{}, Logger: nil}
	_ = server.InspectorOptions{Address: "", PlanID: "", Output: io.Discard}
)
