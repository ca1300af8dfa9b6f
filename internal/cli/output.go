package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/view/display"
)

func addJSONFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print JSON") }

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json") // a command without the flag prints text
	return wanted
}

// printEither prints value if the flag of addJSONFlag is set, and else its layout for a person.
func printEither(cmd *cobra.Command, value any, layout func(display.Screen) string) (err error) {
	var printed string
	if !wantsJSON(cmd) {
		printed = layout(display.Of(cmd.OutOrStdout()))
	} else if printed, err = export.JSON(value); err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), printed)
	return err
}
