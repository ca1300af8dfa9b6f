package hooks

import (
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

// mostBlocks is how often "finish" blocks with no progress. Codex and Gemini CLI have no cap of their own.
const mostBlocks = 3

func (h *hook) stop() verdict {
	rule := h.Settings.OnStop
	if h.RunAgent != "" || h.paused || rule == config.StopOff || rule == config.StopRemind && !h.known.Unreported {
		return verdict{}
	}
	plans := h.standings()
	switch {
	case slices.ContainsFunc(plans, standing.awaitsPerson):
		return verdict{}
	case rule == config.StopFinish:
		return h.keepGoing(plans)
	case h.continued:
		return verdict{}
	}
	return h.askForReport(plans)
}

func (h *hook) askForReport(plans []standing) verdict {
	i := slices.IndexFunc(plans, func(s standing) bool { return len(s.inHand) > 0 })
	if i < 0 {
		i = slices.IndexFunc(plans, func(s standing) bool { return len(s.overview.Ready) > 0 })
	}
	if i < 0 {
		return verdict{} // no step could take a report
	}
	s, stepID := plans[i], ""
	if len(s.inHand) > 0 {
		stepID = s.inHand[0].StepID
	}
	h.known.Unreported = false
	return verdict{block: true, text: advice.ReportBeforeStopping(s.header.ID, stepID, s.owned.Agent, s.header.Checklist)}
}

func (h *hook) keepGoing(plans []standing) verdict {
	i := slices.IndexFunc(plans, func(s standing) bool {
		return len(s.inHand)+len(s.overview.Ready) > 0 || s.header.State == plan.StateReadyToAggregate
	})
	if i < 0 {
		return verdict{}
	}
	s := plans[i]
	// Only finished steps count, since an agent can take, note and reword for ever.
	if progress := fmt.Sprint(s.header.ID, " ", s.header.Done); progress != h.known.Progress {
		h.known.Progress, h.known.Blocks = progress, 0
	}
	if h.known.Blocks++; h.known.Blocks > mostBlocks {
		return verdict{}
	}
	// Another conversation may hold a step under the same name, or under none.
	s.overview.Taken = slices.DeleteFunc(s.overview.Taken, func(step plan.Step) bool {
		return !slices.ContainsFunc(s.inHand, func(c claim) bool { return c.StepID == step.ID })
	})
	next := advice.In(s.overview.Situation(s.owned.Agent)).Next()
	progress := plan.ProgressText(s.header.Done, s.header.Total, s.header.Skipped)
	return verdict{block: true, text: advice.KeepGoing(s.header.ID, progress, next)}
}
