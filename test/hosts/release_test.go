//go:build hosts && linux

package hosts_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var checkout = mcptest.Root()

// build runs a build command with this machine's own environment, which has Go's caches.
func build(t *testing.T, dir string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%q\n%s", command, output)
}

func TestRelease(t *testing.T) {
	const version = "9.8.7-test"
	dist := t.TempDir()
	build(t, checkout, "go", "run", "./internal/dist", "-out", dist, "-version", version, "-targets", "linux/"+runtime.GOARCH)
	build(t, dist, "sha256sum", "--check", "--strict", "checksums.txt")
	base := filepath.Join(dist, "planstep_"+version+"_linux_"+runtime.GOARCH)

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
		unpacked := filepath.Join(u.home, "extension")
		u.run("mcpb", "unpack", base+".mcpb", unpacked)
		verdict, _ := u.run("mcpb", "validate", filepath.Join(unpacked, "manifest.json"))
		assert.Contains(t, verdict, "validation passes")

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
	build(t, clone, "env", "GOBIN="+bin, "go", "install", ".")
	require.NoError(t, os.RemoveAll(clone))
	u.runScript(filepath.Join(bin, "planstep"), "serve")
}
