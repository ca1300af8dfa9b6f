package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/planstep/planstep/internal/sys/workspace"
)

// Absolute resolves a path against base, or against the working folder if base
// is empty. It expands a leading ~, because hosts start the server with no
// shell to do so. A URL is returned as it is.
func Absolute(path, base string) (string, error) {
	if strings.Contains(path, "://") {
		return path, nil
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		folder, err := workspace.Home()
		return filepath.Join(folder, rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}

func dataFolder() (string, error) {
	return userFolder("XDG_DATA_HOME", ".local/share", "LOCALAPPDATA", "AppData/Local")
}

func configFolder() (string, error) {
	return userFolder("XDG_CONFIG_HOME", ".config", "APPDATA", "AppData/Roaming")
}

func userFolder(variable, underHome, windowsVariable, windowsUnderHome string) (string, error) {
	switch runtime.GOOS {
	case "windows":
		variable, underHome = windowsVariable, windowsUnderHome
	case "darwin":
		variable, underHome = "", "Library/Application Support"
	}
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return filepath.Join(folder, "planstep"), nil
	}
	folder, err := workspace.Home()
	return filepath.Join(folder, underHome, "planstep"), err
}
