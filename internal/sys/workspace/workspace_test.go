package workspace

import (
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scratch returns an empty folder that is also the home folder.
func scratch(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	return dir
}

func folder(t testing.TB, parts ...string) string {
	path := filepath.Join(parts...)
	require.NoError(t, os.MkdirAll(path, 0o755))
	return path
}

func write(t testing.TB, dir, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(folder(t, dir), name), []byte(text), 0o644))
}

func link(t *testing.T, target, path string) string {
	if err := os.Symlink(target, path); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	return path
}

// repository and worktree lay out what git would, so that most tests need no git.
func repository(t testing.TB, parts ...string) string {
	root := filepath.Join(parts...)
	write(t, filepath.Join(root, ".git"), "HEAD", "ref: refs/heads/main\n")
	return root
}

func worktree(t testing.TB, main string, parts ...string) string {
	root := filepath.Join(parts...)
	gitDir := filepath.Join(main, ".git", "worktrees", filepath.Base(root))
	write(t, gitDir, "HEAD", "ref: refs/heads/topic\n")
	write(t, gitDir, "commondir", "../..\n")
	write(t, gitDir, "gitdir", filepath.Join(root, ".git")+"\n")
	write(t, root, ".git", "gitdir: "+gitDir+"\n")
	return root
}

func locateFrom(t *testing.T, dir string) Place {
	t.Chdir(dir)
	place, err := Locate("")
	require.NoError(t, err)
	return place
}

func TestLocateFromTheWorkingFolder(t *testing.T) {
	home := scratch(t)
	main := repository(t, home, "main")
	topic := worktree(t, main, home, "topic")
	inner := repository(t, main, "inner")
	plain := folder(t, home, "plain")
	relative := worktree(t, main, home, "relative")
	write(t, relative, ".git", "gitdir: ../main/.git/worktrees/relative\r\n")
	write(t, filepath.Join(main, ".git/worktrees/relative"), "gitdir", "../../../../relative/.git\n")
	copied := filepath.Join(home, "copied")
	require.NoError(t, os.CopyFS(copied, os.DirFS(topic)))

	for name, c := range map[string]struct {
		from string
		want Place
	}{
		"a plain folder":        {plain, Place{plain, plain}},
		"a repository":          {main, Place{main, main}},
		"deep in a repository":  {folder(t, main, "a", "b"), Place{main, main}},
		"in the git folder":     {filepath.Join(main, ".git"), Place{main, main}},
		"beside an empty .git":  {filepath.Dir(folder(t, main, "c", ".git")), Place{main, main}},
		"deep in a worktree":    {folder(t, topic, "a"), Place{main, topic}},
		"relative git links":    {relative, Place{main, relative}},
		"a copy of a worktree":  {copied, Place{copied, copied}},
		"a nested repository":   {inner, Place{inner, inner}},
		"the home folder":       {home, Place{}},
		"the file system's top": {filepath.VolumeName(home) + string(filepath.Separator), Place{}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, locateFrom(t, c.from)) })
	}
	t.Run("through a link", func(t *testing.T) {
		assert.Equal(t, Place{main, topic}, locateFrom(t, link(t, topic, filepath.Join(home, "alias"))))
	})
}

func TestAHomeFolderInGitJoinsNoProjects(t *testing.T) {
	home := repository(t, scratch(t))
	notes := folder(t, home, "notes")
	dotfiles := worktree(t, home, home, "dotfiles")

	assert.Equal(t, Place{}, locateFrom(t, home))
	assert.Equal(t, Place{dotfiles, dotfiles}, locateFrom(t, dotfiles))
	place := locateFrom(t, notes)
	assert.Equal(t, Place{notes, notes}, place)
	_, err := place.Worktree(home)
	assert.ErrorContains(t, err, "outside the plan's folder")
}

func TestTheHomeFolderIsKnownWithoutVariables(t *testing.T) {
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	account, err := user.Current()
	if err != nil || !sameFolder(account.HomeDir, account.HomeDir) {
		t.Skip("this account has no home folder")
	}
	assert.True(t, tooWide(account.HomeDir))
}

