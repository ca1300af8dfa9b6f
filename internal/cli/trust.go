package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/engine/check"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

func newTrustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let plans run the checks in this project's " + check.ProjectFile,
		Long: "Shows the commands in this project's " + check.ProjectFile + " and asks whether plans may run them.\n" +
			"An agent can write that file, so trust holds only while its content is unchanged.",
		Args: takes(0, 0),
		RunE: trustProject,
	}
	addYesFlag(cmd)
	return cmd
}

func trustProject(cmd *cobra.Command, _ []string) error {
	settings, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	place, err := workspace.Locate(settings.Workspace)
	if err != nil {
		return err
	}
	if place.Dir == "" {
		return errors.New("there is no workspace here: run this in a project's folder, or name one with --workspace")
	}
	project, err := check.ReadProject(place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no %s in %s, so there is nothing to trust", check.ProjectFile, place.Dir)
	case err != nil:
		return err
	case len(project.Commands) == 0:
		return fmt.Errorf("%s has no [checks.NAME] table, so there is nothing to trust", project.Path)
	}

	out := cmd.OutOrStdout()
	showProjectChecks(out, project, settings.Checks)
	if settings.Checks.Trusts(project) {
		fmt.Fprintln(out, "It is already trusted; nothing was changed.")
		return nil
	}
	if err := confirm(cmd, "Let plans run these commands under your account?"); err != nil {
		return err
	}
	if err := settings.Checks.Trust(project); err != nil {
		return err
	}
	fmt.Fprintln(out, "Trusted, for as long as the file is unchanged.")
	return nil
}

func showProjectChecks(out io.Writer, project check.Project, operator check.Catalog) {
	fmt.Fprintf(out, "%s defines %s:\n\n", text.Line(project.Path), text.Count(len(project.Commands), "check"))
	for _, name := range slices.Sorted(maps.Keys(project.Commands)) {
		command, note := project.Commands[name], ""
		if _, clash := operator.Commands[name]; clash {
			note = "; your configuration's check of this name runs instead"
		}
		// Quoting shows where each argument ends, and spells out what a terminal would act on or hide.
		fmt.Fprintf(out, "  %s (time-out %s%s)\n    %q\n", name, cmp.Or(command.Timeout, check.DefaultTimeout), note, command.Run)
	}
	fmt.Fprintln(out)
}
