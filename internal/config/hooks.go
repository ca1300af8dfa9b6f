package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// The values of on_stop.
const (
	StopRemind = "remind"
	StopFinish = "finish"
	StopOff    = "off"
)

var onStopSetting = Setting{
	Key: "on_stop", Default: StopRemind, Usage: "the hooks' `rule` for an agent that stops: remind, finish or off",
	set: func(s *Settings, v string) error {
		if !slices.Contains([]string{StopRemind, StopFinish, StopOff}, v) {
			return fmt.Errorf("must be remind, finish or off, not %q", v)
		}
		s.OnStop = v
		return nil
	},
}

var approveCommandsLine = text.LazyRegexp(`(?ms)^[ \t]*approve_commands\s*=\s*\[.*?\]`)

// LoadForGuard is Load, but where the file is at fault it still returns what must stay guarded.
func LoadForGuard(path string, flags map[string]string) (Settings, error) {
	settings, err := Load(path, flags)
	if err == nil || settings.Store != "" {
		return settings, err
	}
	// Each of these that cannot be found leaves one thing less to guard.
	folder, _ := configFolder()
	settings.File, _ = Absolute(cmp.Or(path, os.Getenv("PLANSTEP_CONFIG"), filepath.Join(folder, "config.toml")), "")
	if store := cmp.Or(flags["store"], os.Getenv("PLANSTEP_STORE")); store != "" {
		settings.Store, _ = Absolute(store, "")
	}
	if data, err := dataFolder(); err == nil {
		settings.Checks.TrustDir = dataPath(data, "trust")
	}
	content, _ := textfile.Read(settings.File)
	_ = toml.Unmarshal(approveCommandsLine().Find(content), &settings.Checks.Policy)
	return settings, err
}

func ownFolder(name string) (string, error) {
	data, err := dataFolder()
	if err != nil {
		return "", err
	}
	return dataPath(data, name), nil
}

// ConversationsDir is where hooks keep what they know of each conversation. It is empty without a home folder.
func ConversationsDir() string {
	dir, _ := ownFolder("conversations")
	return dir
}

// BackupsDir is where install keeps hosts' files as they were. It is empty without a home folder.
func BackupsDir() string {
	dir, _ := ownFolder("backups")
	return dir
}

// OwnPaths returns the files and folders that hold planstep's data and configuration, or would by default.
func (s Settings) OwnPaths() []string {
	paths := []string{s.File, s.Checks.TrustDir, ConversationsDir(), BackupsDir()}
	if filepath.IsAbs(s.Store) {
		paths = append(paths, s.Store, s.Store+".lock", s.Store+".queue")
	}
	if data, err := dataFolder(); err == nil {
		for _, name := range []string{storeName, "trust", "snapshots", passwordsFolder} {
			paths = append(paths, dataPath(data, name))
		}
	}
	if folder, err := configFolder(); err == nil {
		paths = append(paths, filepath.Join(folder, "config.toml"))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
