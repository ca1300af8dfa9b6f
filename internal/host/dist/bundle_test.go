package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachBundleNamesItsPlatformAndARunnableBinary(t *testing.T) {
	cases := []struct {
		target           target
		platform, binary string
	}{
		{target{"darwin", "arm64"}, "darwin", "planstep"},
		{target{"windows", "amd64"}, "win32", "planstep.exe"},
	}
	for _, c := range cases {
		built := filepath.Join(t.TempDir(), c.binary)
		require.NoError(t, os.WriteFile(built, nil, 0o600))
		packed, err := bundle("1.2.3", c.target, built)
		require.NoError(t, err)

		files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		require.NoError(t, err)
		text, err := fs.ReadFile(files, "manifest.json")
		require.NoError(t, err)
		var manifest struct {
			Version string
			Server  struct {
				EntryPoint string `json:"entry_point"`
			}
			Compatibility struct{ Platforms []string }
		}
		require.NoError(t, json.Unmarshal(text, &manifest))
		assert.Equal(t, "1.2.3", manifest.Version)
		assert.Equal(t, []string{c.platform}, manifest.Compatibility.Platforms)
		assert.Equal(t, c.binary, manifest.Server.EntryPoint)
		binary, err := fs.Stat(files, c.binary)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o755), binary.Mode())
	}
}

func TestAVersionThatHostsWouldRefuseIsRefused(t *testing.T) {
	_, err := bundle("1.0", target{"linux", "amd64"}, "planstep")
	require.ErrorContains(t, err, "is not of the form 1.2.3")
}
