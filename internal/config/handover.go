package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// HandOver returns the flags that give a server started by a host, in another folder and with none of
// this shell's variables, the same store and file as Load found here, and the settings given as flags.
// They hold no password.
func HandOver(settings Settings, path string, flags map[string]string) (args []string, err error) {
	if settings.File != "" && cmp.Or(path, os.Getenv("PLANSTEP_CONFIG"), os.Getenv("XDG_CONFIG_HOME")) != "" {
		args = append(args, "--config", settings.File)
	}
	for _, setting := range All() {
		value := flags[setting.Key]
		if setting.Key == "store" && (os.Getenv(setting.Variable()) != "" || inMovedDataFolder(settings.Store)) {
			value = settings.Store
		}
		switch {
		case value == "":
		case setting.Switch:
			args = append(args, "--"+setting.Flag()+"="+value)
		default:
			if _, inFile := valueFile(value); setting.isPath && !inFile {
				value, err = Absolute(value, "")
			}
			if err == nil {
				value, err = withoutPassword(value)
			}
			if err != nil {
				return nil, err
			}
			args = append(args, "--"+setting.Flag(), value)
		}
	}
	return args, nil
}

func inMovedDataFolder(store string) bool {
	data, err := dataFolder()
	return err == nil && os.Getenv("XDG_DATA_HOME") != "" && filepath.Dir(store) == data
}

// IsRelativePath reports whether a flag's value is a path that depends on the working folder.
func IsRelativePath(flag, value string) bool {
	takesPath := func(s Setting) bool { return s.Flag() == flag && s.isPath }
	isPath := flag == "config" || slices.ContainsFunc(All(), takesPath)
	return isPath && !filepath.IsAbs(strings.TrimPrefix(value, "@")) && !strings.HasPrefix(value, "~") &&
		!strings.Contains(value, "://")
}
