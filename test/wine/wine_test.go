//go:build wine && linux

package wine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

type args = mcptest.Args

// The parts share one prefix, which is slow to make, and go in order.
func TestTheWindowsBuild(t *testing.T) {
	w := newWindows(t)
	store := filepath.Join(w.profile, ".planstep", "plans.db")
	var planID string

	t.Run("a plan with a check", func(t *testing.T) {
		w.Write(filepath.Join(w.profile, "AppData", "Roaming", "planstep", "config.toml"),
			"[checks.brewed]\r\nrun = ['cmd', '/c', 'echo \"a b\" && type \"my tea.txt\"']\r\n")
		client := w.Stdio()
		defer client.Session.Close()
		planID = client.Create("Make tea", args{"title": "Brew the tea", "checks": []string{"brewed"}}, "Pour the tea")
		done := args{"plan_id": planID, "step_id": "1", "status": "completed", "result": "brewed"}
		assert.Contains(t, client.Refused("check_failed", "execute_step", done), "\n\"a b\"")
		w.Write("my tea.txt", "Sencha")
		assert.Contains(t, client.Call("execute_step", done).Text, `"verified":true`)
		client.Complete(planID, "2")
		assert.Equal(t, "completed", client.Call("aggregate", args{"plan_id": planID, "answer": "Served."}).State)
		assert.FileExists(t, store)
	})

	t.Run("install", func(t *testing.T) {
		w.Run("install", "claude-desktop")
		written, err := os.ReadFile(filepath.Join(w.profile, "AppData", "Roaming", "Claude", "claude_desktop_config.json"))
		require.NoError(t, err)
		var file struct {
			MCPServers map[string]struct{ Command string }
		}
		require.NoError(t, json.Unmarshal(written, &file))
		assert.Equal(t, planstep, file.MCPServers["planstep"].Command)
		assert.Regexp(t, `(?m)^ok +claude-desktop`, w.Run("doctor"))
	})

	t.Run("System32 is no workspace", func(t *testing.T) {
		m := *w.Machine
		m.Dir = filepath.Join(w.drive, "windows", "system32")
		client := m.Stdio()
		defer client.Session.Close()
		client.Create("Another chat's work", "Do the thing")
		assert.Empty(t, client.Call("get_plan", args{}).PlanID)
	})

	t.Run("an existing store is found", func(t *testing.T) {
		at := store
		for _, folder := range []string{"planstep", "Packages/Claude_abc/LocalCache/Local/planstep"} {
			to := w.Write(filepath.Join(w.profile, "AppData", "Local", folder, "plans.db"), "")
			assert.Regexp(t, `(?m)^warn +second store`, w.Try("", "doctor").Stdout)
			require.NoError(t, os.Rename(at, to))
			assert.Contains(t, w.Run("show", planID), "Make tea")
			at = to
		}
		assert.NoFileExists(t, store)
	})
}
