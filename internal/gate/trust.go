package gate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/atomicfile"
	"github.com/planstep/planstep/internal/sys/workspace"
)

// Trusts reports whether a person has trusted this very content in the
// project's workspace.
func (c Catalog) Trusts(project Project) bool {
	if c.TrustDir == "" {
		return false
	}
	info, err := os.Stat(c.trustRecord(project))
	return err == nil && info.Mode().IsRegular()
}

// trustedProject is the zero value unless a place has a project file that is trusted.
func (c Catalog) trustedProject(place workspace.Place) Project {
	if project, err := ReadProject(place); err == nil && c.Trusts(project) {
		return project
	}
	return Project{}
}

// Trust records that the project's commands may run, in its workspace and in
// each worktree whose project file has the same content. Its rules become the workspace's.
func (c Catalog) Trust(project Project) error {
	if c.TrustDir == "" {
		return errors.New("there is no folder in which to record trust")
	}
	err := os.MkdirAll(c.TrustDir, 0o700)
	if err == nil {
		err = c.keep(project.workspace, project.Rules())
	}
	if err == nil {
		// The record's name grants the trust. Its text is for Revoke, and for a person tidying up.
		err = atomicfile.Replace(c.trustRecord(project), trustText(project.Path, project.workspace))
	}
	if err != nil {
		return fmt.Errorf("cannot record trust in %s: %w", c.TrustDir, err)
	}
	return nil
}

// Revoke ends the kept rules of a place's workspace, and the trust in every content of its project file.
func (c Catalog) Revoke(place workspace.Place) error {
	var problems []error
	for _, record := range c.TrustRecords(place) {
		problems = append(problems, os.Remove(record))
	}
	return errors.Join(problems...)
}

// TrustRecords returns the files that Revoke would remove.
func (c Catalog) TrustRecords(place workspace.Place) (records []string) {
	c.upgradeTrustRecords()
	entries, _ := os.ReadDir(c.TrustDir) // with no folder nothing is trusted
	for _, entry := range entries {
		record := filepath.Join(c.TrustDir, entry.Name())
		if record == c.keptRecord(place.Workspace) || trustedWorkspace(record) == place.Workspace {
			records = append(records, record)
		}
	}
	return records
}

func trustText(file, workspace string) []byte { return []byte(file + "\n" + workspace + "\n") }

// trustedWorkspace reads which workspace a record is for.
func trustedWorkspace(record string) string {
	content, _ := os.ReadFile(record) // one that cannot be read names none
	_, workspace, _ := strings.Cut(strings.TrimSuffix(string(content), "\n"), "\n")
	return workspace
}

// Finder finds places with this catalog's trust: a sub-folder of a repository is a workspace of its own once a person
// has trusted checks or rules there. So writing or deleting a project file moves no plan from under its rules.
func (c Catalog) Finder() workspace.Finder {
	return workspace.Finder{IsOwn: func(place workspace.Place) bool {
		if c.TrustDir == "" {
			return false
		}
		if _, err := os.Stat(c.keptRecord(place.Workspace)); err == nil {
			return true
		}
		return c.trustedProject(place).Path != ""
	}}
}

// trustRecord gives each content a file of its own, so that worktrees on
// different branches do not undo each other's trust.
func (c Catalog) trustRecord(project Project) string {
	key := sha256.Sum256(append(project.digest[:], project.workspace...))
	return filepath.Join(c.TrustDir, fmt.Sprintf("%x", key))
}
