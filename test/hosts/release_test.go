//go:build hosts && linux

package hosts_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var checkout = mcptest.Root()

// build runs a build command with this machine's own environment, which has Go's caches.
func build(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%q\n%s", command, output)
	return string(output)
}

// releaseForThisMachine runs GoReleaser for one target, and returns the folder of its files. Only its
// configuration can choose those two.
func releaseForThisMachine(t *testing.T, version string) string {
	const dist = ".tools/release"
	config, err := os.ReadFile(filepath.Join(checkout, ".goreleaser.yaml"))
	require.NoError(t, err)
	config = regexp.MustCompile(`targets: .*`).ReplaceAll(config, []byte("targets: [linux_"+runtime.GOARCH+"]"))
	config = bytes.ReplaceAll(config, []byte(": dist"), []byte(": "+dist))
	path := mcptest.New(t).Write("goreleaser.yaml", string(config))
	build(t, checkout, "env", "VERSION=v"+version, "goreleaser", "release", "--snapshot", "--clean", "--config", path)
	return filepath.Join(checkout, dist)
}

func TestRelease(t *testing.T) {
	const version = "9.8.7-test"
	dist := releaseForThisMachine(t, version)
	base := filepath.Join(dist, "planstep_"+version+"_linux_"+runtime.GOARCH)
	name := filepath.Base(base)
	assert.Equal(t, name+".mcpb: OK\n"+name+".tar.gz: OK\n", build(t, dist, "sha256sum", "--check", "--strict", "checksums.txt"))

	t.Run("archive", func(t *testing.T) {
		u := newUser(t)
		u.run("tar", "--no-same-owner", "-xzf", base+".tar.gz", "-C", u.home)
		planstep := filepath.Join(u.home, "planstep")
		printed, _ := u.run(planstep, "version")
		assert.Contains(t, printed, version)
		assert.Contains(t, u.read(filepath.Join(u.home, "THIRD_PARTY_LICENSES")), "go.etcd.io/bbolt")
		u.runScript(planstep, "serve")
	})

	t.Run("bundle", func(t *testing.T) {
		u := newUser(t)
		unpacked := filepath.Join(u.home, "my $extension")
		u.run("mcpb", "unpack", base+".mcpb", unpacked)
		verdict, _ := u.run("mcpb", "validate", filepath.Join(unpacked, "manifest.json"))
		assert.Contains(t, verdict, "validation passes")

		// Claude Desktop is reported to unpack with this mode.
		require.NoError(t, os.Chmod(filepath.Join(unpacked, "planstep"), 0o600))
		chosen := filepath.Join(u.home, "chosen.db")
		newUser(t).startBundle(unpacked, `{}`)
		newUser(t).startBundle(unpacked, `{"store": "`+chosen+`"}`)
		assert.FileExists(t, chosen)
	})
}

// startBundle runs a plan with the command that mcpb's own library gives Claude Desktop, from "/".
func (u *user) startBundle(unpacked, settings string) {
	const resolve = `
		import { readFileSync } from "node:fs";
		import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
		const [extensionPath, settings] = process.argv.slice(1);
		const manifest = JSON.parse(readFileSync(extensionPath + "/manifest.json"));
		console.log(JSON.stringify(await getMcpConfigForManifest(
			{ manifest, extensionPath, userConfig: JSON.parse(settings), systemDirs: {}, pathSeparator: "/" })));`
	u.project = filepath.Join(checkout, ".tools", "hosts")
	resolved, _ := u.run("node", "--input-type=module", "--eval", resolve, unpacked, settings)
	assert.NotContains(u.t, resolved, "${")
	var launch struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	require.NoError(u.t, json.Unmarshal([]byte(resolved), &launch))

	u.project = "/"
	for name, value := range launch.Env {
		u.env = append(u.env, name+"="+value)
	}
	u.runScript(launch.Command, launch.Args...)
}

// The clone is of the last commit, so this also shows that no file the build needs was left out of it.
func TestInstallFromAClone(t *testing.T) {
	u := newUser(t)
	clone, bin := filepath.Join(u.home, "clone"), filepath.Join(u.home, "bin")
	build(t, checkout, "git", "clone", "--quiet", ".", clone)
	build(t, clone, "env", "GOBIN="+bin, "go", "install", "-buildvcs=true", ".")
	// A tagged commit is known by its tag, and any other by its hash.
	names := build(t, clone, "git", "tag", "--list", "--points-at", "HEAD", "v[0-9]*") + build(t, clone, "git", "rev-parse", "--short=12", "HEAD")
	require.NoError(t, os.RemoveAll(clone))
	printed, _ := u.run(filepath.Join(bin, "planstep"), "version")
	assert.Contains(t, printed, strings.TrimPrefix(strings.Fields(names)[0], "v"))
	u.runScript(filepath.Join(bin, "planstep"), "serve")
}
