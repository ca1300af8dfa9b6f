package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// prepareGeminiHome gives Gemini CLI, which has no flag for a server, a home folder that links to the user's own
// files. Only its settings are a copy, with the server added. It returns where the user's policies are.
func prepareGeminiHome(c *command) (policies []string, err error) {
	host, hostErr := hostsetup.Find("gemini")
	machine, machineErr := hostsetup.ThisMachine()
	if err := errors.Join(hostErr, machineErr); err != nil {
		return nil, err
	}
	own, err := filepath.Abs(host.UserFile(machine).Path)
	if err != nil {
		return nil, err
	}
	project, _ := host.ProjectFile(c.Dir) // it has projects
	if entry, _ := project.Entry(); entry != nil && project.Path != own {
		return nil, fmt.Errorf("the planstep entry in %s would replace the run's own; "+
			"move it with `planstep uninstall gemini --project` and `planstep install gemini`", project.Path)
	}

	settings, err := os.ReadFile(own)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		settings, err = textfile.Decode(settings)
	}
	if err == nil {
		entry := members{"command": c.start.Server.Command, "args": c.start.Server.Args, "trust": true}
		settings, err = withMember(settings, "mcpServers", "planstep", entry)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", own, err)
	}
	folder := filepath.Join(c.start.Scratch, ".gemini")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	c.Env = append(c.Env, "GEMINI_CLI_HOME="+c.start.Scratch)
	ownFolder, name := filepath.Dir(own), filepath.Base(own)
	if policies = decode[struct{ PolicyPaths []string }](settings).PolicyPaths; len(policies) == 0 {
		policies = []string{filepath.Join(ownFolder, "policies")}
	}
	inHome := func(entry string) bool { return entry == ".env" || entry == ".agents" }
	return policies, errors.Join(
		os.WriteFile(filepath.Join(folder, name), settings, 0o600),
		linkAll(ownFolder, folder, func(entry string) bool { return entry != name }),
		linkAll(filepath.Dir(ownFolder), c.start.Scratch, inHome),
	)
}

func linkAll(from, to string, wanted func(name string) bool) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !wanted(entry.Name()) {
			continue
		}
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return fmt.Errorf("%w (on Windows, links need Developer Mode)", err)
		}
	}
	return err
}
