// Package released gives tests the release that planstep's promises refer to, built from git history.
// Tests that use it have the build tag compat, and `make test-compat` runs them.
package released

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Commit is the release.
const Commit = "d80d0c1e1875fe99b0d01dbc4171f5c2511f31cf"

// Binary returns the path of the released planstep.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	require.NoError(t, err)
	return path
}

// On returns the same machine, with its home and its store, but running the released planstep.
func On(t testing.TB, m *mcptest.Machine) *mcptest.Machine {
	t.Helper()
	old := *m
	old.Program, old.Env = Binary(t), slices.Clone(m.Env)
	return &old
}

var source = sync.OnceValues(func() (string, error) {
	return cached("source", func(path string) error {
		packed, err := mcptest.RunTool(mcptest.Root(), "git", "archive", "--format=zip", Commit)
		if err != nil {
			return fmt.Errorf("the release is read from git history (a shallow clone needs `git fetch --unshallow`): %w", err)
		}
		files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		if err != nil {
			return err
		}
		return os.CopyFS(path, files)
	})
})

var binary = sync.OnceValues(func() (string, error) {
	dir, err := source()
	if err != nil {
		return "", err
	}
	return cached(mcptest.ProgramName(), func(path string) error {
		_, err := mcptest.RunTool(dir, "go", "build", "-buildvcs=false", "-o", path, ".")
		return err
	})
})

// cached makes a file or folder once for each checkout. It gets its name only when it is whole.
func cached(name string, create func(path string) error) (string, error) {
	return mcptest.InToolsFolder("released-"+Commit[:7], func(folder string) (string, error) {
		path, partial := filepath.Join(folder, name), filepath.Join(folder, "partial")
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
		if err := os.RemoveAll(partial); err != nil {
			return "", err
		}
		if err := create(partial); err != nil {
			return "", err
		}
		return path, os.Rename(partial, path)
	})
}
