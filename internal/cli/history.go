package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
)

type planHistory struct {
	PlanID string       `json:"plan_id"`
	Events []plan.Event `json:"events"`
}

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history [PLAN]",
		Short: "Show who changed what in a plan, when and why",
		Long:  "Show who changed what in a plan, when and why. The JSON is {plan_id, events}.",
	}
	addJSONFlag(cmd)
	return planArgs{0, 0, toRead}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
		doc, err := a.Engine.Document(cmd.Context(), planID)
		if err != nil {
			return err
		}
		return printEither(cmd, planHistory{planID, doc.History},
			func(screen display.Screen) string { return screen.History(doc.History) })
	})
}
