package formats

import (
	"bytes"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/feature"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/server"
)

// These tests stand in for a newer build by editing what is stored.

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

func withMember(object []byte, member string) []byte {
	return slices.Concat([]byte("{"+member+","), object[1:])
}

func needingHolograms(w *store.Write) {
	w.Header = withMember(w.Header, `"features":"holograms"`)
	w.Records["khologram:1"], w.Records["\x00not JSON"] = []byte(`{"depth":3}`), []byte("\xff")
	w.Tags = append(w.Tags, "hologram")
}

// newerStore returns a file of format 2 with one plan, which needs a feature that this build lacks.
func newerStore(t *testing.T) (location, id string) {
	m := outsideAnyWorkspace(t)
	id = m.Stdio().Create("Project it", "Dim the lights")
	m.Run("migrate", "--upgrade")
	stored(t, m.Store, id, needingHolograms)
	return m.Store, id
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

func TestWhatThisBuildDoesNotKnowOutlivesItsChanges(t *testing.T) {
	t.Parallel()
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, _ backend) {
		c := m.Stdio()
		id := c.Create("Eat", step("a"), step("b"))
		c.Call("execute_step", in(id, report("a", "failed")))
		m.Run("migrate", "--upgrade")
		const member = `"later":{"n":12345678901234567890}`
		before := stored(t, m.Store, id, func(w *store.Write) {
			w.Header = withMember(w.Header, member)
			w.Graph = append(w.Graph, "\x06colour\x00\x03red"...)
			for key, value := range w.Records {
				w.Records[key] = withMember(value, member)
			}
			const failures = `"failures":[{`
			w.Records["wa"] = bytes.Replace(w.Records["wa"], []byte(failures), []byte(failures+`"nested":1,`), 1)
			w.Records["kother:1"] = []byte("{" + member + "}")
		})

		c.Call("execute_step", in(id, merge(report("a", "failed"), args{"result": "failed again"})))
		c.Call("update_plan", in(id, merge(args{"goal": "Dine"}, change(
			args{"op": "edit", "id": "a", "title": "Cook"},
			args{"op": "add", "id": "c", "title": "Shop", "before": "b"}))))
		c.Complete(id, "a")
		after := stored(t, m.Store, id)
		assert.Contains(t, string(after.Header), member)
		assert.Contains(t, string(after.Graph), "\x06colour\x00\x00\x03red")
		for key := range before.Records {
			assert.Contains(t, string(after.Records[key]), member, key)
		}
		assert.Contains(t, string(after.Records["sa"]), "Cook")
		assert.Equal(t, 1, bytes.Count(after.Records["wa"], []byte(`"nested":1`)))

		moved := file.create(t)
		m.Run("migrate", "--from", m.Store, "--to", moved, "--tenant", "acme")
		assert.Contains(t, string(stored(t, moved, id).Header), member)
	})
}

func TestAPlanThatNeedsAMissingFeatureIsReadAndCopiedButNotChanged(t *testing.T) {
	t.Parallel()
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, _ backend) {
		c := m.Stdio()
		list := checklist("Tidy", args{"step": "Sweep", "status": "pending"})
		id, other := c.Create("Project it", "Dim the lights"), c.Create("Eat", "Cook")
		listID := c.Call("update_plan", list).PlanID
		m.Run("migrate", "--upgrade")
		before := stored(t, m.Store, id, needingHolograms, func(w *store.Write) {
			w.Graph = append(w.Graph, "\x06status\x07glowing"...)
		})
		stored(t, m.Store, listID, needingHolograms)

		assert.EqualValues(t, "glowing", c.Steps(id)[0].Status)
		assert.Contains(t, m.Run("show", id), "Dim the lights")
		for _, format := range []string{"json", "markdown", "mermaid"} {
			assert.Contains(t, m.Run("export", id, "--format", format), "Dim the lights")
		}
		for _, refusal := range []string{
			c.Refused("store_unavailable", "execute_step", args{"plan_id": id}),
			c.Refused("store_unavailable", "update_plan", in(id, change(args{"op": "abandon"}))),
			c.Refused("store_unavailable", "update_plan", checklist("Tidy", args{"step": "Sweep", "status": "completed"})),
			c.Refused("store_unavailable", "aggregate", args{"plan_id": id, "answer": "No", "partial": true}),
			m.Try("", "delete", id, "--yes").Stderr,
		} {
			assert.Contains(t, refusal, "holograms")
		}
		c.Complete(other, "1")
		assert.Equal(t, before, stored(t, m.Store, id))

		backup, moved := file.create(t), file.create(t)
		assert.Empty(t, m.Try("", "backup", backup).Stderr)
		assert.Equal(t, before, stored(t, backup, id))
		assert.Equal(t, 2, fileFormat(t, backup))
		outcome := m.Try("", "migrate", "--from", m.Store, "--to", moved, "--tenant", "acme")
		assert.Equal(t, 1, outcome.Code)
		assert.Contains(t, outcome.Stdout, "Copied 1 plan")
		assert.Contains(t, outcome.Stderr, id)
	})
}

