package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
)

const planFileHelp = "The format is told from the content: a planstep export, create_plan arguments, " +
	"Task Master's tasks.json,\n" +
	"beads' issues.jsonl, Ralph's prd.json, a feature_list.json, a Cursor or GSD plan, a Backlog.md task, or\n" +
	"Markdown with checkboxes, task headings or a table of tasks. FILE may be - for standard input."

// planFileOptions are the flags that import and validate share.
type planFileOptions struct{ strict bool }

func (o *planFileOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.strict, "strict", false, "refuse a file that needs a repair, or is not all understood")
	addJSONFlag(cmd)
}

func readPlanFile(cmd *cobra.Command, path string) (*planfile.File, error) {
	source, options := cmd.InOrStdin(), planfile.Options{}
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		source = opened
		options.Path, _ = filepath.Abs(path) // without one, only the goal is poorer
	}
	file, err := planfile.Read(source, options)
	if err != nil {
		return nil, aboutFile(path, err)
	}
	return file, nil
}

func aboutFile(name string, err error) error {
	if name == "-" {
		name = "standard input"
	}
	if fault, ok := errors.AsType[*planfile.PlanError](err); ok {
		name, err = name+": "+fault.Name, fault.Err
	}
	return about(name, err)
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", text.Line(warning))
	}
}

func printFileReport(cmd *cobra.Command, report planfile.Report) error {
	return printEither(cmd, report, func(display.Screen) string {
		printWarnings(cmd, report.Warnings)
		var out strings.Builder
		for _, p := range report.Plans {
			outcome := "Valid " + string(report.Format) + " plan"
			if p.PlanID != "" {
				outcome = "Imported " + p.PlanID
			}
			fmt.Fprintf(&out, "%s: %s (%s)\n%s\n", outcome, text.Line(text.Clip(p.Goal, 200)), p.Counts(), p.Next())
		}
		return out.String()
	})
}
