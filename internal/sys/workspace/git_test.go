package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLayoutsThatGitMakes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	home := scratch(t)
	at := func(path string) string { return filepath.Join(home, path) }
	git := func(dir string, args ...string) {
		settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
		cmd := exec.Command("git", append(settings, args...)...)
		cmd.Dir = folder(t, home, dir)
		cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "git %v: %s", args, output)
	}
	for _, name := range []string{"main", "library"} {
		git(name, "init")
		git(name, "commit", "--allow-empty", "-m", "Start")
	}
	git("main", "worktree", "add", "--detach", at("a topic"))
	git("main", "submodule", "add", at("library"), "lib #1")
	git("main/lib #1", "worktree", "add", "--detach", at("lib-topic"))
	git(".", "clone", "--bare", "main", "bare.git")
	git("bare.git", "worktree", "add", "--detach", at("bare-a"))
	git("bare.git", "worktree", "add", "--detach", at("bare-b"))
	git(".", "clone", "--bare", "main", "hub/.bare")
	write(t, at("hub"), ".git", "gitdir: ./.bare\n")
	git("hub", "worktree", "add", "--detach", "one")
	git(".", "clone", "--separate-git-dir", at("apart.git"), "main", "apart")
	git("apart", "worktree", "add", "--detach", at("apart-topic"))

	for dir, workspace := range map[string]string{
		"main": "main", "a topic": "main",
		"main/lib #1": "main/lib #1", "lib-topic": "main/lib #1",
		"bare-a": "bare.git", "bare-b": "bare.git",
		"hub": "hub", "hub/one": "hub",
		"apart": "apart",
	} {
		assert.Equal(t, Place{at(workspace), at(dir)}, locateFrom(t, at(dir)), dir)
	}
	for _, c := range []struct{ server, report, want string }{
		{"main", "a topic", "a topic"},
		{"a topic", "main/lib #1", "main"},
		{"lib-topic", "main/lib #1", "main/lib #1"},
		{"bare-a", "bare-b", "bare-b"},
		{"hub", "hub/one", "hub/one"},
		{"apart", "apart-topic", "apart-topic"},
	} {
		got, err := locateFrom(t, at(c.server)).Worktree(at(c.report))
		require.NoError(t, err, c)
		assert.Equal(t, at(c.want), got, c)
	}
	for _, c := range []struct{ server, report string }{
		{"main", "lib-topic"}, {"main", "bare-a"}, {"main/lib #1", "main"}, {"bare-a", "bare.git"},
	} {
		_, err := locateFrom(t, at(c.server)).Worktree(at(c.report))
		assert.ErrorContains(t, err, "is not in a worktree", c)
	}
}
