package workspace

import (
	"path/filepath"
	"slices"

	"golang.org/x/sys/windows"
)

// isSystemFolder knows where Windows starts a program that was given no folder of its own.
func isSystemFolder(dir string) bool {
	root, err := windows.GetSystemWindowsDirectory()
	return err == nil && slices.ContainsFunc([]string{".", "System32", "SysWOW64"}, func(name string) bool {
		return sameFolder(filepath.Join(root, name), dir)
	})
}
