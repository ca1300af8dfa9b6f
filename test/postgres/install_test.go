//go:build postgres

package postgres

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/pgtest"
)

func TestAnEntryWithoutThePasswordReachesTheDatabase(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Run("install", "claude-code", "--project", "--hooks", "--store", cluster.Database(t))
	for _, name := range []string{".mcp.json", ".claude/settings.json"} {
		content, err := os.ReadFile(filepath.Join(m.Dir, name))
		require.NoError(t, err)
		assert.NotContains(t, string(content), pgtest.Password)
	}
	assert.Regexp(t, `ok +claude-code .*reads its store\nok +claude-code hooks`, m.Run("doctor", "--project"))
}
