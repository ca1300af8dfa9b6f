package engine

import (
	"fmt"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// SkippedGatesWarning names the skipped steps that had gates, if there are any.
func SkippedGatesWarning(p *plan.Plan) string {
	var skipped []string
	for _, s := range p.Steps {
		if s.Status == plan.Skipped && p.Gates(s) != nil {
			skipped = append(skipped, s.ID)
		}
	}
	if skipped == nil {
		return ""
	}
	return fmt.Sprintf("These steps had gates, and were skipped without passing them: %s.", text.List(skipped))
}
