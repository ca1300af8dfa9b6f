package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/host/doctor"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/display"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the configuration, the store, the rules and each host",
		Long: "Check the configuration, the store and this project's rules.\n" +
			"Then start planstep from each host's entry and talk MCP to it.\n" +
			"With --project it runs whatever the working folder's files name as planstep, so use that only in a project you trust.",
		Args: takes(0, 0),
		RunE: runDoctor,
	}
	addProjectFlag(cmd)
	addJSONFlag(cmd)
	return cmd
}

func runDoctor(cmd *cobra.Command, _ []string) error {
	var files []hostsetup.File
	for _, host := range hostsetup.Hosts() {
		file, err := hostFile(cmd, host)
		if err == nil {
			files = append(files, file)
		} else if !errors.Is(err, hostsetup.ErrNoProjects) {
			return err
		}
	}
	settings, loadErr := loadSettings(cmd)
	var findings []doctor.Finding
	failures := 0
	for finding := range doctor.Examine(cmd.Context(), settings, loadErr, files) {
		findings = append(findings, finding)
		if finding.Status == doctor.Failed {
			failures++
		}
		if !wantsJSON(cmd) { // each line as it comes, since a silent server is waited for
			fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-20s  %s\n", finding.Status, finding.Subject, text.Line(finding.Detail))
		}
	}
	if err := printEither(cmd, findings, func(display.Screen) string { return "" }); err != nil {
		return err
	}
	if failures > 0 {
		return fmt.Errorf("%s failed", text.Count(failures, "check"))
	}
	return cmd.Context().Err()
}
