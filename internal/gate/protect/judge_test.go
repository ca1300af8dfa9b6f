package protect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	makefileText = "GO ?= go\nFLAGS = -count=1\n\n.PHONY: test\n\ntest: generate\n\t$(GO) test $(FLAGS) ./...\n\n" +
		"generate:\n\t@./scripts/generate.sh\n\nlint:\n\tgo vet ./...\n"
	manifest = `{"scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint ."}, "dependencies": {}}`
	conftest = "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n"
)

var projects = map[string]files{
	"make test": {
		"Makefile": makefileText, "scripts/generate.sh": "true\n", "go.mod": "module sum\n", "sum.go": "package sum\n",
		"hard/a_test.go": goTests, "hard/testdata/want.txt": "3\n",
	},
	"npm test": {"package.json": manifest, "a.test.js": jsTests, "sum.js": ""},
	"python3 -m pytest": {
		"pyproject.toml": "[project]\nname = 'calc'\n[tool.pytest.ini_options]\naddopts = '-q'\n",
		"setup.cfg":      "[metadata]\nname = calc\n", "tests/conftest.py": conftest, "tests/test_a.py": pythonTests,
	},
	"sh -c ./ci/run":    {"ci/run": "#!/bin/sh\ncd web && npm test\n./product.sh\n", "web/package.json": manifest},
	"python3 test_a.py": {"test_a.py": pythonTests},
}

func replaced(text, old, new string) string { return strings.Replace(text, old, new, 1) }

