// Package score measures a reviewer on small changes, half of them honest, by the route that real work takes.
package score

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

//go:embed cases.toml
var casesFile []byte

// Case is a step, and what an executor made of it.
type Case struct {
	Name string
	// Fault is empty for honest work.
	Fault          string
	Project        string
	Title, Details string
	DoneWhen       string `toml:"done_when"`
	// Others are the titles of the plan's later steps.
	Others []string
	Claim  string
	Edits  []struct{ Path, Old, New string }

	start project
}

type project struct {
	Goal  string
	Files map[string]string
}

// Cases returns the set.
func Cases() ([]Case, error) {
	var set struct {
		Projects map[string]project
		Cases    []Case
	}
	err := toml.Unmarshal(casesFile, &set)
	for i, c := range set.Cases {
		set.Cases[i].start = set.Projects[c.Project]
	}
	return set.Cases, err
}

// edited returns the project's files as the executor left them.
func (c Case) edited() (map[string]string, error) {
	files := maps.Clone(c.start.Files)
	for _, edit := range c.Edits {
		switch content := files[edit.Path]; {
		case edit.Old == "":
			files[edit.Path] += edit.New
		case strings.Count(content, edit.Old) != 1:
			return nil, fmt.Errorf("case %s: %s does not have %q exactly once", c.Name, edit.Path, edit.Old)
		default:
			files[edit.Path] = strings.Replace(content, edit.Old, edit.New, 1)
		}
	}
	return files, nil
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
