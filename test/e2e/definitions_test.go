package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var rewrite = flag.Bool("update", false, "rewrite testdata/tools.json")

// The snapshot makes any change to what hosts are told show in review.
func TestToolDefinitionsAreSmallPlainAndAsRecorded(t *testing.T) {
	t.Parallel()
	var response struct{ Result json.RawMessage }
	answer := exchange(t, mcptest.New(t), `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)["list"]
	require.NoError(t, json.Unmarshal([]byte(answer), &response))
	assert.LessOrEqual(t, len(response.Result), 5800)
	for _, breaksAHost := range []string{`"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`, `"$schema"`, `"format"`, `"type":[`, `"maxLength"`, `"outputSchema"`} {
		assert.NotContains(t, answer, breaksAHost)
	}

	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, append(response.Result, '\n'), "", "  "))
	snapshot := filepath.Join("testdata", "tools.json")
	if *rewrite {
		require.NoError(t, os.WriteFile(snapshot, indented.Bytes(), 0o644))
	}
	recorded, err := os.ReadFile(snapshot)
	require.NoError(t, err)
	assert.JSONEq(t, string(recorded), indented.String(), "if the change is meant, run this test with -update")
}
