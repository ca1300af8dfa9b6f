package hostsetup

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/internal/sys/atomicfile"
)

// Hosts keep keys in their files. A copy beside one would escape the .gitignore that hides the file
// itself, so copies go to a folder of planstep's.

func (f File) backupPath() string {
	id := sha256.Sum256([]byte(f.Path))
	name := strings.TrimPrefix(filepath.Base(f.Path), ".")
	return filepath.Join(f.Backups, fmt.Sprintf("%s%s-%x-%s", f.Host.Name, f.part, id[:6], name))
}

func (f File) backUp(path string, content []byte) error {
	if f.Backups == "" {
		return errors.New("there is no data folder")
	}
	if err := os.MkdirAll(f.Backups, 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(path, content)
}

// strayBackup is where releases that had no such folder left the copy.
func (f File) strayBackup() string { return f.Path + ".planstep" + f.part + "-backup" }

// withHooks returns f, and the file for its hooks if the host has any.
func (f File) withHooks(m Machine) []File {
	if hooks, err := f.Hooks(m); err == nil {
		return []File{f, hooks.File}
	}
	return []File{f}
}

// StrayBackups returns the copies that lie beside the file, or beside that of its hooks.
func (f File) StrayBackups(m Machine) (paths []string) {
	for _, file := range f.withHooks(m) {
		if exists(file.strayBackup()) {
			paths = append(paths, file.strayBackup())
		}
	}
	return paths
}

// MoveStrayBackups moves StrayBackups to f.Backups, and returns where they were.
func (f File) MoveStrayBackups(m Machine) (moved []string, err error) {
	for _, file := range f.withHooks(m) {
		from, to := file.strayBackup(), file.backupPath()+".old"
		if !exists(from) {
			continue
		}
		for exists(to) {
			to += ".old"
		}
		content, err := os.ReadFile(from)
		if err == nil {
			err = file.backUp(to, content)
		}
		if err == nil && !exists(file.backupPath()) {
			err = file.backUp(file.backupPath(), content) // for Uninstall to restore; the next edit replaces it
		}
		if err == nil {
			err = os.Remove(from)
		}
		if err != nil {
			return moved, fmt.Errorf("the old backup %s cannot be moved: %w", from, err)
		}
		moved = append(moved, from)
	}
	return moved, nil
}
