package formats

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// fixture is a folder with a store, and its plans as the build that wrote it exported them.
type fixture struct {
	format int
	// tenant is empty for the default one.
	tenant string
	backend
}

// backend is a kind of store.
type backend struct {
	name, dumpName string
	// create returns the location of a store that has never been used.
	create  func(*testing.T) string
	dump    func(t *testing.T, location string) []byte
	restore func(t *testing.T, location string, dump []byte)
}

var file = backend{
	name: "file", dumpName: "plans.db.gz", dump: readFile,
	create:  func(t *testing.T) string { return filepath.Join(t.TempDir(), "plans.db") },
	restore: func(t *testing.T, path string, dump []byte) { require.NoError(t, os.WriteFile(path, dump, 0o600)) },
}

// The tag postgres adds to this list.
var fixtures = []fixture{{1, "", file}, {1, "acme", file}, {2, "", file}, {3, "", file}}

func (f fixture) String() string {
	name := fmt.Sprint("v", f.format)
	if f.name != file.name {
		name += "-" + f.name
	}
	if f.tenant != "" {
		name += "-tenant"
	}
	return name
}

func (f fixture) folder() string { return filepath.Join("testdata", f.String()) }

// machine has an empty store of the fixture's kind, and acts for its tenant.
func (f fixture) machine(t *testing.T) *mcptest.Machine {
	m := outsideAnyWorkspace(t)
	m.Store = f.create(t)
	if f.tenant != "" {
		m.Env = append(m.Env, "PLANSTEP_TENANT="+f.tenant)
	}
	return m
}

// write has the machine's planstep write the fixture.
func (f fixture) write(t *testing.T, machine func() *mcptest.Machine) {
	m := machine()
	fill(t, m)
	fillFormat2(t, m)
	if f.format >= 3 {
		fillFormat3(t, m)
	}
	f.packIn(t, f.folder(), m)
	f.packProjects(t, machine())
}

func (f fixture) packIn(t *testing.T, folder string, m *mcptest.Machine) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(f.dump(t, m.Store))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	exported, err := json.MarshalIndent(exportAll(t, m), "", " ")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(folder, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(folder, f.dumpName), packed.Bytes(), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "plans.json"), append(exported, '\n'), 0o644))
}

func (f fixture) unpack(t *testing.T) (*mcptest.Machine, exports) { return f.unpackFrom(t, f.folder()) }

func (f fixture) unpackFrom(t *testing.T, folder string) (m *mcptest.Machine, plans exports) {
	reader, err := gzip.NewReader(bytes.NewReader(readFile(t, filepath.Join(folder, f.dumpName))))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	m = f.machine(t)
	f.restore(t, m.Store, content)
	require.NoError(t, json.Unmarshal(readFile(t, filepath.Join(folder, "plans.json")), &plans))
	require.NotEmpty(t, plans)
	return m, plans
}

// open is unpack, with the upgrade that a database needs before any use.
func (f fixture) open(t *testing.T) (*mcptest.Machine, exports) {
	m, plans := f.unpack(t)
	if f.name != file.name {
		m.Run("migrate", "--upgrade")
	}
	return m, plans
}

// stored returns all of a plan as today's build reads it from the store.
func stored(t *testing.T, location, id string) (w store.Write) {
	s, err := app.OpenStore(location)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.View(t.Context(), func(tx store.Tx) (err error) {
		w, err = tx.Whole(id)
		return err
	}))
	slices.Sort(w.Tags)
	return w
}

func fileFormat(t *testing.T, path string) (format int) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true})
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.View(func(tx *bbolt.Tx) error {
		format, err = strconv.Atoi(string(tx.Bucket([]byte("meta")).Get([]byte("format_version"))))
		return err
	}))
	return format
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
	forgetWrongDodge(values[skipsCounted])
	return values
}

// outsideAnyWorkspace returns a machine that finds the same plans wherever the test runs.
func outsideAnyWorkspace(t *testing.T) *mcptest.Machine {
	m := mcptest.New(t)
	m.Dir = m.Home
	return m
}
