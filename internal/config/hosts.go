package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// RunTables are the parts of the file for work that nobody watches. They name programs, so no project may set them.
type RunTables struct {
	Hosts Hosts `toml:"hosts"`
	// Notify is a program and its arguments. It is told when a person is needed, and when a run pauses or ends.
	Notify []string `toml:"notify"`
}

// Hosts are the operator's own, by the name that --host takes.
type Hosts map[string]Host

// Host is either a command, or a built-in host with more arguments.
type Host struct {
	// Run is a program and its arguments, in which {mcp_config} stands for a file that lists planstep's server.
	Run  []string `toml:"run"`
	Kind string   `toml:"kind"`
	Args []string `toml:"args"`
}

// settle checks the tables, and makes their programs' paths start at the file's folder.
func (t RunTables) settle(file string) error {
	var problems []error
	program := func(key string, command []string) {
		var err error
		if len(command) == 0 || command[0] == "" {
			err = errors.New("it needs a program")
		} else if strings.ContainsAny(command[0], `/\`) {
			command[0], err = Absolute(command[0], filepath.Dir(file))
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %s: %w", file, key, err))
		}
	}
	if len(t.Notify) > 0 {
		program("notify", t.Notify)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Hosts)) {
		if host := t.Hosts[name]; (host.Run == nil) == (host.Kind == "") {
			problems = append(problems, fmt.Errorf("%s: hosts.%s needs either run or kind", file, name))
		} else if host.Run != nil {
			program("hosts."+name+".run", host.Run)
		}
	}
	return errors.Join(problems...)
}
