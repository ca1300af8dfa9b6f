package server

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/planstep/planstep/internal/view/inspector"
)

// InspectorOptions are the choices of ServeInspector. Each may be left at zero.
type InspectorOptions struct {
	// Address is a loopback host and a port. It defaults to a free port of 127.0.0.1.
	Address string
	// PlanID is the plan that the page opens at.
	PlanID string
	// Output is told the page's address, which holds a secret: whoever has it can
	// read and approve. It defaults to standard output.
	Output io.Writer
}

// ServeInspector serves the inspector to the person at this machine until ctx ends, as `planstep inspect`
// does. If the output is a terminal it opens their browser, unless the setting "open_browser" is false.
func (s *Server) ServeInspector(ctx context.Context, options InspectorOptions) error {
	if options.Output == nil {
		options.Output = os.Stdout
	}
	launch := inspector.Launch{
		Address: cmp.Or(options.Address, inspector.AnyPort), PlanID: options.PlanID,
		OpenBrowser: s.app.Settings.OpenBrowser,
	}
	return launch.Run(ctx, s.app.Engine, options.Output)
}
