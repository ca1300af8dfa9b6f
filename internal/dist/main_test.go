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
		target                    target
		archive, platform, binary string
	}{
		{target{"darwin", "arm64"}, "planstep_1.2.3_darwin_arm64.tar.gz", "darwin", "planstep"},
		{target{"windows", "amd64"}, "planstep_1.2.3_windows_amd64.zip", "win32", "planstep.exe"},
	}
	for _, c := range cases {
		packed, err := pack(c.target, "1.2.3", []file{{name: c.target.binaryName(), executable: true}})
		require.NoError(t, err)
		assert.Equal(t, c.archive, packed[0].name)

		bundle, err := zip.NewReader(bytes.NewReader(packed[1].data), int64(len(packed[1].data)))
		require.NoError(t, err)
		text, err := fs.ReadFile(bundle, "manifest.json")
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
		binary, err := fs.Stat(bundle, c.binary)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o755), binary.Mode())
	}
}

func TestPublishReplacesOnlyTheEarlierRelease(t *testing.T) {
	out := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(out, "planstep_notes"), nil, 0o644))
	require.NoError(t, publish(out, []file{{name: "planstep_1.zip"}}))
	require.NoError(t, publish(out, []file{{name: "planstep_2.zip", data: []byte("abc")}}))

	assert.NoFileExists(t, filepath.Join(out, "planstep_1.zip"))
	assert.FileExists(t, filepath.Join(out, "planstep_notes"))
	checksums, err := os.ReadFile(filepath.Join(out, checksumsName))
	require.NoError(t, err)
	assert.Equal(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  planstep_2.zip\n", string(checksums))
}

func TestBadFlagsAreRefusedBeforeAnyBuild(t *testing.T) {
	require.ErrorContains(t, run(t.TempDir(), "linux/amd64,plan9/386", "1.0.0"), `unknown target "plan9/386"`)
	require.ErrorContains(t, run(t.TempDir(), "linux/amd64", "1.0 -X a=b"), "is not of the form 1.2.3")
}
