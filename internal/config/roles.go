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
	"unicode"

	"github.com/planstep/planstep/internal/childenv"
	"github.com/planstep/planstep/internal/model"
	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/prompts"
)

const (
	defaultTable = "default"
	// documentationTable is what agent-patterns calls the aggregation role.
	documentationTable = "documentation"
)

// Roles returns the settings of each role that has a model.
func (s Settings) Roles() (map[model.Role]model.Settings, error) {
	tables, err := s.roleTables()
	problems := []error{err}
	fallback := tables[defaultTable]
	fallback.Model = cmp.Or(s.Model, fallback.Model)
	fallback.BaseURL = cmp.Or(fallback.BaseURL, given(os.Getenv("OPENAI_BASE_URL")))

	keyHost := defaultKeyHost(tables, fallback)

	roles := map[model.Role]model.Settings{}
	for _, role := range model.Roles() {
		own, isSet := tables[string(role)]
		table := own.over(fallback, keyHost)
		switch {
		case role == model.Review && !isSet, table.Model == "" && !isSet:
		case table.Model == "":
			problems = append(problems, fmt.Errorf("[models.%s] names no model, and there is no default one", role))
		default:
			roles[role] = table.settings(filepath.Dir(s.File))
		}
	}
	return roles, errors.Join(problems...)
}

func (s Settings) roleTables() (map[string]Model, error) {
	known := []string{defaultTable, documentationTable}
	for _, role := range model.Roles() {
		known = append(known, string(role))
	}
	var problems []error
	tables := maps.Clone(s.Models)
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if err := tables[name].check(); err != nil {
			problems = append(problems, fmt.Errorf("%s: [models.%s]: %w", s.File, name, err))
		}
		if !slices.Contains(known, name) {
			problems = append(problems, fmt.Errorf("%s: there is no role %q.%s The tables are %s", s.File, name, text.Suggest(name, known), strings.Join(known, ", ")))
		}
	}
	if table, ok := tables[documentationTable]; ok {
		if _, both := tables[string(model.Aggregation)]; both {
			problems = append(problems, fmt.Errorf("%s: [models.aggregation] and [models.documentation] are one role; keep one", s.File))
		}
		tables[string(model.Aggregation)] = table
	}
	return tables, errors.Join(problems...)
}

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

// over fills in what the table leaves out, but the key only on its own host.
func (m Model) over(fallback Model, keyHost string) Model {
	m.Model, m.BaseURL = cmp.Or(m.Model, fallback.Model), cmp.Or(m.BaseURL, fallback.BaseURL)
	if !m.namesKey() {
		m.APIKeyEnv, m.APIKeyFile, m.keyless = fallback.APIKeyEnv, fallback.APIKeyFile, hostOf(m.BaseURL) != keyHost
	}
	m.Temperature, m.MaxTokens = cmp.Or(m.Temperature, fallback.Temperature), cmp.Or(m.MaxTokens, fallback.MaxTokens)
	m.ReasoningEffort, m.Timeout = cmp.Or(m.ReasoningEffort, fallback.ReasoningEffort), cmp.Or(m.Timeout, fallback.Timeout)
	return m
}

func hostOf(baseURL string) string {
	if endpoint, err := model.ParseBaseURL(baseURL); err == nil {
		return strings.ToLower(endpoint.Hostname())
	}
	return ""
}

func (m Model) settings(folder string) model.Settings {
	settings := model.Settings{Model: m.Model, BaseURL: m.BaseURL, Temperature: m.Temperature, MaxTokens: m.MaxTokens, ReasoningEffort: m.ReasoningEffort}
	settings.APIKey, settings.NoKey = m.key(folder)
	if strings.ContainsFunc(settings.APIKey, unicode.IsControl) {
		settings.NoKey = errors.New("what was read for it has several lines, or a control character")
	}
	settings.Timeout, _ = time.ParseDuration(m.Timeout) // checked, or empty for the default
	return settings
}

func (m Model) check() error {
	switch {
	case m.Temperature != nil && !(*m.Temperature >= 0 && *m.Temperature <= 2):
		return fmt.Errorf("temperature must be from 0 to 2, not %g", *m.Temperature)
	case m.MaxTokens < 0:
		return fmt.Errorf("max_tokens must be above 0, not %d", m.MaxTokens)
	case m.Timeout != "":
		if err := duration(new(time.Duration), m.Timeout, 24*time.Hour); err != nil {
			return fmt.Errorf("timeout %w", err)
		}
	}
	return nil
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
	content, err := os.ReadFile(path)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		// The path is not quoted, in case it is the key itself.
		return "", fmt.Errorf("api_key_file cannot be read (%w); it takes a file's path, not the key, and a relative one starts at %s", unreadable.Err, folder)
	}
	key := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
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

// Prompts returns what replaces the built-in prompts.
func (s Settings) Prompts() (prompts.Overrides, error) {
	overrides := prompts.Overrides{Dir: s.PromptDir, CustomInstructions: s.CustomInstructions, Steps: map[prompts.Step]prompts.Prompt{}}
	var problems []error
	for _, step := range slices.Sorted(maps.Keys(s.PromptOverrides)) {
		var prompt prompts.Prompt
		halves := map[string]*string{"system": &prompt.System, "user": &prompt.User}
		for _, key := range slices.Sorted(maps.Keys(s.PromptOverrides[step])) {
			switch half := halves[strings.TrimSuffix(key, "_prompt")]; {
			case half == nil:
				problems = append(problems, fmt.Errorf("%s: [prompt_overrides.%s] has the key %q; its keys are system and user, or system_prompt and user_prompt", s.File, step, key))
			case *half != "":
				problems = append(problems, fmt.Errorf("%s: [prompt_overrides.%s] gives %s in both spellings; keep one", s.File, step, key))
			default:
				*half = s.PromptOverrides[step][key]
			}
		}
		overrides.Steps[prompts.Step(step)] = prompt
	}
	return overrides, errors.Join(problems...)
}
