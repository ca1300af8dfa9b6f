package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/view/advice"
)

func newInstallCommand() *cobra.Command {
	cmd := hostCommand("install", "Add planstep to a host's configuration", installAndLeadOn)
	cmd.Long += "\nThe entry starts this binary, with the store and configuration in use here " +
		"and any settings given as flags.\n" +
		"The flags of an entry that is already there are kept, unless they are given anew."
	cmd.Example = "  planstep install claude-code\n  planstep install codex --store ~/plans.db\n  planstep install vscode --project --print"
	cmd.Flags().Bool("print", false, "print the entry and leave the host's files alone")
	cmd.Flags().Bool("hooks", false, "also add the hooks that remind, stop and guard the agent")
	return cmd
}

// installAndLeadOn names init, unless this project already has a required check.
func installAndLeadOn(cmd *cobra.Command, file hostsetup.File) error {
	if err := installWithHooks(cmd, file); err != nil || cmd.Flags().Changed("print") {
		return err
	}
	if catalog, place, err := locateProject(cmd, gate.HasProjectFile); err == nil {
		if rules, err := catalog.Rules(place); err == nil && len(rules.Required()) > 0 {
			return nil
		}
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), "Next, run `planstep init` in each project.", advice.WhyInit)
	return err
}

func newUninstallCommand() *cobra.Command {
	cmd := hostCommand("uninstall", "Take planstep out of a host's configuration", uninstallWithHooks)
	cmd.Flags().Bool("hooks", false, "take out only the hooks, and keep the server")
	return cmd
}

// hostCommand makes a command whose one argument is a host.
func hostCommand(name, short string, run func(*cobra.Command, hostsetup.File) error) *cobra.Command {
	hosts := "HOST is one of " + strings.Join(hostsetup.Names(), ", ")
	cmd := &cobra.Command{
		Use:       name + " HOST",
		Short:     short,
		Long:      short + ", keeping the rest of the file and a backup.\n" + hosts + ".",
		ValidArgs: hostsetup.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one host, as in `planstep %s HOST`; %s", name, hosts)
			}
			host, err := hostsetup.Find(args[0])
			if err != nil {
				return err
			}
			file, err := hostFile(cmd, host)
			if err != nil {
				return err
			}
			if printOnly, _ := cmd.Flags().GetBool("print"); !printOnly {
				if err := moveStrayBackups(cmd.OutOrStdout()); err != nil {
					return err
				}
			}
			file.Backups = config.BackupsDir()
			return run(cmd, file)
		},
	}
	addProjectFlag(cmd)
	return cmd
}

func addProjectFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("project", false, "use the host's configuration for the working folder instead of your own")
}

func hostFile(cmd *cobra.Command, host hostsetup.Host) (hostsetup.File, error) {
	if project, _ := cmd.Flags().GetBool("project"); project {
		dir, err := os.Getwd()
		if err != nil {
			return hostsetup.File{}, err
		}
		return host.ProjectFile(dir)
	}
	machine, err := hostsetup.ThisMachine()
	if err != nil {
		return hostsetup.File{}, err
	}
	return host.UserFile(machine), nil
}

// moveStrayBackups clears every host's old copies out of the working folder and the user's own folders.
func moveStrayBackups(out io.Writer) error {
	machine, _ := hostsetup.ThisMachine() // a project's files need no home folder
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, file := range hostsetup.AllFiles(machine, dir) {
		file.Backups = config.BackupsDir()
		moved, err := file.MoveStrayBackups(machine)
		for _, path := range moved {
			fmt.Fprintf(out, "Moved the old backup %s to %s. If it was ever committed, change the keys in it.\n",
				path, file.Backups)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func install(cmd *cobra.Command, file hostsetup.File, entry newEntry) error {
	out := cmd.OutOrStdout()
	if printOnly, _ := cmd.Flags().GetBool("print"); printOnly {
		snippet, err := file.Host.Snippet(entry.Entry)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "For %s:\n", file.Path)
		_, err = out.Write(snippet)
		return err
	}
	if hostsetup.BuiltByGoRun(entry.Command) {
		return errors.New("`go run` deletes the binary that it builds, so a host could not start it; run `go install .`, then `planstep install`")
	}
	change, err := file.Install(entry.Entry)
	if err != nil {
		return err
	}
	if !change.Written {
		fmt.Fprintf(out, "planstep is already in %s.\n", file.Path)
		return nil
	}
	fmt.Fprintf(out, "Added planstep to %s.\nIt runs: %s", file.Path, entry.Command)
	for _, arg := range entry.Args {
		fmt.Fprint(out, " ", config.WithoutSecrets(arg))
	}
	fmt.Fprintln(out)
	if entry.kept != nil {
		fmt.Fprintf(out, "Kept from the old entry: %s. An empty value, as in %s=, drops a flag.\n",
			strings.Join(entry.kept, ", "), entry.kept[0])
	}
	if entry.dropped != nil {
		fmt.Fprintf(out, "Left out, since planstep would refuse it: %s.\n", strings.Join(entry.dropped, ", "))
	}
	finishChange(out, file, change)
	return nil
}

func uninstall(cmd *cobra.Command, file hostsetup.File) error {
	change, err := file.Uninstall()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if !change.Written {
		fmt.Fprintf(out, "planstep is not in %s.\n", file.Path)
		return nil
	}
	fmt.Fprintf(out, "Removed planstep from %s. Your plans are kept.\n", file.Path)
	finishChange(out, file, change)
	return nil
}

func finishChange(out io.Writer, file hostsetup.File, change hostsetup.Change) {
	if change.Backup != "" {
		fmt.Fprintf(out, "The file as it was is in %s.\n", change.Backup)
	}
	fmt.Fprintf(out, "Restart %s for the change to take effect.\n", file.Host.Title)
}
