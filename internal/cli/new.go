package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// variables are the values of --var, each NAME=VALUE.
type variables []string

func (v *variables) addFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar((*[]string)(v), "var", nil, usage)
}

func (v *variables) values() (map[string]string, error) {
	values := map[string]string{}
	for _, given := range *v {
		name, value, ok := strings.Cut(given, "=")
		if _, repeated := values[name]; repeated {
			return nil, fmt.Errorf("--var gives %s twice", text.Quote(name))
		} else if !ok {
			return nil, fmt.Errorf("--var takes NAME=VALUE, not %s", text.Quote(given))
		}
		values[name] = value
	}
	return values, nil
}

type startedPlan struct {
	PlanID   string     `json:"plan_id"`
	Goal     string     `json:"goal"`
	State    plan.State `json:"state"`
	Steps    int        `json:"steps"`
	Repeated bool       `json:"repeated,omitempty"`
	Warnings []string   `json:"warnings"`
}

func newNewCommand() *cobra.Command {
	var vars variables
	cmd := &cobra.Command{
		Use:   "new [TEMPLATE]",
		Short: "Start a plan from a template",
		Long: "Start a plan from a file in .planstep/templates, or in planstep/templates in your config folder.\n" +
			"With no name, list the templates.",
		Args: takes(0, 1),
		RunE: withApp(func(cmd *cobra.Command, a *app.App, args []string) error {
			if len(args) == 0 {
				return printTemplates(cmd, a.Templates().List())
			}
			values, err := vars.values()
			if err != nil {
				return err
			}
			created, err := a.CreateFromTemplate(cmd.Context(), validate.CreateArgs{Template: args[0]}, values)
			if err != nil {
				return err
			}
			doc, err := a.Engine.Document(cmd.Context(), created.PlanID)
			if err != nil {
				return err
			}
			warnings := append([]string{}, created.Warnings...)
			started := startedPlan{doc.ID, doc.Goal, doc.State, len(doc.Steps), created.Repeated, warnings}
			return printEither(cmd, started, func(display.Screen) string {
				printWarnings(cmd, warnings)
				outcome := "Started"
				if started.Repeated {
					outcome = "Already open as"
				}
				return fmt.Sprintf("%s %s: %s (%s)\n",
					outcome, doc.ID, text.Line(text.Clip(doc.Goal, 200)), text.Count(started.Steps, "step"))
			})
		}),
	}
	vars.addFlag(cmd, "a variable's value, as `NAME=VALUE`; repeat it for each")
	addJSONFlag(cmd)
	return cmd
}

func printTemplates(cmd *cobra.Command, list []template.Summary) error {
	return printEither(cmd, append([]template.Summary{}, list...), func(display.Screen) string {
		if list == nil {
			return "There are no templates. Put a plan file in " + template.ProjectFolder + ".\n"
		}
		var out strings.Builder
		for _, t := range list {
			usage := t.Name
			for _, name := range t.Vars {
				usage += " --var " + name + "=…"
			}
			fmt.Fprintf(&out, "%s\n  %s\n", text.Line(usage), text.Line(t.Goal+t.Error))
		}
		return out.String()
	})
}
