package prompts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/textfile"
)

// agentFolder is where agent-patterns keeps the prompts of this pattern.
const agentFolder = "PlanAndSolveAgent"

func (r *Roles) overrideFromDir(dir string) error {
	root := filepath.Join(dir, agentFolder)
	if _, err := os.Stat(root); err != nil && filepath.Base(dir) == agentFolder {
		root = dir
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return fmt.Errorf("the prompt folder must hold %s/<Step>/system.md or user.md: %w", agentFolder, err)
	}
	var problems []error
	for _, entry := range entries {
		folder := filepath.Join(root, entry.Name())
		// Stat follows links, which the entry's own type does not.
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || strings.IndexAny(entry.Name(), "._") == 0 {
			continue
		}
		system, systemErr := readHalf(folder, "system")
		user, userErr := readHalf(folder, "user")
		err := errors.Join(systemErr, userErr)
		if err == nil && system == "" && user == "" {
			err = fmt.Errorf("%s has no system.md or user.md with text in it", folder)
		}
		problems = append(problems, err, r.override(Step(entry.Name()), Prompt{System: system, User: user}, folder))
	}
	return errors.Join(problems...)
}

func readHalf(folder, half string) (string, error) {
	var found string
	for _, name := range []string{half + ".md", half + "_prompt.md"} {
		content, err := textfile.Read(filepath.Join(folder, name))
		text := strings.TrimSpace(string(content))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", err
		case found != "" && text != found:
			return "", fmt.Errorf("%s has both %s.md and %[2]s_prompt.md, and they differ: keep one", folder, half)
		default:
			found = text
		}
	}
	return found, nil
}
