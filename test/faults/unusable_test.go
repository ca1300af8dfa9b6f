package faults

import (
	"bytes"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestUnusableStoreIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	rewrite := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			require.NoError(t, os.WriteFile(path, change(readFile(t, path)), 0o600))
		}
	}
	update := func(change func(*bbolt.Tx) error) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db, err := bbolt.Open(path, 0o600, nil)
			require.NoError(t, err)
			defer db.Close()
			require.NoError(t, db.Update(change))
		}
	}
	page, newer := os.Getpagesize(), strconv.Itoa(store.Format+1)
	for name, test := range map[string]struct {
		spoil func(*testing.T, string)
		cause string
	}{
		"a note":      {rewrite(func([]byte) []byte { return []byte("shopping list\n") }), "damaged"},
		"a long text": {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("shopping list\n"), 10_000) }), "damaged"},
		"cut short":   {rewrite(func(b []byte) []byte { return b[:3*page] }), "damaged"},
		"start wiped": {rewrite(func(b []byte) []byte { clear(b[:2*page]); return b }), "damaged"},
		"pages wiped": {rewrite(func(b []byte) []byte { clear(b[2*page:]); return b }), "damaged"},
		"a word changed": {rewrite(func(b []byte) []byte {
			return bytes.ReplaceAll(b, []byte("Make soup"), []byte("Make soap"))
		}), "damaged"},
		"another program's": {update(func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("meta")) }), "not a planstep store"},
		"newer": {update(func(tx *bbolt.Tx) error {
			return tx.Bucket([]byte("meta")).Put([]byte("format_version"), []byte(newer))
		}), "format version " + newer + ", which is newer"},
	} {
		t.Run(name, func(t *testing.T) {
			m := mcptest.New(t)
			running := m.Stdio()
			create := args{"goal": "Make soup", "steps": []string{"Peel the leeks", "Boil the leeks"}}
			planID := running.Call("create_plan", create).PlanID
			sound := readFile(t, m.Store)
			test.spoil(t, m.Store)
			spoilt := readFile(t, m.Store)

			clients := []*mcptest.Client{running, m.Stdio()}
			for _, c := range clients {
				for tool, arguments := range map[string]args{
					"create_plan": create, "get_plan": {}, "execute_step": {"plan_id": planID},
					"update_plan": {"plan_id": planID, "explanation": "No leeks", "goal": "Make stew"},
					"aggregate":   {"plan_id": planID, "partial": true, "answer": "No soup"},
				} {
					refusal := c.Refused("store_unavailable", tool, arguments)
					assert.Contains(t, refusal, test.cause)
					assert.Contains(t, refusal, m.Store)
				}
			}
			outcome := m.Try("", "export", planID)
			assert.NotZero(t, outcome.Code)
			assert.Contains(t, outcome.Stderr, test.cause)
			assert.True(t, bytes.Equal(spoilt, readFile(t, m.Store)), "the file was changed")

			require.NoError(t, os.WriteFile(m.Store, sound, 0o600))
			for i, c := range clients {
				c.Complete(planID, strconv.Itoa(i+1))
			}
		})
	}
}

func TestStoreThatIsAFolder(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	require.NoError(t, os.Mkdir(m.Store, 0o700))
	c := m.Stdio()
	assert.Contains(t, c.Refused("store_unavailable", "get_plan", args{}), "it is a folder")
	assert.Contains(t, c.Refused("store_unavailable", "create_plan", args{"goal": "Make soup", "steps": "Peel the leeks"}), "it is a folder")
}
