package formats

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const private = "the code of the safe"

// writePrivate puts a text in every kind of record, of which the store has then held several versions.
func writePrivate(c *mcptest.Client, goal string, bulk int) (planID string) {
	id := c.Create(goal+private, args{"title": private, "details": strings.Repeat(private, bulk)})
	c.Call("execute_step", in(id, merge(report("1", "failed"), args{"result": private})))
	c.Call("execute_step", in(id, merge(report("1", "completed"), args{"result": strings.Repeat(private, bulk)})))
	c.Call("aggregate", args{"plan_id": id, "answer": private})
	return id
}

func hasPrivate(t *testing.T, path string) bool {
	return bytes.Contains(readFile(t, path), []byte(private))
}

func TestDeletingRemovesTheTextAndInTimeShrinksTheFile(t *testing.T) {
	t.Parallel()
	m := outsideAnyWorkspace(t)
	c := m.Stdio()
	kept := c.Create("Keep me", args{"title": "Fill the file", "details": strings.Repeat("Plain. ", 30_000)})
	for i := range 3 {
		c.Create(fmt.Sprint("Keep ", i), args{"title": "Fill it more", "details": strings.Repeat("Plain. ", 30_000)})
	}
	id := writePrivate(c, "Small: ", 1)
	require.True(t, hasPrivate(t, m.Store))
	require.NoError(t, os.Chmod(m.Store, 0o660))
	before, err := os.Stat(m.Store)
	require.NoError(t, err)
	assert.Empty(t, m.Try("", "delete", id, "--yes").Stderr)
	assert.False(t, hasPrivate(t, m.Store))
	if after, err := os.Stat(m.Store); assert.NoError(t, err) {
		assert.True(t, os.SameFile(before, after), "so little is not worth a rewrite")
	}

	for i := range 8 {
		writePrivate(c, fmt.Sprint("Large ", i), 10_000)
	}
	full := len(readFile(t, m.Store))
	assert.Contains(t, m.Run("prune", "--older-than", "0s", "--yes"), "Deleted 8 plans")
	assert.False(t, hasPrivate(t, m.Store))
	assert.Less(t, len(readFile(t, m.Store)), full/3)
	if after, err := os.Stat(m.Store); assert.NoError(t, err) {
		assert.Equal(t, before.Mode(), after.Mode())
	}
	c.Complete(kept, "1")
}

func TestDeletingNamesTheOlderCopiesThatHaveThePlan(t *testing.T) {
	t.Parallel()
	m, plans := fixture{2, "", file}.unpack(t)
	assert.Contains(t, m.Try("", "delete", plans.id(t, partial), "--yes").Stderr, m.Store+".v2")
	assert.NotContains(t, string(readFile(t, m.Store)), "Sales rose")
	assert.Empty(t, m.Try("", "delete", m.Stdio().Create("Come later", "Go"), "--yes").Stderr)
	assert.Equal(t, 1, strings.Count(m.Try("", "prune", "--older-than", "0s", "--yes").Stderr, m.Store+".v2"))
}

func TestNoWriteIsLostWhileTheFileIsReplaced(t *testing.T) {
	t.Parallel()
	m := outsideAnyWorkspace(t)
	c, link := m.Stdio(), m.Store
	c.Create("Make the file", "Go")
	if runtime.GOOS != "windows" {
		link += ".link"
		require.NoError(t, os.Symlink(m.Store, link))
	}
	stop := make(chan struct{})
	var writers sync.WaitGroup
	for i, path := range []string{m.Store, link} {
		writer := m.Stdio("--store", path)
		id := writer.Create(fmt.Sprint("Count ", i), "Go on")
		writers.Go(func() {
			for sent := 1; ; sent++ {
				writer.Call("execute_step", in(id, merge(report("1", "in_progress"), args{"result": fmt.Sprint("Note ", sent)})))
				select {
				case <-stop:
					assert.Equal(t, sent, strings.Count(m.Run("history", id), "Note "))
					return
				default:
				}
			}
		})
	}
	replaced := 0
	for i := range 6 {
		id := writePrivate(c, fmt.Sprint(i), 10_000)
		before, _ := os.Stat(m.Store)
		m.Run("delete", id, "--yes")
		if after, _ := os.Stat(m.Store); after.Size() < before.Size() {
			replaced++
		}
	}
	close(stop)
	writers.Wait()
	assert.NotZero(t, replaced)
}
