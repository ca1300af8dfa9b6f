package hostrun_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const withDeferred = checklist + "\n## Deferred\n\n- [ ] Bake\n- [skipped] Toast\n"

func TestAPlanFileThatGitIgnoresIsMarkedWhereItIs(t *testing.T) {
	p := newProject(t, nil, files{".gitignore": "tasks.md\n"})
	path := p.Write("tasks.md", withDeferred)
	p.runFile(1, "--call-budget", "1")
	assert.Equal(t, strings.Replace(withDeferred, "[ ]", "[x]", 1), string(must(os.ReadFile(path))))
	p.runFile(0)
	assert.Equal(t, strings.Replace(withDeferred, "[ ]", "[x]", 2), string(must(os.ReadFile(path))))
	assert.Empty(t, p.git("ls-tree", "tea", "tasks.md"))
}

func TestARunLeavesTheMarksOfDeferredTasksAlone(t *testing.T) {
	p := newProject(t, nil, files{"tasks.md": withDeferred})
	p.runFile(0)
	assert.Equal(t, strings.Replace(withDeferred, "[ ]", "[x]", 2), p.git("show", "tea:tasks.md")+"\n")
}
