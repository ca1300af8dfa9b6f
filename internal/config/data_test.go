package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWindowsKeepsOneStoreAndFindsAnExistingOne(t *testing.T) {
	home := t.TempDir()
	local := filepath.Join(home, "AppData", "Local")
	fresh := filepath.Join(home, ".planstep", storeName)
	usual := filepath.Join(local, "planstep", storeName)
	private := filepath.Join(local, "Packages", "Claude_abc", "LocalCache", "Local", "planstep", storeName)
	found := func() []string { return windowsPaths(home, filepath.Dir(usual), storeName) }
	for _, path := range []string{fresh, usual, private} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	}
	assert.Equal(t, []string{fresh}, found(), "a folder with no store does not count")

	require.NoError(t, os.WriteFile(private, nil, 0o600))
	assert.Equal(t, []string{private}, found())

	require.NoError(t, os.Link(private, usual))
	assert.Equal(t, []string{usual}, found(), "one file under two names")

	require.NoError(t, os.Remove(usual))
	require.NoError(t, os.WriteFile(usual, nil, 0o600))
	assert.Equal(t, []string{usual, private}, found())

	require.NoError(t, os.WriteFile(fresh, nil, 0o600))
	assert.Equal(t, []string{fresh, usual, private}, found())
}
