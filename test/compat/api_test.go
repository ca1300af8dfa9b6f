//go:build compat

// Package compat holds this checkout to what the release promised: its exported Go names, its tools'
// arguments, and what its own tests saw its binary do. CONTRIBUTING.md says how to run a part.
package compat

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/released"
)

const apidiffVersion = "v0.0.0-20261211212107-2c960c75c82f"

// importable are the release's packages that another module can import.
var importable = []string{"plan", "prompts", "server", "tools", "validate"}

func TestExportedNames(t *testing.T) {
	t.Parallel()
	for _, name := range importable {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, breaks(t, released.Source(t), mcptest.Root(), "./"+name))
		})
	}
}

// apidiff succeeds whatever it finds, so this shows that its findings are read.
func TestABrokenNameIsFound(t *testing.T) {
	t.Parallel()
	module := func(source string) string {
		m := mcptest.New(t)
		m.Write("go.mod", "module example.com/m\ngo 1.26\n")
		m.Write("m.go", "package m\n"+source)
		return m.Dir
	}
	old := module("type Key struct{ ID string }\nfunc Gone() {}")
	assert.Empty(t, breaks(t, old, module("type Key struct{ ID, More string }\nfunc Gone() {}\nfunc New() {}"), "."))
	found := breaks(t, old, module("type Key struct{ ID string; More []string }"), ".")
	assert.Contains(t, found, "Gone: removed")
	assert.Contains(t, found, "Key: old is comparable, new is not")
}

// breaks lists the incompatible changes to a package between two copies of its module.
func breaks(t *testing.T, oldModule, newModule, pkg string) string {
	t.Helper()
	names := filepath.Join(t.TempDir(), "names")
	run(t, oldModule, apidiff(t), "-w", names, pkg)
	return run(t, newModule, apidiff(t), "-incompatible", names, pkg)
}

// apidiff is installed apart from the module, so that embedders do not inherit what it depends on.
func apidiff(t *testing.T) string {
	t.Helper()
	installing.Lock()
	defer installing.Unlock()
	folder := filepath.Join(mcptest.Root(), ".tools", "apidiff-"+apidiffVersion)
	program := filepath.Join(folder, "apidiff")
	if _, err := exec.LookPath(program); err != nil {
		install := exec.Command("go", "install", "golang.org/x/exp/cmd/apidiff@"+apidiffVersion)
		install.Env = append(os.Environ(), "GOBIN="+folder)
		output, err := install.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return program
}

var installing sync.Mutex

// run runs a command that must succeed, and returns its standard output.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", cmd, &stderr)
	return string(output)
}
