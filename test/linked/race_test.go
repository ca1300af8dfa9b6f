package linked

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// jobs is a file of tasks that wait for nothing, with the ids T0, T1 and so on.
func jobs(count int) string {
	var content strings.Builder
	content.WriteString("# Many\n\n")
	for i := range count {
		fmt.Fprintf(&content, "- [ ] T%d [P] Job %d\n", i, i)
	}
	return content.String()
}

func TestAnEditorThatRacesTheMarksLosesNoSave(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses a save while any program has the file open")
	}
	for name, save := range map[string]func(path string, content []byte) error{
		"in place": func(path string, content []byte) error { return os.WriteFile(path, content, 0o644) },
		"by rename": func(path string, content []byte) error {
			return errors.Join(os.WriteFile(path+"~", content, 0o644), os.Rename(path+"~", path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			const count = 24
			r := newRepo(t, jobs(count))
			id, agent := r.sync().PlanID, r.Stdio()
			var over atomic.Bool
			go func() {
				defer over.Store(true)
				for i := range count {
					reply, err := agent.Try("execute_step", args{
						"plan_id": id, "step_id": fmt.Sprint("T", i), "status": "completed", "result": "Done.",
						"take_next": false,
					})
					assert.NoError(t, err)
					assert.Empty(t, reply.Refusal)
				}
			}()
			unmarked := func(content string) string { return strings.ReplaceAll(content, "[x]", "[ ]") }
			saved := r.text()
			for n := 0; !over.Load(); n++ {
				loaded := r.text()
				require.Equal(t, unmarked(saved), unmarked(loaded))
				// The comment moves every box.
				_, tasks, _ := strings.Cut(loaded, "# Many")
				saved = fmt.Sprintf("<!-- %s -->\n# Many%s", strings.Repeat("=", n%17), tasks)
				require.NoError(t, save(filepath.Join(r.Dir, file), []byte(saved)))
				time.Sleep(time.Duration(n%30) * time.Millisecond) // some pauses are long enough for a mark
			}
			r.sync()
			assert.Equal(t, unmarked(saved), unmarked(r.text()))
			assert.Contains(t, r.text(), "[x]")
			assert.Equal(t, " M PLAN.md\n", r.git("status", "--porcelain", "--ignored"))
		})
	}
}
