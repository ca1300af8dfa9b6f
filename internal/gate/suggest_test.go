package gate

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/workspace"
)

func TestSuggest(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	type files = map[string]string
	const script = `{"scripts": {"test": "node --test"}}`
	for _, c := range []struct {
		want  string
		files files
	}{
		{"go test ./...", files{"go.mod": "", "Makefile": "test:", "package.json": script}},
		{"npm test", files{"package.json": "\ufeff" + script + "\r\n"}},
		{"pnpm test", files{"package.json": script, "pnpm-lock.yaml": ""}},
		{"cargo test", files{"Cargo.toml": "", "package.json": "{"}},
		{"python -m pytest", files{"pyproject.toml": "[tool.pytest.ini_options]"}},
		{".venv/bin/python -m pytest", files{"test_a.py": "", ".venv/bin/pytest": ""}},
		{"python -m unittest discover -s tests", files{"tests/test_a.py": "class A(TestCase):\n  def test_a(self): 1"}},
		{"python -m pytest", files{"tests/test_a.py": "", "tests/test_b.py": "def test_b(): assert 1"}},
		{"make test", files{"Makefile": "all:\r\ncheck test: all\r\n"}},
		{"", files{"Makefile": "test := 1\n# test: no\n.PHONY: test\nunit-test:\n"}},
		{"", files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
	} {
		dir, folder := t.TempDir(), fstest.MapFS{}
		for name, content := range c.files {
			folder[name] = &fstest.MapFile{Data: []byte(content)}
		}
		require.NoError(t, os.CopyFS(dir, folder))
		command, found := Suggest(dir)
		assert.Equal(t, c.want, strings.Join(command.Run, " "))
		if assert.Equal(t, c.want != "", found); found {
			project, err := ParseProject(workspace.Place{Dir: dir}, []byte(command.Table("unit")))
			require.NoError(t, err)
			assert.Equal(t, command, project.Commands["unit"])
		}
	}
}

func TestRanNoTests(t *testing.T) {
	t.Parallel()
	const noFiles = "?   \tapp\t[no test files]\n"
	for output, want := range map[string]bool{
		"-----\nRan 0 tests in 0.000s\n\nOK":            true,
		"-----\nRan 10 tests in 0.001s\n\nOK":           false,
		noFiles + "ok  \tapp/b\t0.1s [no tests to run]": true,
		noFiles + "ok  \tapp/b\t(cached)":               false,
		"…" + noFiles:                                   false,
		"running 0 tests\n\ntest result: ok. 0 passed":  true,
		"running 2 tests\n\nrunning 0 tests":            false,
		"# tests 0\n# pass 0":                           true,
		"ℹ tests 3\nℹ pass 3":                           false,
		"\n  0 passing (1ms)":                           true,
		"\n  10 passing (1ms)":                          false,
		"No tests found, exiting with code 0":           true,
		"":                                              false,
	} {
		assert.Equal(t, want, RanNoTests(output), output)
	}
}