func TestLocateAnExplicitFolder(t *testing.T) {
	home := scratch(t)
	main := repository(t, home, "main")
	topic := worktree(t, main, home, "topic")
	service := folder(t, main, "service")
	write(t, home, "file", "text")
	t.Chdir(main)

	for explicit, want := range map[string]Place{
		main: {main, main}, topic: {main, topic}, service: {service, service}, "service": {service, service}, home: {},
	} {
		got, err := Locate(explicit)
		require.NoError(t, err)
		assert.Equal(t, want, got, explicit)
	}
	_, err := Locate("absent")
	assert.EqualError(t, err, "the workspace absent does not exist")
	_, err = Locate(filepath.Join(home, "file"))
	assert.ErrorContains(t, err, "is not a folder")
}

func TestWorktreeGivesTheRootWhateverFolderIsNamed(t *testing.T) {
	home := scratch(t)
	main := repository(t, home, "main")
	topic := worktree(t, main, home, "topic")
	nested := worktree(t, main, main, ".worktrees", "nested")

	for _, place := range []Place{{main, main}, {main, topic}} {
		for dir, want := range map[string]string{
			"":                           place.Dir,
			"../topic":                   topic,
			main:                         main,
			folder(t, main, "easy"):      main,
			folder(t, topic, "easy"):     topic,
			folder(t, nested, "easy"):    nested,
			repository(t, topic, "deps"): topic,
		} {
			got, err := place.Worktree(dir)
			require.NoError(t, err, dir)
			assert.Equal(t, want, got, dir)
		}
	}
}

func TestWorktreeRefusesWhatTheRepositoryDoesNotList(t *testing.T) {
	home := scratch(t)
	main := repository(t, home, "main")
	topic := worktree(t, main, home, "topic")
	other := repository(t, home, "other")
	place := Place{main, main}

	copied := filepath.Join(main, "copied")
	require.NoError(t, os.CopyFS(copied, os.DirFS(topic)))
	pruned := worktree(t, main, main, "pruned")
	require.NoError(t, os.RemoveAll(filepath.Join(main, ".git/worktrees/pruned")))
	pointer := filepath.Join(home, "pointer")
	write(t, pointer, ".git", "gitdir: "+filepath.Join(main, ".git"))
	selfMade := repository(t, home, "self-made")
	write(t, filepath.Join(selfMade, ".git"), "commondir", filepath.Join(main, ".git"))
	write(t, filepath.Join(selfMade, ".git"), "gitdir", filepath.Join(selfMade, ".git"))

	for _, dir := range []string{
		home, folder(t, home, "main-2"), other, worktree(t, other, home, "theirs"), copied, pruned, pointer, selfMade,
	} {
		_, err := place.Worktree(dir)
		assert.ErrorContains(t, err, "is not in a worktree of the repository at "+main, dir)
	}
	_, err := place.Worktree("absent")
	assert.ErrorContains(t, err, "does not exist")
	_, err = Place{}.Worktree(main)
	assert.ErrorContains(t, err, "no workspace")
	_, err = place.Worktree(link(t, other, filepath.Join(main, "way-out")))
	assert.ErrorContains(t, err, "is not in a worktree")
}

func TestWorktreeOfAWorkspaceBelowTheRoot(t *testing.T) {
	home := scratch(t)
	main := repository(t, home, "main")
	topic := worktree(t, main, home, "topic")
	sparse := worktree(t, main, home, "sparse")
	place, err := Locate(folder(t, main, "service"))
	require.NoError(t, err)
	want := folder(t, topic, "service")

	got, err := place.Worktree(folder(t, topic, "elsewhere"))
	require.NoError(t, err)
	assert.Equal(t, want, got)

	_, err = place.Worktree(sparse)
	assert.ErrorContains(t, err, "checks run in the folder service")
	link(t, folder(t, sparse, "easy"), filepath.Join(sparse, "service"))
	_, err = place.Worktree(sparse)
	assert.ErrorContains(t, err, "checks run in the folder service")
}

func TestWorktreeOutsideGit(t *testing.T) {
	home := scratch(t)
	dir := folder(t, home, "plain")
	place := Place{dir, dir}

	got, err := place.Worktree(folder(t, dir, "below"))
	require.NoError(t, err)
	assert.Equal(t, dir, got)
	_, err = place.Worktree(folder(t, home, "plain-2"))
	assert.ErrorContains(t, err, "outside the plan's folder")
}

func BenchmarkLocate(b *testing.B) {
	home := scratch(b)
	b.Chdir(folder(b, worktree(b, repository(b, home, "main"), home, "topic"), "a", "b"))
	for b.Loop() {
		_, err := Locate("")
		require.NoError(b, err)
	}
}
