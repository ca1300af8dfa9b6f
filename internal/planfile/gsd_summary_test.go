package planfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	gsdTasks = "<task><name>Weigh</name></task>\n<task type=\"checkpoint:human-verify\"><name>Taste</name></task>\n"
	summary  = "02-01-SUMMARY.md"
)

func TestGSDProgress(t *testing.T) {
	t.Parallel()
	const done, open = "1✓ 2✓<1", "1 2<1"
	for name, c := range map[string]struct{ more, beside, text, graph, doubt string }{
		"not begun":              {beside: "02-02-SUMMARY.md", text: "Done.", graph: open},
		"summed up":              {beside: summary, text: "# Summary\n\nIt weighs.\n", graph: done},
		"counted":                {beside: summary, text: "- **Tasks:** 2 (1 auto + 1 checkpoint)\n## Self-Check: PASSED\n", graph: done},
		"complete":               {beside: summary, text: "---\r\nchecks:\r\n  status: unknown\r\nstatus: complete\r\n---\r\n", graph: done},
		"a part":                 {beside: summary, text: "- **Tasks:** 1 of 2\n", graph: open, doubt: "Tasks: 1 of 2"},
		"a part, by its metrics": {beside: summary, text: "metrics:\n  tasks_completed: 1\n", graph: open, doubt: "tasks_completed: 1"},
		"at a checkpoint":        {beside: summary, text: "- **Tasks:** 2 (1 awaiting the user)\n", graph: open, doubt: "awaiting"},
		"halted":                 {beside: summary, text: "---\nstatus: halted\n---\n", graph: open, doubt: "status: halted"},
		"failed":                 {beside: summary, text: "## Self-Check: FAILED\n", graph: open, doubt: "FAILED"},
		"empty":                  {beside: summary, text: "\n", graph: open, doubt: "is empty"},
		"not text":               {beside: summary, text: "\x00", graph: open, doubt: "cannot be read"},
		"paused":                 {beside: ".continue-here.md", text: "task: 2\n", graph: open, doubt: "paused"},
		"with an open task": {
			more: `<task status="todo"><name>Pour</name></task>`, beside: summary, text: "Done.",
			graph: done + " 3<2", doubt: "not all its tasks",
		},
		"with work set aside": {
			more:   "<task><name>Pour (deferred)</name></task>\n<task><name>Dry (cancelled)</name></task>",
			beside: summary, text: "**Tasks:** 2", graph: done + " 3!<2 4~<2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, c.beside), []byte(c.text), 0o600))
			file, err := Read(strings.NewReader(gsdTasks+c.more), Options{Path: filepath.Join(dir, "02-01-PLAN.md")})
			require.NoError(t, err)
			assert.Equal(t, c.graph, graph(file.Plans[0]))
			if c.doubt == "" {
				assert.Empty(t, file.Doubts)
			} else if assert.Len(t, file.Doubts, 1) {
				assert.Contains(t, file.Doubts[0], c.doubt)
			}
		})
	}
	assert.Contains(t, strings.Join(read(t, gsdTasks).Notes, "\n"), "SUMMARY.md", "a stream has nothing beside it")
}
