// Package config gathers settings: by flag, then PLANSTEP_* variable, then TOML file, then default.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/validate"
)

// Settings is all that the operator can decide.
type Settings struct {
	// File is the configuration file that was read, if any.
	File string
	// SnapshotDir is in the data folder, if there is one.
	SnapshotDir string
	// RunDir has the worktrees of runs.
	RunDir string
	// Store is an absolute path or a database URL.
	Store             string
	Workspace         string
	MaxSteps          int
	MaxTotalSteps     int
	MaxParallelChecks int
	MaxAttempts       int
	Lease             time.Duration
	CheckWait         time.Duration
	OpenBrowser       bool
	HTTP              string
	Checks            gate.Catalog
	Policy            Policy
	Methods           []string
	OnStop            string
	ModelSettings
	RunTables
	PDDLSettings
	TeamSettings
}

// Setting is one value that a flag, a variable or a key can give.
type Setting struct {
	// Key is its name in the file.
	Key     string
	Default string
	// Usage names its value in back quotes, as flags do.
	Usage string
	// Switch is true if the flag needs no value.
	Switch bool
	// List is true if the flag may be repeated. Its values are joined with commas.
	List bool
	// isPath makes the value absolute: from the file's folder if it came from the file.
	isPath bool
	set    func(*Settings, string) error
}

// Flag is the setting's name on the command line.
func (s Setting) Flag() string { return strings.ReplaceAll(s.Key, "_", "-") }

// Variable is the setting's name in the environment.
func (s Setting) Variable() string { return "PLANSTEP_" + strings.ToUpper(s.Key) }

// All lists the settings.
func All() []Setting { return slices.Concat(coreSettings, modelSettings, pddlSettings, teamSettings) }

var coreSettings = []Setting{
	{
		Key: "store", Usage: "the `file` or postgres:// URL that holds the plans (default: planstep/plans.db in your data folder)", isPath: true,
		set: func(s *Settings, v string) error { s.Store = v; return nil },
	},
	{
		Key: "workspace", Usage: "the `folder` that plans belong to (default: the working folder's repository)", isPath: true,
		set: func(s *Settings, v string) error { s.Workspace = v; return nil },
	},
	{
		Key: "max_steps", Default: "20",
		Usage: "the `number` of steps that a plan may have at its top level, or under one step, up to 5,000",
		set:   func(s *Settings, v string) error { return whole(&s.MaxSteps, v, 1, validate.MaxSteps) },
	},
	{
		Key: "max_total_steps",
		Usage: "the `number` of steps that a plan may have, with its sub-steps, up to 5,000; " +
			"a value below --max-steps lowers that too (default: 200, or max_steps if that is set)",
		set: func(s *Settings, v string) error { return whole(&s.MaxTotalSteps, v, 1, validate.MaxSteps) },
	},
	{
		Key: "max_attempts", Default: "3", Usage: "the `number` of failures that block a step, up to 1,000",
		set: func(s *Settings, v string) error { return whole(&s.MaxAttempts, v, 1, 1000) },
	},
	{
		Key: "lease", Default: "30m", Usage: "the `duration` for which a taken step stays with its agent, up to a year",
		set: func(s *Settings, v string) error { return duration(&s.Lease, v, 365*24*time.Hour) },
	},
	{
		Key: "check_wait", Default: "40s",
		Usage: "the `duration` for which a call waits on checks, a model or a person before it replies, up to 40s",
		set:   func(s *Settings, v string) error { return duration(&s.CheckWait, v, 40*time.Second) },
	},
	{
		Key: "max_parallel_checks", Default: "16",
		Usage: "the `number` of checks that a server runs at once, up to 1,000; set 1 for a suite that binds a port",
		set:   func(s *Settings, v string) error { return whole(&s.MaxParallelChecks, v, 1, 1000) },
	},
	{
		Key: "open_browser", Default: "true", Switch: true,
		Usage: "open a browser for the inspector, and for an approval that the host cannot ask for",
		set:   func(s *Settings, v string) error { return boolean(&s.OpenBrowser, v) },
	},
	{
		Key: "http", Usage: "serve Streamable HTTP at this `address`, such as 127.0.0.1:8080, instead of stdio",
		set: func(s *Settings, v string) error { s.HTTP = v; return nil },
	},
	methodsSetting,
	onStopSetting,
}

func whole(target *int, value string, least, most int) (err error) {
	if *target, err = strconv.Atoi(value); err != nil || *target < least || *target > most {
		return fmt.Errorf("must be a whole number from %d to %d, not %q", least, most, value)
	}
	return nil
}

func duration(target *time.Duration, value string, most time.Duration) (err error) {
	if *target, err = time.ParseDuration(value); err != nil || *target < time.Millisecond || *target > most {
		return fmt.Errorf("must be a duration with a unit, such as 30s, from 1ms to %s, not %q", most, value)
	}
	return nil
}

func boolean(target *bool, value string) (err error) {
	if *target, err = strconv.ParseBool(value); err != nil {
		return errors.New("must be true or false, not " + strconv.Quote(value))
	}
	return nil
}
