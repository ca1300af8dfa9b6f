package check

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/sys/atomicfile"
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

// Trust records that the project's commands may run, in its workspace and in
// each worktree whose project file has the same content.
func (c Catalog) Trust(project Project) error {
	if c.TrustDir == "" {
		return errors.New("there is no folder in which to record trust")
	}
	err := os.MkdirAll(c.TrustDir, 0o700)
	if err == nil {
		// Only the record's name counts. Its text is for a person tidying up.
		err = atomicfile.Replace(c.trustRecord(project), []byte(project.Path+"\n"))
	}
	if err != nil {
		return fmt.Errorf("cannot record trust in %s: %w", c.TrustDir, err)
	}
	return nil
}

// trustRecord gives each content a file of its own, so that worktrees on
// different branches do not undo each other's trust.
func (c Catalog) trustRecord(project Project) string {
	key := sha256.Sum256(append(project.digest[:], project.workspace...))
	return filepath.Join(c.TrustDir, fmt.Sprintf("%x", key))
}
