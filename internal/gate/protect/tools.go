package protect

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/sys/text"
)

// setting is a kind of file that a test tool reads without being told to.
type setting struct {
	file pattern
	// part returns what matters of the file's content. Without it, all does.
	part func(content string) string
	// besideTests limits it to a folder that has tests in or under it.
	besideTests bool
}

var (
	pythonSettings = []setting{
		{file: re(`(^|/)(\.?pytest\.(ini|toml)|(site|user)customize\.py)$|^(pytest|unittest)(/__(init|main)__)?\.py$`)},
		{file: re(`(^|/)pyproject\.toml$`), part: pytestTable},
		{file: re(`(^|/)(setup\.cfg|tox\.ini)$`), part: matchesOf(re(`(?m)^\[(tool:)?pytest\].*(\n([^\[\n].*)?)*`))},
		{file: re(`(^|/)conftest\.py$`), part: pytestHooks},
	}
	nodeSettings = []setting{
		{file: re(`(^|/)((jest|vitest|playwright|cypress|ava)\.(config|setup|workspace)\.\w+|karma\.conf\.\w+)$`)},
		{file: re(`(^|/)(\.(mocha|tap|nyc|c8)rc[\w.]*|setupTests\.\w+)$`)},
		{file: re(`(^|/)package\.json$`), part: packageSettings, besideTests: true},
		{file: re(`(^|/)\.npmrc$`), part: matchesOf(re(`(?m)^\s*(script-shell|ignore-scripts|node-options).*`))},
	}
)

// tools has the settings of each program that runs tests.
var tools = map[string][]setting{
	"go": goSettings, "gotestsum": goSettings,
	"pytest": pythonSettings, "py.test": pythonSettings,
	"tox": append([]setting{{file: re(`^tox\.(ini|toml)$`)}}, pythonSettings...),
	"nox": append([]setting{{file: re(`^noxfile\.py$`)}}, pythonSettings...),
	"unittest": {
		pythonSettings[0], {file: re(`(^|/)__init__\.py$`), part: matchesOf(re(`.*\bload_tests\b(?s:.*)`))},
	},
	"npm": nodeSettings, "jest": nodeSettings, "mocha": nodeSettings, "playwright": nodeSettings,
	"vitest": append([]setting{{file: re(`(^|/)vite\.config\.\w+$`), part: matchesOf(re(`(?s)\btest *:.*`))}},
		nodeSettings...),
	"cargo": {
		{file: re(`(^|/)\.cargo/config(\.toml)?$`)},
		{
			file: re(`(^|/)Cargo\.toml$`),
			part: matchesOf(re(`(?m)^\s*((auto|doc)?tests?|harness|default-members) *=.*`)),
		},
	},
}

var goSettings = []setting{
	// A go.mod takes its folder out of the module around it.
	{file: re(`/go\.mod$`), part: func(string) string { return "a module" }, besideTests: true},
	{file: re(`^go\.mod$`), part: matchesOf(re(`(?m)^ignore *(\([^)]*\)|.*)`))},
	{file: re(`^go\.work$`), part: matchesOf(re(`(?m)^use *(\([^)]*\)|.*)`))},
}

func matchesOf(p pattern) func(string) string {
	return func(content string) string {
		return strings.TrimSpace(strings.Join(p().FindAllString(content, -1), "\n"))
	}
}

func pytestTable(content string) string {
	var project struct {
		Tool struct{ Pytest map[string]any }
	}
	if toml.Unmarshal([]byte(content), &project) != nil {
		return content
	}
	if len(project.Tool.Pytest) == 0 {
		return ""
	}
	return string(text.JSON(project.Tool.Pytest))
}

var pytestHook = re(`\bpytest_\w+|\bcollect_ignore|\bautouse\b|\bsys\.modules\b`)

// pytestHooks leaves out a conftest.py's imports and plain fixtures.
func pytestHooks(content string) string {
	python := languageOf("conftest.py")
	return textOf(slices.DeleteFunc(python.outline(content), func(s *statement) bool {
		return python.imports.matches(s.code) && !strings.Contains(s.code, " import pytest_") ||
			!pytestHook.matches(strings.ReplaceAll(codeOf(s), "pytest_asyncio.", ""))
	})...)
}

// packageSettings has the test scripts too, since a command may run those of every package in a workspace.
func packageSettings(content string) string {
	var manifest map[string]any
	if json.Unmarshal([]byte(content), &manifest) != nil {
		return content
	}
	parts := map[string]any{}
	for _, key := range []string{"jest", "mocha", "ava", "tap", "nyc", "c8", "config"} {
		if value, ok := manifest[key]; ok {
			parts[key] = value
		}
	}
	for name, script := range scriptsOf(content) {
		if name == "test" || name == "pretest" || name == "posttest" {
			parts[name] = script
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return string(text.JSON(parts))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
