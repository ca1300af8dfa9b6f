package formats

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// newerStore returns a file with one plan.
func newerStore(t *testing.T) (location, id string) {
	m := outsideAnyWorkspace(t)
	return m.Store, m.Stdio().Create("Project it", "Dim the lights")
}

// forEachBackend runs a test on an empty store of format 1, of each kind.
func forEachBackend(t *testing.T, test func(t *testing.T, m *mcptest.Machine, b backend)) {
	for _, b := range backends {
		if b.createFirstFormat != nil {
			b.create = b.createFirstFormat
		}
		t.Run(b.name, func(t *testing.T) { test(t, fixture{backend: b}.machine(t), b) })
	}
}

// stored returns all of a plan as it is stored, after any edits, which are saved.
func stored(t *testing.T, location, id string, edits ...func(*store.Write)) (w store.Write) {
	s, err := app.OpenStore(location)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Update(t.Context(), func(tx store.Tx) (err error) {
		if w, err = tx.Whole(id); err != nil || edits == nil {
			return err
		}
		for _, edit := range edits {
			edit(&w)
		}
		return tx.Save(w)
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
