package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
)

const (
	defaultTable = "default"
	// documentationTable is what agent-patterns calls the aggregation role.
	documentationTable = "documentation"
)

// Roles returns the settings of each role that has a model.
func (s Settings) Roles() (map[llm.Role]llm.Settings, error) {
	tables, err := s.roleTables()
	problems := []error{err}
	fallback := tables[defaultTable]
	fallback.Model = cmp.Or(s.Model, fallback.Model)
	fallback.BaseURL = cmp.Or(fallback.BaseURL, given(os.Getenv("OPENAI_BASE_URL")))

	keyHost := defaultKeyHost(tables, fallback)

	roles := map[llm.Role]llm.Settings{}
	for _, role := range llm.Roles() {
		own, isSet := tables[string(role)]
		table := own.over(fallback, keyHost)
		switch {
		case role == llm.Review && !isSet, table.Model == "" && !isSet:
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
	for _, role := range llm.Roles() {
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
		if _, both := tables[string(llm.Aggregation)]; both {
			problems = append(problems, fmt.Errorf("%s: [models.aggregation] and [models.documentation] are one role; keep one", s.File))
		}
		tables[string(llm.Aggregation)] = table
	}
	return tables, errors.Join(problems...)
}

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

func (m Model) settings(folder string) llm.Settings {
	settings := llm.Settings{Model: m.Model, BaseURL: m.BaseURL, Temperature: m.Temperature, MaxTokens: m.MaxTokens, ReasoningEffort: m.ReasoningEffort}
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
