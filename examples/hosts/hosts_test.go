// Package hosts_test keeps the example configurations equal to what "planstep install --print" gives.
package hosts_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var update = flag.Bool("update", false, "rewrite the examples")

func TestExamplesAreWhatInstallPrints(t *testing.T) {
	machine := mcptest.New(t)
	machine.Store = ""
	for _, host := range hostsetup.Names() {
		printed := machine.Run("install", host, "--print")
		printed = strings.Replace(printed, string(hujson.String(mcptest.Binary(t))), `"/usr/local/bin/planstep"`, 1)
		example := host + ".json"
		if !strings.HasPrefix(printed, "{") {
			example = host + ".toml"
		}
		if *update {
			require.NoError(t, os.WriteFile(example, []byte(printed), 0o644))
		}
		want, err := os.ReadFile(example)
		require.NoError(t, err)
		assert.Equal(t, string(want), printed, "%s is stale: run go test ./examples/hosts -update", example)
	}
	written, err := os.ReadDir(machine.Home)
	require.NoError(t, err)
	assert.Empty(t, written, "--print changes nothing")
}
