//go:build unix

package gate

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFIFOIsNeverOpened(t *testing.T) {
	place := newPlace(t)
	require.NoError(t, syscall.Mkfifo(filepath.Join(place.Dir, ProjectFile), 0o600))
	assertFileChecks(t, place, place.Dir, map[string]string{ProjectFile: "is not a regular file"})
	assert.ErrorContains(t, Catalog{}.Usable(place, "unit"), "is not a regular file")
}

func TestAScriptComesFromTheReportsWorktree(t *testing.T) {
	place, worktree := newPlace(t), newPlace(t).Dir
	catalog := Catalog{Commands: map[string]Command{"unit": {Run: []string{"./test.sh"}}}}
	script := write(t, place.Dir, "test.sh", "#!/no/such/interpreter\n")
	assert.ErrorContains(t, catalog.Usable(place, "unit"), "is not an executable file")
	require.NoError(t, os.Chmod(script, 0o755))
	require.NoError(t, os.Chmod(write(t, worktree, "test.sh", "#!/bin/sh\necho worktree\n"), 0o755))

	assert.Equal(t, "worktree", catalog.Run(t.Context(), place, worktree, "unit").Output)
	got := catalog.Run(t.Context(), place, place.Dir, "unit")
	assert.Equal(t, -1, got.ExitCode)
	assert.Contains(t, got.Output, "cannot start")
}

func TestACommandEndedByASignalFails(t *testing.T) {
	got := runCommand(t.Context(), newPlace(t), Command{Run: []string{"/bin/sh", "-c", "kill -s TERM $$"}})
	assert.False(t, got.Passed)
	assert.Equal(t, "[the check was ended by signal: terminated]", got.Output)
}

func TestTrustRecordsArePrivate(t *testing.T) {
	catalog := Catalog{TrustDir: filepath.Join(t.TempDir(), "trust")}
	place := newPlace(t)
	write(t, place.Dir, ProjectFile, projectText("unit", acting("echo")))
	trust(t, catalog, place)
	trust(t, catalog, place)

	records, err := filepath.Glob(filepath.Join(catalog.TrustDir, "*"))
	require.NoError(t, err)
	require.Len(t, records, 1)
	for path, want := range map[string]os.FileMode{catalog.TrustDir: 0o700, records[0]: 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), path)
	}
}
