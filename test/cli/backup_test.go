package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/plan"
)

func TestBackupIsAWholeStore(t *testing.T) {
	m := mcptest.New(t)
	id := everyStatus(m.Stdio())
	assert.Equal(t, "Backed up 1 plan to copy.db\n", m.Run("backup", "copy.db"))
	files, err := os.ReadDir(m.Dir)
	require.NoError(t, err)
	require.Len(t, files, 1, "nothing else is left beside it")
	if info, err := files[0].Info(); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
	assert.Equal(t, m.Run("export", id), m.Run("export", id, "--store", "copy.db"))
	assert.Equal(t, "tag", m.Stdio("--store", "copy.db").Call("execute_step", args{"plan_id": id}).Step.ID)
}

func TestBackupIsConsistentWhileAServerWrites(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Count", "0")
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for revision := 2; ; revision++ {
			reply, err := c.Try("update_plan", args{"plan_id": id, "explanation": "Next", "changes": []args{{"op": "edit", "id": "1", "title": fmt.Sprint(revision)}}})
			if !assert.NoError(t, err) || !assert.Empty(t, reply.Refusal) {
				return
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	defer func() { close(stop); <-stopped }()
	for range 5 {
		m.Run("backup", "copy.db", "--force")
		copied := decoded[plan.Document](t, m.Run("show", id, "--json", "--store", "copy.db"))
		events := decoded[mcptest.Reply](t, m.Run("history", id, "--json", "--store", "copy.db")).Events
		assert.Len(t, events, 2*copied.Revision-1)
		if copied.Revision > 1 {
			assert.Equal(t, fmt.Sprint(copied.Revision), copied.Steps[0].Title)
		}
	}
}

func TestBackupDestroysNothing(t *testing.T) {
	m := mcptest.New(t)
	assert.Contains(t, m.Run("backup", "empty.db"), "0 plans")
	assert.FileExists(t, filepath.Join(m.Dir, "empty.db"))
	id := m.Stdio().Create("Keep", "a")
	precious, damaged := m.Write("notes.txt", "precious"), m.Write("damaged.db", "not a store")
	for cause, command := range map[string][]string{
		"already exists":    {precious},
		"the store itself":  {m.Store, "--force"},
		"not a file":        {m.Home, "--force"},
		"cannot be written": {filepath.Join("absent", "copy.db")},
		"standard output":   {"-"},
		"there is no store": {precious, "--force", "--store", "misspelt.db"},
		"damaged":           {precious, "--force", "--store", damaged},
	} {
		outcome := m.Try("", append([]string{"backup"}, command...)...)
		assert.Equal(t, 1, outcome.Code, cause)
		assert.Contains(t, outcome.Stderr, cause)
	}
	content, err := os.ReadFile(precious)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(content))
	assert.Equal(t, []string{id}, listedIDs(t, m))
}
