package inspector

import (
	"context"
	"fmt"
	"io"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/browser"
	"github.com/planstep/planstep/internal/view/display"
)

// Launch is the inspector as a command.
type Launch struct {
	Address string
	// PlanID is the plan to open at, if any.
	PlanID string
	// OpenBrowser counts only if the output is a terminal, where a person is.
	OpenBrowser bool
}

// Run prints the page's address, and serves until ctx ends.
func (l Launch) Run(ctx context.Context, e *engine.Engine, out io.Writer) error {
	if err := e.Ping(ctx); err != nil {
		return err
	}
	local, err := Listen(e, l.Address)
	if err != nil {
		return err
	}
	defer local.Close()
	address := local.URL(l.PlanID, "")
	fmt.Fprintf(out, "The inspector is at %s\nWhoever has this address can read and approve. Ctrl-C stops it.\n", address)
	if l.OpenBrowser && display.Of(out).Width > 0 {
		_ = browser.Open(address) // the address is on the screen
	}
	<-ctx.Done()
	return nil
}
