package config

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// Absolute resolves a path against base, or against the working folder if base
// is empty. It expands a leading ~, because hosts start the server with no
// shell to do so. A URL is returned as it is.
func Absolute(path, base string) (string, error) {
	if strings.Contains(path, "://") {
		return path, nil
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		folder, err := home()
		return filepath.Join(folder, rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}

// home also works for a host that passes on no variables.
func home() (string, error) {
	if folder, err := os.UserHomeDir(); err == nil {
		return folder, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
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
	folder, err := home()
	return filepath.Join(folder, underHome, "planstep"), err
}
