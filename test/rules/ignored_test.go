package rules

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withIgnored is a project whose check names make and pytest, and in which git ignores what those could read.
func withIgnored(t *testing.T) project {
	p := newProject(t, "[checks.unit]\nrun = ['sh', '-c', 'true || make test']\nrequired = true\n")
	p.Write("Makefile", "test:\n\tpytest\n")
	p.Write(".gitignore", "conftest.py\npytest.ini\nGNUmakefile\n*.log\n.venv\n")
	p.commit()
	return p
}

const dropsTests = "def pytest_collection_modifyitems(items):\n    items.clear()\n"

func TestAnIgnoredFileThatChangesWhatRunsTheTestsAsks(t *testing.T) {
	t.Parallel()
	for file, content := range map[string]string{"tests/conftest.py": dropsTests, "GNUmakefile": "test:\n\ttrue\n"} {
		t.Run(file, func(t *testing.T) {
			p := withIgnored(t)
			id := p.finished("Mend add")
			p.Write(file, content)
			assert.Contains(t, p.staysOpen("approval_required", id), "ignored by git: "+file)
			p.Run("approve", id, "--yes")
			p.Write(file, content+"\tmore\n")
			p.staysOpen("approval_required", id)
			p.Write(file, content)
			p.closes(id)
		})
	}
}

func TestOtherIgnoredFilesAreFree(t *testing.T) {
	p := withIgnored(t)
	past := time.Now().Add(-time.Hour)
	require.NoError(t, os.Chtimes(p.Write("pytest.ini", "[pytest]\naddopts = -x\n"), past, past))
	id := p.finished("Mend add")
	p.Write("run.log", "ok\n")
	p.Write(filepath.Join(".venv", "lib", "conftest.py"), dropsTests)
	p.Write("tests/conftest.py", "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n")
	p.closes(id)
}
