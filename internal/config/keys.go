package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/childenv"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// defaultKeyHost returns the one host that the default key is for: that of the
// default model or, with none, the only one that the roles without a key use.
func defaultKeyHost(tables map[string]Model, fallback Model) string {
	hosts := map[string]bool{}
	for name, table := range tables {
		if name != defaultTable && !table.namesKey() {
			hosts[hostOf(table.BaseURL)] = true
		}
	}
	if fallback.BaseURL == "" && fallback.Model == "" && len(hosts) == 1 {
		return slices.Collect(maps.Keys(hosts))[0]
	}
	return hostOf(fallback.BaseURL)
}

func (m Model) namesKey() bool { return m.APIKeyEnv != "" || m.APIKeyFile != "" }

func hostOf(baseURL string) string {
	if endpoint, err := llm.ParseBaseURL(baseURL); err == nil {
		return strings.ToLower(endpoint.Hostname())
	}
	return ""
}

// key reads the variable, or else the file.
func (m Model) key(folder string) (string, error) {
	variable := func(name string) string { return strings.TrimSpace(given(os.Getenv(name))) }
	switch {
	case m.keyless:
		return "", nil
	case !m.namesKey():
		return variable(childenv.DefaultKeyVariable), nil
	case variable(m.APIKeyEnv) != "":
		return variable(m.APIKeyEnv), nil
	case m.APIKeyFile == "" && m.APIKeyEnv != strings.ToUpper(m.APIKeyEnv):
		// This is likely the key itself, so it is not quoted.
		return "", errors.New("the variable that api_key_env names is not set; it takes a variable's name, not the key")
	case m.APIKeyFile == "":
		return "", fmt.Errorf("the variable %s is not set; where a host passes on no variables, use api_key_file", m.APIKeyEnv)
	}
	path, err := Absolute(m.APIKeyFile, folder)
	if err != nil {
		return "", err
	}
	content, err := textfile.Read(path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		// The path is not quoted, in case it is the key itself.
		return "", fmt.Errorf("api_key_file cannot be read (%w); it takes a file's path, not the key, and a relative one starts at %s", unreadable.Err, folder)
	} else if err != nil {
		return "", fmt.Errorf("api_key_file %w", err)
	}
	key := strings.TrimSpace(string(content))
	if key == "" {
		return "", fmt.Errorf("api_key_file %s is empty", path)
	}
	return key, nil
}

// KeyVariables returns the variables that any table names as api_key_env.
// Programs that planstep starts are not given them.
func (s Settings) KeyVariables() []string {
	var names []string
	for _, table := range s.Models {
		if table.APIKeyEnv != "" {
			names = append(names, table.APIKeyEnv)
		}
	}
	return names
}
