package toolbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// Config is the tool servers to use, by name.
type Config map[string]Server

// Server is a command or an address.
type Server struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string

	Type    string
	URL     string
	Headers map[string]string
}

// entry is a server as any of the hosts writes it.
type entry struct {
	Command     words           `json:"command"`
	Args        []word          `json:"args"`
	Env         map[string]word `json:"env"`
	Environment map[string]word `json:"environment"`
	Dir         string          `json:"cwd"`

	Type    string          `json:"type"`
	URL     string          `json:"url"`
	HTTPURL string          `json:"httpUrl"`
	Headers map[string]word `json:"headers"`

	Disabled bool  `json:"disabled"`
	Enabled  *bool `json:"enabled"`
}

// word is a string, or a number or boolean as it is written.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == '[' || data[0] == '{' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(w))
	}
	*w = word(data)
	return nil
}

// words are a command, alone or in a list with its arguments.
type words []word

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]word)(w))
	}
	*w = make(words, 1)
	return json.Unmarshal(data, &(*w)[0])
}

// ReadConfig reads a JSON file in a shape that MCP hosts use, with its comments and variables.
func ReadConfig(path string, getenv func(string) string) (Config, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the MCP configuration: %w", err)
	}
	entries, err := readEntries(content)
	if err != nil {
		return nil, fmt.Errorf("%s is not an MCP configuration: %w", path, err)
	}
	if entries == nil {
		return nil, fmt.Errorf(`%s has no "mcpServers" object, nor "servers" or "mcp"`, path)
	}
	config := Config{}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if e.Disabled || e.Enabled != nil && !*e.Enabled {
			continue
		}
		if config[name], err = e.server(&expander{getenv: getenv, folder: filepath.Dir(path)}); err != nil {
			problems = append(problems, fmt.Errorf("%s: the server %q %w", path, name, err))
		}
	}
	return config, errors.Join(problems...)
}

func readEntries(content []byte) (entries map[string]entry, err error) {
	var file struct {
		MCPServers json.RawMessage `json:"mcpServers"`
		Servers    json.RawMessage `json:"servers"`
		// MCP has opencode's servers. Beside mcpServers it has Gemini CLI's other settings.
		MCP json.RawMessage `json:"mcp"`
	}
	if content, err = hujson.Standardize(content); err == nil {
		err = json.Unmarshal(content, &file)
	}
	for _, list := range []json.RawMessage{file.MCPServers, file.Servers, file.MCP} {
		if err == nil && entries == nil && list != nil {
			err = json.Unmarshal(list, &entries)
		}
	}
	return entries, err
}

// scriptFlag comes before a shell's script, which expands its own $NAME.
var scriptFlag = text.LazyRegexp(`^-([a-z]*c|Command)$`)

func (e entry) server(variables *expander) (Server, error) {
	expandAll := func(tables ...map[string]word) (expanded map[string]string) {
		for _, table := range tables {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				if expanded == nil {
					expanded = map[string]string{}
				}
				expanded[name] = variables.expand(string(table[name]), true)
			}
		}
		return expanded
	}
	s := Server{
		Env: expandAll(e.Environment, e.Env), Dir: variables.expand(e.Dir, true),
		Type: e.Type, URL: variables.expand(cmp.Or(e.URL, e.HTTPURL), true), Headers: expandAll(e.Headers),
	}
	if len(e.Command) > 0 {
		s.Command = variables.expand(string(e.Command[0]), true)
		isScript := false
		for _, arg := range slices.Concat(e.Command[1:], e.Args) {
			s.Args = append(s.Args, variables.expand(string(arg), !isScript))
			isScript = scriptFlag().MatchString(string(arg))
		}
	}
	if variables.problem == nil && (s.Command == "") == (s.URL == "") {
		return s, errors.New(`needs either "command" or "url"`)
	}
	return s, variables.problem
}
