package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAMisspeltStoreIsNamed(t *testing.T) {
	m := mcptest.New(t)
	id := m.Stdio().Create("Keep", "a")
	for _, path := range []string{filepath.Join(m.Dir, "typo.db"), m.Write("emptied.db", "")} {
		for code, commands := range [][][]string{
			0: {{"list"}, {"list", "--json"}},
			1: {{"backup", "copy.db"}, {"prune", "--older-than", "1d"}, {"show", id}, {"export", id}, {"inspect", id}},
		} {
			for _, command := range commands {
				outcome := m.Try("", append(command, "--store", path)...)
				assert.Equal(t, code, outcome.Code, command)
				assert.Contains(t, outcome.Stderr, "there is no store at "+path, command)
			}
		}
	}
	assert.NoFileExists(t, filepath.Join(m.Dir, "copy.db"))
	assert.NoFileExists(t, filepath.Join(m.Dir, "typo.db"))
}

func TestABackupBeforeTheFirstPlanWarns(t *testing.T) {
	m := mcptest.New(t)
	outcome := m.Try("", "backup", "copy.db")
	assert.Zero(t, outcome.Code)
	assert.Contains(t, outcome.Stderr, "there is no store at "+m.Store)
}
