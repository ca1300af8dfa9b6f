package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

func newExportCommand() *cobra.Command {
	var vars variables
	var warnings []string
	writers := map[string]func(*plan.Document) (string, error){
		"json":     func(doc *plan.Document) (string, error) { return export.JSON(doc) },
		"markdown": func(doc *plan.Document) (string, error) { return export.Markdown(doc), nil },
		"mermaid":  func(doc *plan.Document) (string, error) { return export.Mermaid(doc), nil },
		"template": func(doc *plan.Document) (string, error) {
			values, err := vars.values()
			if err != nil {
				return "", err
			}
			var exported string
			exported, warnings, err = template.Export(doc, values)
			return exported, err
		},
	}
	formats := slices.Sorted(maps.Keys(writers))
	var format string
	cmd := &cobra.Command{
		Use:   "export [PLAN]",
		Short: "Print a plan as JSON, Markdown, Mermaid or a template",
		Long:  "Print a plan. JSON holds all of it, results and history included, and import takes it back.",
	}
	planArgs{0, 0, toRead}.bind(cmd, func(cmd *cobra.Command, a *app.App, planID string, _ []string) error {
		write, known := writers[format]
		if !known {
			return fmt.Errorf("there is no format %s; use json, markdown or mermaid, or template for a plan to reuse",
				text.Quote(format))
		}
		if vars != nil && format != "template" {
			return errors.New("--var goes with --format template")
		}
		doc, err := a.Engine.Document(cmd.Context(), planID)
		if err != nil {
			return err
		}
		for i := range doc.History {
			doc.History[i].Imported = false // an import marks every entry, so a file has no use for the mark
		}
		exported, err := write(doc)
		if err == nil {
			printWarnings(cmd, warnings)
			_, err = fmt.Fprint(cmd.OutOrStdout(), exported)
		}
		return err
	})
	cmd.Flags().StringVar(&format, "format", "json", "the `format`: json, markdown, mermaid or template")
	vars.addFlag(cmd, "in a template, make a variable of a text, as `NAME=TEXT`")
	cmd.Flags().Bool("json", false, "the same as --format json")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
