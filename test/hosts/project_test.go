//go:build hosts && linux

package hosts_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPluginsServerWorksInCopilotsProject(t *testing.T) {
	s := copilot.seat(t)
	market := filepath.Join(s.home, "market")
	for path, text := range map[string]string{
		".claude-plugin/marketplace.json":   `{"name": "m", "owner": {"name": "m"}, "plugins": [{"name": "p", "source": "./plugin"}]}`,
		"plugin/.claude-plugin/plugin.json": `{"name": "p", "version": "1.0.0"}`,
		"plugin/.mcp.json":                  `{"mcpServers": {"planstep": {"command": "planstep", "args": ["serve"]}}}`,
	} {
		s.write(filepath.Join(market, path), text)
	}
	s.run("copilot", "plugin", "marketplace", "add", market)
	s.run("copilot", "plugin", "install", "p@m")
	planID := s.planWithACheck()
	s.write(filepath.Join(s.project, "tea"), "Sencha")
	s.model.follow(use("get_plan", `{}`), use("create_plan", `{"goal": "Make more", "steps": [
		{"id": "brew", "title": "Brew the tea", "checks": ["brewed"]}]}`), use("execute_step", brewed))
	s.converse("Where were we?")
	replies := s.model.shown().replies
	require.Len(t, replies, 3)
	assert.Contains(t, replies[0], planID)
	assert.Contains(t, replies[0], "Brew the tea", "the plan itself, and no mere list")
	assert.Contains(t, replies[2], `verified\":true`)
}
