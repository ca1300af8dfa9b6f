package config

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/workspace"
)

const storeName = "plans.db"

// dataPath is where the file or folder of this name is kept, given the system's data folder.
func dataPath(data, name string) string {
	home, err := workspace.Home()
	if runtime.GOOS != "windows" || err != nil {
		return filepath.Join(data, name)
	}
	return windowsPaths(home, data, name)[0]
}

// StoresLeftOut returns the stores in other default places, if the one in use is the default.
func (s Settings) StoresLeftOut() []string {
	home, homeErr := workspace.Home()
	data, err := dataFolder()
	if runtime.GOOS != "windows" || homeErr != nil || err != nil {
		return nil
	}
	if stores := windowsPaths(home, data, storeName); stores[0] == s.Store {
		return stores[1:]
	}
	return nil
}

// windowsPaths returns the places where name exists, the one to use first, or else the place to make it.
// That is outside AppData: what a child of Claude Desktop's Store build creates there goes to a private
// folder of the package's, and no other program would find it.
func windowsPaths(home, data, name string) []string {
	fresh := filepath.Join(home, ".planstep", name)
	paths := []string{fresh, filepath.Join(data, name)}
	packages := filepath.Join(filepath.Dir(data), "Packages")
	installed, _ := os.ReadDir(packages) // there may be none
	for _, pkg := range installed {
		if strings.HasPrefix(pkg.Name(), "Claude_") {
			paths = append(paths, filepath.Join(packages, pkg.Name(), "LocalCache", "Local", "planstep", name))
		}
	}
	var seen []os.FileInfo
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		// Inside the package, its private file also shows under the usual path.
		if err != nil || slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			return true
		}
		seen = append(seen, info)
		return false
	})
	if len(paths) == 0 {
		return []string{fresh}
	}
	return paths
}
