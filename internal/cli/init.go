package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make this project's tests a rule for every plan",
		Long: "Run this once in each project: without rules, a plan is completed on the agent's word alone.\n" +
			"It finds this project's test command (Go, npm, Cargo, Python or make) and runs it once.\n" +
			"It then shows a " + gate.ProjectFile + " that requires it and protects the tests,\n" +
			"and on a yes writes and trusts that.",
		Args: takes(0, 0),
		RunE: initProject,
	}
	addYesFlag(cmd)
	return cmd
}

func initProject(cmd *cobra.Command, _ []string) error {
	catalog, place, err := locateProject(cmd, gate.IsProject)
	if err != nil {
		return err
	}
	path := filepath.Join(place.Dir, gate.ProjectFile)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and was left as it is: "+
			"to add a check or a rule, edit it and run `planstep trust`", path)
	}
	command, found := gate.Suggest(place.Dir)
	if !found {
		example := gate.Command{Run: []string{"./run-tests"}, Required: true, Protect: []string{"tests/**"}}
		return fmt.Errorf("no test command of Go, npm, Cargo, Python or make was found in %s. "+
			"Write %s like this, and run `planstep trust`:\n\n%s", place.Dir, gate.ProjectFile, example.Table("unit"))
	}
	name := "unit"
	if _, taken := catalog.Commands[name]; taken {
		name = "project-tests" // the operator's command would run in place of this one
	}
	content := gate.SuggestSetup(place.Dir, command) + command.Table(name)
	project, err := gate.ParseProject(place, []byte(content))
	if err != nil {
		return err
	}
	if err := tryCommand(cmd, catalog, place, name, command); err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "\nProposed %s:\n\n%s\n", text.Line(path), content)
	showRules(out, "It sets these rules for every plan in the workspace:", ruleLines(project.Rules()))
	kept, _ := catalog.Kept(place) // rules that cannot be read are replaced too
	showEndedRules(out, kept, project.Rules())
	showOwnWorkspace(out, catalog, place)
	if err := confirm(cmd, "Write and trust it?"); err != nil {
		return err
	}
	if err := writeNew(path, content); err != nil {
		return err
	}
	if err := catalog.Trust(project); err != nil {
		return fmt.Errorf("%s was written, but %w", path, err)
	}
	fmt.Fprintln(out, "Written and trusted.", rulesStay)
	return nil
}

// tryCommand runs a command as a check would be run. Tests that fail today are no reason not to require them.
func tryCommand(
	cmd *cobra.Command, catalog gate.Catalog, place workspace.Place, name string, command gate.Command,
) error {
	catalog.Commands = map[string]gate.Command{name: command}
	if err := catalog.Usable(place, name); err != nil {
		return fmt.Errorf("%w; nothing was written", err)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Running %s\n", strings.Join(command.Run, " "))
	run := catalog.Run(cmd.Context(), place, place.Dir, name)
	switch {
	case cmd.Context().Err() != nil:
		return errors.New("it was interrupted, so nothing was written")
	case run.Passed && gate.RanNoTests(run.Output):
		fmt.Fprintf(out, "%s\nIt RAN NO TESTS, so as a check it verifies nothing until it finds some. If this project "+
			"has tests, correct `run` in %s and run `planstep trust`.\n", text.Printable(run.Output), gate.ProjectFile)
	case run.Passed:
		fmt.Fprintf(out, "It passed in %.1f s.\n", float64(run.DurationMS)/1000)
	default:
		fmt.Fprintf(out, "%s\nIt failed with exit code %d. With these rules, no plan is completed until it passes.\n",
			text.Printable(strings.TrimSpace(run.Output)), run.ExitCode)
	}
	return nil
}

// writeNew never replaces a file, not even one that appeared while the question stood.
func writeNew(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
