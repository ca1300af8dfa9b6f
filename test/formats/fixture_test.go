package formats

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// fixture is a folder with a store, and its plans as the build that wrote it exported them.
type fixture string

func fixtureOf(version int) fixture {
	return fixture(filepath.Join("testdata", fmt.Sprint("v", version)))
}

func (f fixture) store() string   { return filepath.Join(string(f), "plans.db.gz") }
func (f fixture) exports() string { return filepath.Join(string(f), "plans.json") }

func (f fixture) pack(t *testing.T, storePath string, plans exports) {
	require.NoDirExists(t, string(f), "a fixture is never rewritten: raise store.FormatVersion")
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(readFile(t, storePath))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	exported, err := json.MarshalIndent(plans, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(string(f), 0o755))
	require.NoError(t, os.WriteFile(f.store(), packed.Bytes(), 0o644))
	require.NoError(t, os.WriteFile(f.exports(), append(exported, '\n'), 0o644))
}

func (f fixture) unpack(t *testing.T, storePath string) (plans exports) {
	reader, err := gzip.NewReader(bytes.NewReader(readFile(t, f.store())))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(storePath, content, 0o600))
	require.NoError(t, json.Unmarshal(readFile(t, f.exports()), &plans))
	require.NotEmpty(t, plans)
	return plans
}

func readFile(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// exports are plans by goal. They stay JSON, since today's types would drop a field that they had lost.
type exports map[string]json.RawMessage

func exportAll(t *testing.T, m *mcptest.Machine) exports {
	plans := exports{}
	for _, p := range list(t, m) {
		require.NotContains(t, plans, p.Goal)
		plans[p.Goal] = json.RawMessage(m.Run("export", p.ID))
	}
	return plans
}

func (e exports) id(t *testing.T, goal string) string {
	var p summary
	require.NoError(t, json.Unmarshal(e[goal], &p), goal)
	return p.ID
}

func (e exports) values(t *testing.T) map[string]any {
	values := map[string]any{}
	for goal, exported := range e {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(exported))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&value))
		values[goal] = value
	}
	return values
}

// outsideAnyWorkspace returns a machine that finds the same plans wherever the test runs.
func outsideAnyWorkspace(t *testing.T) *mcptest.Machine {
	m := mcptest.New(t)
	m.Dir = m.Home
	return m
}
