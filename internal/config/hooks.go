package config

import (
	"fmt"
	"path/filepath"
	"slices"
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

// ConversationsDir is where hooks keep what they know of each conversation. It is empty without a home folder.
func ConversationsDir() string {
	data, err := dataFolder()
	if err != nil {
		return ""
	}
	return dataPath(data, "conversations")
}

// OwnPaths returns the files and folders that hold planstep's data and configuration, or would by default.
// It serves for settings that could not be loaded too.
func (s Settings) OwnPaths() []string {
	paths := []string{s.File, s.Checks.TrustDir, ConversationsDir()}
	if filepath.IsAbs(s.Store) {
		paths = append(paths, s.Store, s.Store+".lock")
	}
	if data, err := dataFolder(); err == nil {
		paths = append(paths, dataPath(data, storeName), dataPath(data, "trust"))
	}
	if folder, err := configFolder(); err == nil {
		paths = append(paths, filepath.Join(folder, "config.toml"))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