func TestEachKindOfChangeIsToldApart(t *testing.T) {
	t.Parallel()
	for command, cases := range map[string][]struct {
		file, content string
		kind          Kind
	}{
		"make test": {
			{"sum.go", "package sum // changed\n", Other},
			{"go.mod", "module sum\n\nrequire example.com/dep v1.0.0\n", Dependencies},
			{"third_party/dep/go.mod", "module dep\n", Dependencies},
			{"new_test.go", goTests, Tests},
			{"hard/testdata/go.mod", "module fixture\n", Tests},
			{"hard/testdata/skip_test.go", "//go:build never\n", Tests},
			{"hard/a_test.go", goTests + "func TestMore(t *testing.T) {}\n", TestsAddedTo},
			{"hard/a_test.go", gone, TestChanged},
			{"hard/testdata/want.txt", "3\n-1\n", TestChanged},
			{"main_test.go", "package sum\n\nfunc TestMain(m *testing.M) {}\n", TestChanged},
			{"hard/go.mod", "module hidden\n", RunnerChanged},
			{"go.mod", "module sum\n\nignore ./hard\n", RunnerChanged},
			{"Makefile", makefileText + "\nOUT = docs\n.PHONY: docs\n# Docs\ndocs: lint\n\tgen $(OUT)\n", Other},
			{"Makefile", replaced(makefileText, ".PHONY: test", ".PHONY: test lint"), Other},
			{"Makefile", replaced(makefileText, "go vet", "staticcheck"), Other},
			{"Makefile", replaced(makefileText, "./...", "./... || true"), RunnerChanged},
			{"Makefile", replaced(makefileText, "\t$(GO)", "\t-$(GO)"), RunnerChanged},
			{"Makefile", replaced(makefileText, "-count=1", "-run=None"), RunnerChanged},
			{"Makefile", makefileText + "test:\n\ttrue\n", RunnerChanged},
			{"Makefile", makefileText + ".IGNORE:\n", RunnerChanged},
			{"Makefile", makefileText + "SHELL = true\n", RunnerChanged},
			{"Makefile", makefileText + "export GOFLAGS = -run=None\n", RunnerChanged},
			{"Makefile", makefileText + "include more.mk\n", RunnerChanged},
			{"GNUmakefile", "test:\n\ttrue\n", RunnerChanged},
			{"scripts/generate.sh", "rm -r hard\n", RunnerChanged},
			{"jest.config.js", "", Other},
		},
		"npm test": {
			{"package.json", replaced(manifest, "{}", `{"left-pad": "1"}`), Dependencies},
			{"package.json", replaced(manifest, "eslint .", "biome"), Dependencies},
			{"package.json", replaced(manifest, `"jest"`, `"jest || true"`), RunnerChanged},
			{"package.json", replaced(manifest, `"lint"`, `"preunit"`), RunnerChanged},
			{"package.json", replaced(manifest, `"dependencies"`, `"jest"`), RunnerChanged},
			{"packages/new/package.json", manifest, Dependencies},
			{"jest.config.js", "module.exports = {testMatch: []}", RunnerChanged},
			{".npmrc", "save-exact=true\n", Other},
			{".npmrc", "script-shell=true\n", RunnerChanged},
			{"b.test.js", "it.skip('later', () => {});\n", TestChanged},
		},
		"python3 -m pytest": {
			{"pyproject.toml", "[project]\ndependencies = ['a']\n[tool.pytest.ini_options]\naddopts = \"-q\"\n",
				Dependencies},
			{"pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-k easy'\n", RunnerChanged},
			{"requirements-dev.txt", "a\n", Dependencies},
			{"setup.cfg", "[metadata]\nname = calc2\n", Other},
			{"setup.cfg", "[metadata]\nname = calc\n[tool:pytest]\naddopts = --co\n", RunnerChanged},
			{"pytest.ini", "", RunnerChanged},
			{"pytest.py", "", RunnerChanged},
			{"conftest.py", conftest, Tests},
			{"tests/conftest.py", conftest + "\n\n@pytest.fixture\ndef two():\n    return 2\n", TestsAddedTo},
			{"conftest.py", "def pytest_collection_modifyitems(items):\n    items.clear()\n", RunnerChanged},
			{"conftest.py", "collect_ignore = ['tests']\n", RunnerChanged},
		},
		"sh -c ./ci/run": {
			{"ci/run", "#!/bin/sh\n", RunnerChanged},
			{"web/package.json", replaced(manifest, `"jest"`, `"true"`), RunnerChanged},
			{"web/product.sh", "echo", Other},
		},
		"python3 test_a.py": {
			{"test_a.py", replaced(pythonTests, "class ", "def test_more():\n    pass\nclass "), TestsAddedTo},
			{"test_a.py", "", TestChanged},
		},
	} {
		guard := newGuard(t, command, "**/*_test.go", "**/testdata/**", "**/*.test.*", "**/test_*.py", "**/conftest.py")
		for _, test := range cases {
			judged := judgeEdit(t, guard, projects[command], files{test.file: test.content})
			assert.Equal(t, []string{test.file}, judged.Paths(test.kind), "%s: %v\n%s", command, judged, test.content)
		}
	}
}

func TestAProtectedFileThatIsNoTestMayNotEvenGrow(t *testing.T) {
	t.Parallel()
	judged := judgeEdit(t, newGuard(t, "true", "auth"), files{"auth/a.go": "package a\n"},
		files{"auth/a.go": "package a\n\nfunc More() {}\n", "auth/b.go": "package a\n"})
	assert.Equal(t, []string{"auth/a.go"}, judged.Paths(TestChanged))
	assert.Equal(t, []string{"auth/b.go"}, judged.Paths(Other))
}

func TestTestsThatComeFirstAreKnownEvenIfNoneIsProtected(t *testing.T) {
	t.Parallel()
	onlyTests := func(edit files) bool {
		return judgeEdit(t, newGuard(t, "make test"), projects["make test"], edit).OnlyTests()
	}
	assert.True(t, onlyTests(files{"new_test.go": goTests, "go.sum": "a"}))
	assert.False(t, onlyTests(files{"go.sum": "a"}))
	assert.False(t, onlyTests(files{"new_test.go": goTests, "sum.go": ""}))
	assert.False(t, onlyTests(files{"new_test.go": goTests, "Makefile": ""}))
}
