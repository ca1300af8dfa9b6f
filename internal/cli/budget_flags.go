package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/llm"
)

func addBudgetFlags(cmd *cobra.Command, budget *llm.Budget) {
	flags := cmd.Flags()
	flags.IntVar(&budget.Calls, "call-budget", 0, "stop after this `number` of model calls or host starts")
	flags.IntVar(&budget.Tokens, "token-budget", 0, "start no call after this `number` of tokens (default: no limit)")
}
