package server

import (
	"log/slog"
	"sync"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/sys/browser"
	"github.com/planstep/planstep/internal/view/inspector"
	"github.com/planstep/planstep/plan"
)

// approvalPage puts holds before a person whose host cannot ask, and who may
// have no shell. The page's address holds its secret, so it goes to the browser
// alone: never into a reply or the log, which an agent can read.
type approvalPage struct {
	engine *engine.Engine
	log    *slog.Logger

	mu sync.Mutex
	// page starts listening at the first hold.
	page *inspector.Local
	// opened says, by the token of each hold that was tried, whether a browser took it.
	opened map[string]bool
}

// offerApprovalPage lasts until the function that it returns is called.
func (s *Server) offerApprovalPage() (withdraw func()) {
	if !s.app.Settings.OpenBrowser || !browser.Available() {
		return func() {}
	}
	a := &approvalPage{engine: s.app.Engine, log: s.log, opened: map[string]bool{}}
	s.app.ShowHold = a.show
	return a.close
}

func (a *approvalPage) show(hold *plan.Hold) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if opened, tried := a.opened[hold.Token]; tried {
		return opened
	}
	err := a.open(hold)
	if err != nil {
		a.log.Warn("the approval page did not open", "error", err)
	}
	a.opened[hold.Token] = err == nil
	return err == nil
}

func (a *approvalPage) open(hold *plan.Hold) (err error) {
	if a.page == nil {
		if a.page, err = inspector.Listen(a.engine, inspector.AnyPort); err != nil {
			return err
		}
	}
	return browser.Open(a.page.URL(hold.PlanID, hold.StepID))
}

func (a *approvalPage) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.page != nil {
		_ = a.page.Close() // nothing is lost with it
	}
}
