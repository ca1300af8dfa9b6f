package toolbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/sys/textfile"
)

// Config is the tool servers to use, by name.
type Config map[string]Server

// Server is one entry of an mcpServers file: a command or an address.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Dir     string            `json:"cwd"`

	Type    string            `json:"type"`
	URL     string            `json:"url"`
	HTTPURL string            `json:"httpUrl"`
	Headers map[string]string `json:"headers"`

	Disabled bool `json:"disabled"`
}

// ReadConfig reads a file in the shape that MCP hosts use. It may have
// comments, and ${NAME} or ${NAME:-default} for an environment variable.
func ReadConfig(path string, getenv func(string) string) (Config, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the MCP configuration: %w", err)
	}
	var file struct {
		MCPServers Config `json:"mcpServers"`
		Servers    Config `json:"servers"`
	}
	if content, err = hujson.Standardize(content); err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not an MCP configuration: %w", path, err)
	}
	config := file.MCPServers
	if config == nil {
		config = file.Servers
	}
	if config == nil {
		return nil, fmt.Errorf(`%s has no "mcpServers" object`, path)
	}
	maps.DeleteFunc(config, func(_ string, s Server) bool { return s.Disabled })
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(config)) {
		server := config[name]
		if err := server.resolve(getenv); err != nil {
			problems = append(problems, fmt.Errorf("%s: the server %q %w", path, name, err))
		}
		config[name] = server
	}
	return config, errors.Join(problems...)
}

func (s *Server) resolve(getenv func(string) string) error {
	reference := regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)
	var unset []string
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			parts := reference.FindStringSubmatch(match)
			if getenv(parts[1]) == "" && parts[2] == "" {
				unset = append(unset, parts[1])
			}
			return cmp.Or(getenv(parts[1]), strings.TrimPrefix(parts[2], ":-"))
		})
	}
	s.Command, s.Dir, s.URL = expand(s.Command), expand(s.Dir), expand(cmp.Or(s.URL, s.HTTPURL))
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = expand(value)
		}
	}
	switch {
	case len(unset) > 0:
		return fmt.Errorf("uses ${%s}, which is not set", slices.Min(unset))
	case (s.Command == "") == (s.URL == ""):
		return errors.New(`needs either "command" or "url"`)
	}
	return nil
}
