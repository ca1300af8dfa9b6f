package gate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/workspace"
)

func TestASuggestedSetupIsUsedOnlyOnceTrusted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	write("package.json", `{"scripts": {"test": "jest"}}`)
	tests, _ := Suggest(dir)
	assert.Empty(t, SuggestSetup(dir, tests))
	write("package-lock.json", "{}")
	write(ProjectFile, SuggestSetup(dir, tests)+tests.Table("unit")+"[checks.any]\nrun = ['sh', '-c', 'true']\n")

	catalog, place := Catalog{TrustDir: t.TempDir()}, workspace.Place{Workspace: dir, Dir: dir}
	assert.Nil(t, catalog.Setup(place))
	project, err := ReadProject(place)
	require.NoError(t, err)
	require.NoError(t, catalog.Trust(project))
	assert.Equal(t, []string{"npm", "ci"}, catalog.Setup(place))
	assert.Equal(t, []string{"npm"}, catalog.Programs(place))
}
