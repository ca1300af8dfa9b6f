package gate

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
)

// Suggest returns the command that runs a project's tests, as a required check that protects them.
func Suggest(dir string) (command Command, found bool) {
	p := projectFolder(dir)
	switch {
	case p.has("go.mod"):
		command = Command{Run: []string{"go", "test", "./..."}, Protect: []string{"**/*_test.go", "**/testdata/**"}}
	case p.hasTestScript():
		command = Command{
			Run: []string{p.packageManager(), "test"},
			Protect: []string{
				"**/*.test.*", "**/*.spec.*", "**/__tests__/**", "**/__snapshots__/**", "**/testdata/**",
				"test/**", "tests/**",
			},
		}
	case p.has("Cargo.toml"):
		command = Command{
			Run: []string{"cargo", "test"}, Protect: []string{"**/tests/**/*.rs", "**/*.snap", "**/testdata/**"},
		}
	case p.has("pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py"):
		command = p.pythonTests()
	case p.hasTestTarget():
		command = Command{Run: []string{"make", "test"}, Protect: []string{"test/**", "tests/**", "**/testdata/**"}}
	case p.has("pyproject.toml", "setup.py", "setup.cfg", "tox.ini"):
		command = p.pythonTests()
	default:
		return command, false
	}
	command.Required = true
	return command, true
}

// HasProjectFile reports whether a folder has one, trusted or not.
func HasProjectFile(dir string) bool { return projectFolder(dir).has(ProjectFile) }

// IsProject reports whether a folder is the root of a project that is tested by itself. Holding tests is not enough.
func IsProject(dir string) bool {
	p := projectFolder(dir)
	return p.has(ProjectFile, "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "pytest.ini") ||
		p.hasTestScript() || p.hasTestTarget()
}

func (p projectFolder) hasTestTarget() bool {
	return testTarget().MatchString(p.read("GNUmakefile") + "\n" + p.read("Makefile") + "\n" + p.read("makefile"))
}

var testTarget = text.LazyRegexp(`(?m)^(?:[^\s:#=]+ +)*test(?: +[^\s:=]+)* *::?(?:[^=:]|$)`)

// Table writes a suggested command as the table of a project file.
func (c Command) Table(name string) string {
	return fmt.Sprintf("[checks.%s]\nrun = %s\nrequired = %t\nprotect = %s\n",
		name, tomlList(c.Run), c.Required, tomlList(c.Protect))
}

func tomlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = string(text.JSON(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

type projectFolder string

func (p projectFolder) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(string(p)), pattern) // the patterns are well formed
		return found != nil
	})
}

// read returns "" for a file that cannot be read.
func (p projectFolder) read(name string) string {
	content, _ := textfile.Read(filepath.Join(string(p), name))
	return string(content)
}

// hasTestScript does not count the script that `npm init` writes, which always fails.
func (p projectFolder) hasTestScript() bool {
	var manifest struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal([]byte(p.read("package.json")), &manifest) // a broken one has no script
	return manifest.Scripts.Test != "" && !strings.Contains(manifest.Scripts.Test, "no test specified")
}

func (p projectFolder) packageManager() string {
	switch {
	case p.has("pnpm-lock.yaml"):
		return "pnpm"
	case p.has("yarn.lock"):
		return "yarn"
	}
	return "npm"
}

// pythonTests prefers pytest, which also runs the tests of unittest.
func (p projectFolder) pythonTests() Command {
	onPath := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	command := Command{Protect: []string{
		"**/test_*.py", "**/*_test.py", "**/conftest.py", "**/__snapshots__/**", "tests/snapshots/**", "**/testdata/**",
	}}
	python := "python3"
	if !onPath(python) {
		python = "python"
	}
	switch {
	case p.has("uv.lock") && onPath("uv"):
		command.Run = []string{"uv", "run", "pytest"}
	case p.has(".venv/bin/pytest"):
		command.Run = []string{".venv/bin/python", "-m", "pytest"}
	case onPath("pytest") || p.has("pytest.ini", "conftest.py") || strings.Contains(p.read("pyproject.toml"), "pytest"),
		p.hasTestFunctions():
		command.Run = []string{python, "-m", "pytest"}
	case p.has("tests/test_*.py") && !p.has("tests/__init__.py"):
		command.Run = []string{python, "-m", "unittest", "discover", "-s", "tests"}
	default:
		command.Run = []string{python, "-m", "unittest"}
	}
	return command
}

// hasTestFunctions finds Python tests outside a class. unittest would pass without running them.
func (p projectFolder) hasTestFunctions() bool {
	inRoot, _ := fs.Glob(os.DirFS(string(p)), "test_*.py") // the patterns are well formed
	below, _ := fs.Glob(os.DirFS(string(p)), "test*/test_*.py")
	return slices.ContainsFunc(append(inRoot, below...), func(name string) bool {
		return strings.Contains("\n"+p.read(name), "\ndef test_")
	})
}
