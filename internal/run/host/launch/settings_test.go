package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/host/hostsetup"
)

func TestWithMemberKeepsTheRestInOrder(t *testing.T) {
	for before, want := range map[string]string{
		"":                                  `{"s":{"k":1}}`,
		`{"s": null} // mine`:               `{"s":{"k":1}}`,
		`{"z": 1e400, "s": {"b":0,"a":0,}}`: `{"z":1e400,"s":{"b":0,"a":0,"k":1}}`,
		`{"s": {"k": {"url": "x"}}}`:        `{"s":{"k":1}}`,
	} {
		got, err := withMember([]byte(before), "s", "k", 1)
		require.NoError(t, err, before)
		assert.Equal(t, want, string(got))
	}
	for _, broken := range []string{"{", "[]", `{"s": 1}`} {
		_, err := withMember([]byte(broken), "s", "k", 1)
		assert.Error(t, err, broken)
	}
}

func TestGeminiKeepsItsSignInAndItsOwnSettings(t *testing.T) {
	home := t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", home)
	if err := os.Symlink(home, filepath.Join(t.TempDir(), "link")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	write := func(dir, name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, ".gemini"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".gemini", name), []byte(text), 0o644))
	}
	read := func(dir, name string) string {
		text, err := os.ReadFile(filepath.Join(dir, ".gemini", name))
		require.NoError(t, err)
		return string(text)
	}
	const own = "\uFEFF{\r\n// mine\r\n\"theme\": \"dark\"}"
	write(home, "settings.json", own)
	write(home, "account", "signed in")
	start := Start{Scratch: t.TempDir(), Server: hostsetup.Entry{Command: "p", Args: []string{"a"}}}
	l := &command{Cmd: &exec.Cmd{Dir: t.TempDir()}, start: start}
	require.NoError(t, prepareGemini(l))
	assert.JSONEq(t, `{"theme": "dark", "mcpServers": {"planstep": {"command": "p", "args": ["a"], "trust": true}}}`,
		read(start.Scratch, "settings.json"))
	assert.Equal(t, "signed in", read(start.Scratch, "account"))
	assert.Equal(t, own, read(home, "settings.json"))
	assert.Contains(t, l.Args, "--policy="+filepath.Join(home, ".gemini", "policies"), "ours would replace them")

	write(l.Dir, "settings.json", `{"mcpServers": {"planstep": {"command": "other"}}}`)
	assert.ErrorContains(t, prepareGemini(l), "would replace the run's own")
}
