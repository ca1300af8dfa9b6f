package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/workspace"
)

func newTrustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let plans run the checks in this project's " + gate.ProjectFile,
		Long: "Shows the commands and rules in this project's " + gate.ProjectFile + " and asks whether they may count.\n" +
			"An agent can write that file, so trust holds only while its content is unchanged.\n" +
			"Its rules stay in force until you trust other content, or end them with --revoke.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			catalog, place, err := locateProject(cmd, gate.HasProjectFile)
			switch {
			case err != nil:
				return err
			case revoke:
				return revokeTrust(cmd, catalog, place)
			}
			return trustProject(cmd, catalog, place)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw all trust in this workspace, and end the project's rules")
	addYesFlag(cmd)
	return cmd
}

// locateProject returns the operator's checks, and the workspace that the command is about. In a repository that
// is the nearest folder that has trusted rules or isProject, or else the root.
func locateProject(cmd *cobra.Command, isProject func(dir string) bool) (gate.Catalog, workspace.Place, error) {
	settings, err := loadSettings(cmd)
	if err != nil {
		return gate.Catalog{}, workspace.Place{}, err
	}
	settings.Checks.KeyVariables = app.SecretVariables(settings)
	trusted := settings.Checks.Finder()
	place, err := trusted.Locate(settings.Workspace)
	if err == nil && settings.Workspace == "" {
		place, err = workspace.Finder{IsOwn: func(p workspace.Place) bool {
			return trusted.IsOwn(p) || isProject(p.Dir)
		}}.Locate("")
	}
	if err == nil && place.Dir == "" {
		err = errors.New("there is no workspace here: run this in a project's folder, or name one with --workspace")
	}
	return settings.Checks, place, err
}

func trustProject(cmd *cobra.Command, catalog gate.Catalog, place workspace.Place) error {
	kept, unreadable := catalog.Kept(place)
	nothing := "so there is nothing to trust"
	if !kept.Equal(gate.Kept{}) {
		nothing += "; its last trusted rules stay in force until `planstep trust --revoke`"
	}
	project, err := gate.ReadProject(place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no %s in %s, %s", gate.ProjectFile, place.Dir, nothing)
	case err != nil:
		return err
	case len(project.Commands) == 0 && len(project.Setup) == 0 && project.Rules().Equal(gate.Kept{}):
		return fmt.Errorf("%s has no [checks.NAME] table and no rule, %s", project.Path, nothing)
	}

	out := cmd.OutOrStdout()
	showProjectChecks(out, project, catalog)
	if catalog.Trusts(project) && unreadable == nil && kept.Equal(project.Rules()) {
		fmt.Fprintln(out, "It is already trusted; nothing was changed.")
		return nil
	}
	showEndedRules(out, kept, project.Rules())
	showOwnWorkspace(out, catalog, place)
	if err := confirm(cmd, "Let plans run all this under your account?"); err != nil {
		return err
	}
	if err := catalog.Trust(project); err != nil {
		return err
	}
	fmt.Fprintln(out, "Trusted, for as long as the file is unchanged.")
	if !project.Rules().Equal(gate.Kept{}) {
		fmt.Fprintln(out, rulesStay)
	}
	return nil
}

const rulesStay = "Its rules stay in force until you trust other content, or run `planstep trust --revoke`."

// revokeTrust does not ask: the flag says all, and trusting the file again undoes it.
func revokeTrust(cmd *cobra.Command, catalog gate.Catalog, place workspace.Place) error {
	out := cmd.OutOrStdout()
	if len(catalog.TrustRecords(place)) == 0 {
		fmt.Fprintf(out, "Nothing is trusted in %s; nothing was changed.\n", text.Line(place.Workspace))
		return nil
	}
	kept, _ := catalog.Kept(place) // rules that cannot be read end too
	if err := catalog.Revoke(place); err != nil {
		return err
	}
	showRules(out, "These rules have ended:", ruleLines(kept))
	fmt.Fprintf(out, "Nothing is trusted in %s any more.\n", text.Line(place.Workspace))
	return nil
}
