package app

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/testkit/tooltest"
)

func TestMain(m *testing.M) {
	tooltest.ServeIfAsked()
	m.Run()
}

func TestAToolServerDoesNotInheritTheStoresPassword(t *testing.T) {
	t.Setenv("PGPASSWORD", "hunter2")
	t.Setenv("PROJECT_SETTING", "kept")
	settings := config.Settings{Store: "postgres:///plans"}
	settings.MCPConfig = tooltest.NewShop(t).ConfigFile(t)
	tools, err := openTools(t.Context(), settings, "")
	require.NoError(t, err)
	defer tools.Close()

	environment, err := tools.Find("read_env").Call(t.Context(), []byte(`{}`))
	require.NoError(t, err)
	// Not Contains, which would print the whole environment.
	assert.True(t, strings.Contains(environment.Text, "PROJECT_SETTING=kept"))
	assert.False(t, strings.Contains(environment.Text, "hunter2"))
}