func TestCopyingAPlanWithAFeatureNeedsFormat2(t *testing.T) {
	t.Parallel()
	source, id := newerStore(t)
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, b backend) {
		m.Stdio().Create("Eat", "Cook")
		outcome := m.Try("", "migrate", "--from", source, "--to", m.Store)
		if b.name == file.name {
			assert.Contains(t, outcome.Stderr, "was upgraded to format 2")
			assert.Equal(t, []string{"Eat"}, goalsListed(t, m, "--store", m.Store+".v1"))
		} else {
			assert.Contains(t, outcome.Stderr, "planstep migrate --upgrade")
			assert.Equal(t, []string{"Eat"}, goalsListed(t, m))
			m.Run("migrate", "--from", source, "--to", m.Store, "--upgrade")
		}
		assert.Equal(t, stored(t, source, id), stored(t, m.Store, id))
		assert.Contains(t, m.Run("migrate", "--upgrade"), "has format 2 already")
	})
}

func TestABackupHasTheOldestFormatThatHoldsIt(t *testing.T) {
	t.Parallel()
	m, backup := outsideAnyWorkspace(t), file.create(t)
	assert.Contains(t, m.Try("", "migrate", "--upgrade").Stderr, "--store", "there is no store yet")
	m.Stdio().Create("Eat", "Cook")
	m.Run("migrate", "--upgrade")
	m.Run("backup", backup)
	assert.Equal(t, 1, fileFormat(t, backup))
}

// The server runs in this process, so that it can be taught a feature. The test is not parallel for that reason.
func TestTheAgentHearsOfTheUpgradeThatItsCallNeeds(t *testing.T) {
	defer func(before []feature.Name) { feature.Known = before }(feature.Known)
	feature.Known = append(feature.Known, "holograms")
	forEachBackend(t, func(t *testing.T, m *mcptest.Machine, b backend) {
		embedded, err := server.New(server.Options{Config: m.Write("config.toml", ""), Store: m.Store, Workspace: m.Dir})
		require.NoError(t, err)
		t.Cleanup(func() { _ = embedded.Close() })
		web := httptest.NewServer(embedded.Handler())
		t.Cleanup(web.Close)
		c := mcptest.Connect(t, web.URL+"/mcp", mcptest.Host{})
		id := c.Create("Project it", "Dim the lights")
		stored(t, m.Store, id, needingHolograms)

		if b.name == file.name {
			reply := c.Call("execute_step", args{"plan_id": id})
			require.Len(t, reply.Warnings, 1)
			assert.Contains(t, reply.Warnings[0], "plans.db.v1")
			assert.Equal(t, "1", reply.Step.ID)
			assert.Equal(t, 2, fileFormat(t, m.Store))
		} else {
			refusal := c.Refused("store_unavailable", "execute_step", args{"plan_id": id})
			assert.Contains(t, refusal, "planstep migrate --upgrade")
			m.Run("migrate", "--upgrade")
		}
		assert.Empty(t, c.Complete(id, "1").Warnings)
	})
}
