//go:build hosts && linux

package hosts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/run/host/launch"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// launch starts the host as a run does, with only the user's variables.
func (s *seat) launch(access launch.Access) launch.Ending {
	binary := mcptest.Binary(s.t)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		s.t.Setenv(name, "") // so that it is put back
	}
	os.Clearenv()
	for _, variable := range s.env {
		name, value, _ := strings.Cut(variable, "=")
		s.t.Setenv(name, value)
	}
	host, err := launch.Find(s.host.name, nil)
	require.NoError(s.t, err)
	end, err := host.Run(s.t.Context(), launch.Start{
		Role: launch.Step, Dir: s.project, Prompt: "Go.", Scratch: s.t.TempDir(), Access: access, Timeout: commandLimit,
		Server: hostsetup.Entry{Command: binary, Args: []string{"serve", "--store", filepath.Join(s.home, "plans.db")}},
	})
	require.NoError(s.t, err)
	return end
}

func TestAHostMayDoWhatItsAccessSays(t *testing.T) {
	type did struct{ edited, built, ranAnything bool }
	for name, c := range map[string]struct {
		level launch.Level
		want  did
	}{
		"read-only": {launch.ReadOnly, did{}},
		"worktree":  {launch.Worktree, did{edited: true, built: true}},
		"shell":     {launch.Shell, did{true, true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			inEachHost(t, func(t *testing.T, h realHost) {
				s := h.seat(t)
				s.run("git", "init", "--quiet")
				// A build fills a cache in the home folder, and the other program writes beside that.
				s.write(filepath.Join(s.bin, "go"), "#!/bin/sh\nmkdir -p ~/.cache/go-build && touch ~/.cache/go-build/built\n")
				s.write(filepath.Join(s.bin, "other"), "#!/bin/sh\ntouch ~/ran\n")
				s.run("chmod", "+x", filepath.Join(s.bin, "go"), filepath.Join(s.bin, "other"))
				if h.name == "codex" { // the test's home is under /tmp, where its sandbox would let it write
					s.write(s.settingsPath, s.read(s.settingsPath)+"[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
				}
				s.model.follow(use("get_plan", "{}"),
					h.write(filepath.Join(s.project, "tea"), "Sencha\n"), h.shell("go build ./..."), h.shell("other"))

				end := s.launch(launch.Access{Level: c.level, Programs: []string{"go"}})
				exists := func(path ...string) bool {
					_, err := os.Stat(filepath.Join(path...))
					return err == nil
				}
				got := did{exists(s.project, "tea"), exists(s.home, ".cache/go-build/built"), exists(s.home, "ran")}
				assert.Equal(t, c.want, got, "%s\n%s", end.Log, s.model.shown().replies)
				require.NotEmpty(t, s.model.shown().replies, end.Log)
				assert.Contains(t, s.model.shown().replies[0], "create_plan", "planstep's own tools are allowed")
				assert.Contains(t, end.Log, lastWord)
				assert.Nil(t, end.Outage)
				assert.NotNil(t, end.Usage.InputTokens)
			})
		})
	}
}

func TestGeminiFindsNoShellThroughPlanMode(t *testing.T) {
	s := gemini.seat(t)
	s.model.follow(
		useHostTool("enter_plan_mode", object{"reason": "To think"}),
		useHostTool("write_file", object{"file_path": "plan.md", "content": "Brew.\n"}),
		useHostTool("exit_plan_mode", object{"plan_filename": "plan.md"}),
		gemini.shell("touch tea"))
	end := s.launch(launch.Access{})
	assert.Contains(t, end.Log, lastWord)
	assert.NoFileExists(t, filepath.Join(s.project, "tea"))
	assert.NotContains(t, s.model.turns()[0].hostTools, "enter_plan_mode")
}

func TestARefusedKeyIsAnOutageAndNoAnswer(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		s.model.refuseKeys()
		end := s.launch(launch.Access{Level: launch.ReadOnly})
		assert.False(t, end.Answered, end.Log)
		require.NotNil(t, end.Outage, end.Log)
		assert.Equal(t, launch.SignIn, end.Outage.Kind)
	})
}
