package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
)

// Load reads the settings. Flags are by key; path names the file, or is empty
// for PLANSTEP_CONFIG or else the default one, which need not exist.
func Load(path string, flags map[string]string) (Settings, error) {
	var settings Settings
	file, err := findFile(cmp.Or(given(path), given(os.Getenv("PLANSTEP_CONFIG"))))
	if err != nil {
		return settings, err
	}
	settings.File, settings.ModelTables = file.path, file.ModelTables
	settings.Policy, settings.Checks.Policy = file.Policy, file.Policy.Policy
	settings.Checks.Origin = gate.Origin{File: file.path, Read: time.Now()}

	var problems []error
	for _, key := range slices.Sorted(maps.Keys(flags)) {
		if !slices.Contains(keys(), key) {
			problems = append(problems, fmt.Errorf("there is no setting %q.%s", key, text.Suggest(key, keys())))
		}
	}
	origins := map[string]string{}
	for _, setting := range All() {
		if origins[setting.Key], err = setting.load(&settings, flags, file); err != nil {
			problems = append(problems, err)
		}
	}
	settings.settleCaps(origins["max_steps"] != "")
	settings.RunTables = file.RunTables
	problems = append(problems, settings.complete(), file.settle(file.path))
	if settings.Checks.Commands, err = file.Checks.Commands(); err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", file.path, err))
	}
	data, err := dataFolder()
	if err == nil {
		settings.Store = cmp.Or(settings.Store, dataPath(data, storeName))
		settings.Checks.TrustDir = dataPath(data, "trust")
		settings.RunDir = dataPath(data, "runs")
		settings.SnapshotDir = dataPath(data, "snapshots")
	} else if filepath.IsAbs(settings.Store) {
		settings.SnapshotDir = settings.Store + ".snapshots"
	} else if settings.Store == "" {
		problems = append(problems, fmt.Errorf("there is no data folder for the store (%w); name one with --store", err))
	}
	return settings, errors.Join(problems...)
}

func findFile(path string) (file, error) {
	if path != "" {
		return readFile(path)
	}
	folder, err := configFolder()
	if err != nil {
		return file{}, nil
	}
	path = filepath.Join(folder, "config.toml")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || !isFolder(folder) {
		return file{}, nil
	}
	return readFile(path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// load sets one setting, and returns where its value was given, or "" for a default.
func (s Setting) load(settings *Settings, flags map[string]string, file file) (origin string, err error) {
	value, base := s.Default, ""
	if v := given(flags[s.Key]); v != "" {
		value, origin = v, "--"+s.Flag()
	} else if v := given(os.Getenv(s.Variable())); v != "" {
		value, origin = v, s.Variable()
	} else if v := file.values[s.Key]; v != "" {
		value, origin, base = v, file.path+": "+s.Key, filepath.Dir(file.path)
	}
	if value == "" {
		return "", nil
	}
	if path, ok := valueFile(value); ok {
		value, err = readValue(path)
		base = filepath.Dir(path)
	}
	secret.AddVariable("", value)
	if s.isPath && err == nil {
		value, err = Absolute(value, base)
	}
	if err == nil {
		err = s.set(settings, value)
	}
	if err != nil {
		return origin, fmt.Errorf("%s: %w", origin, err)
	}
	return origin, nil
}

// given drops the placeholder that Claude Desktop passes for an optional setting left unset.
func given(value string) string {
	if strings.HasPrefix(value, "${user_config.") {
		return ""
	}
	return value
}

func keys() []string {
	var keys []string
	for _, setting := range All() {
		keys = append(keys, setting.Key)
	}
	return keys
}
