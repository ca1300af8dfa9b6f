// Package released gives tests the release that planstep's promises refer to, built from git history.
// Tests that use it have the build tag compat, and `make test-compat` runs them.
package released

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Commit is the release.
const Commit = "3cc91b6b36e11aa6c13eb57d2c4a826ae7cc0c75"

// Source returns the folder of the release's module. Tests share it, so they must not change it.
func Source(t testing.TB) string {
	t.Helper()
	path, err := source()
	require.NoError(t, err)
	return path
}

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
		packed, err := run(mcptest.Root(), "git", "archive", "--format=zip", Commit)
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
	name := "planstep"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return cached(name, func(path string) error {
		_, err := run(dir, "go", "build", "-buildvcs=false", "-o", path, ".")
		return err
	})
})

// cached makes a file or folder once for each checkout. It gets its name only when it is whole.
func cached(name string, create func(path string) error) (string, error) {
	folder := filepath.Join(mcptest.Root(), ".tools", "released-"+Commit[:7])
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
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
}

func run(dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, startingEnv, &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	return output, nil
}

// startingEnv is from before any test changed HOME, and with it Go's caches.
var startingEnv = os.Environ()
