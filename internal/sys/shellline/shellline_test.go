package shellline

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func runs(line, pattern string) bool {
	return slices.ContainsFunc(Read(line).Commands, func(c Command) bool { return c.Is(pattern) })
}

func TestACommandIsFoundWhereverAShellWouldRunIt(t *testing.T) {
	for _, line := range []string{
		`git push`, `cd x && git push origin`, `true || git push`, `yes | git push`, `(git push)`, `{ git push; }`,
		`echo $(git push)`, "echo `git push`", `echo "$(git push)"`, `cat <(git push)`, "ls\ngit push &",
		`if true; then git push; fi`, `for r in a b; do git push $r; done`, `time git push`, `! git push`,
		`sh -c 'git push'`, `bash -lc "cd x; git push"`, `bash -o pipefail -c 'sh -c "git push"'`, `eval git push`,
		`echo 'git push' | sh`, "bash <<END\ngit push\nEND", `bash <<< 'git push'`, "cat <<'E' | sh\ngit push\nE",
		`A=1 git push`, `env -u B A=1 git push`, `env -S 'git push'`, `sudo -u me -E git push`, `nohup nice -n 5 git push`,
		`timeout -s KILL 5 git push`, `command git push`, `exec git push`, `ls | xargs -n 1 -I {} git push {}`,
		`echo push | xargs git`, `find . -exec git push {} \;`, `/usr/bin/git push`, `"$HOME/my bin/git" push`,
		`$(which git) push`, `"git" 'push'`, `\git pu\sh`, `git -C x push`, `git --git-dir=x -c a=b push`, "git \\\n push",
		`& "C:\Program Files\Git\git.exe" push`, `C:\bin\git.exe push`, `cmd /c git push`, `pwsh -Command "git push"`,
		`git push "unclosed`,
	} {
		assert.True(t, runs(line, "git push"), line)
	}
}

func TestAMentionIsNoCommand(t *testing.T) {
	for _, line := range []string{
		``, `git`, `grep "git push" notes`, `echo git push`, `echo '$(git push)'`, `# git push`, `git stash push`,
		`git commit -m "git push"`, `git commit -m push`, `git pushes`, "cat <<'END'\n$(git push)\ngit push\nEND",
		`sudo grep git push`, `sh script.sh git push`, `command -v git push`, `xargs grep git push`, `A="git push" ls`,
	} {
		assert.False(t, runs(line, "git push"), line)
	}
	assert.True(t, runs(`git push origin --force`, "git push --force"))
	assert.False(t, runs(`git push origin`, "git push --force"))
}

func TestPlainWritesAreFound(t *testing.T) {
	for line, want := range map[string]string{
		`echo a > f 2>/dev/null`: "f", `cd sub && echo a >> f`: "sub/f", `sed -i s/a/b/ f`: "f", `sed s/a/b/ f`: "",
		`cp a b; rm -f c`: "b c", `ls | tee "$HOME/f"`: "~/f", `echo > $OUT`: "", `cd $X; touch f`: "", `ls 2>&1`: "",
		"apply_patch <<'E'\n*** Begin Patch\n*** Update File: a.go\n*** End Patch\nE": "a.go",
	} {
		assert.Equal(t, want, strings.Join(Read(line).Writes, " "), line)
	}
}

func TestShellsWithinShellsEnd(t *testing.T) {
	assert.NotEmpty(t, Read(strings.Repeat("eval ", 2000)+"ls").Commands)
}
