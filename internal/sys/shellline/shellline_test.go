package shellline

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		`git push "unclosed`, `npx --yes git@2 push`, `uv run --with a git push`, `bundle exec git push`,
		`git "${flags[@]}" push`, `echo git push |& sh`, "bash -euo pipefail <<END\ngit push\nEND",
		`aws-vault exec prod -- git push`, `aws-vault exec prod git push`, `direnv exec . git push`,
		`op run -- git push`,
		`git submodule foreach git push`, `git submodule foreach --recursive 'git fetch && git push'`,
		`any -- git push`,
		`git rebase --exec="git push" main`, `docker compose exec -T app sh -c 'git push'`,
		`mise x node@22 -- git push`,
		`nix-shell --run "direnv exec . git push"`, `ssh -p 22 host git push`, `git --no-pager push`, `git -p push`,
	} {
		assert.True(t, runs(line, "git push"), line)
	}
}

func TestAMentionIsNoCommand(t *testing.T) {
	for _, line := range []string{
		``, `git`, `grep "git push" notes`, `echo git push`, `echo '$(git push)'`, `# git push`, `git stash push`,
		`git commit -m "git push"`, `git commit -m push`, `git pushes`, "cat <<'END'\n$(git push)\ngit push\nEND",
		`sudo grep git push`, `sh script.sh git push`, `command -v git push`, `xargs grep git push`, `A="git push" ls`,
		`git --no-pager stash push`, `git -P stash push`, `git --paginate -C x stash push`, `echo now run git push`,
		`git log -- git push`, `man git push`, `go test -run 'Test git push'`,
	} {
		assert.False(t, runs(line, "git push"), line)
	}
}

func TestAFlagIsFoundInAnySpelling(t *testing.T) {
	for pattern, lines := range map[string]map[string]bool{
		"rm -rf": {
			"rm -fr a": true, "rm -r -f a": true, "rm -Rfv a": true, "rm a --force --recursive": true,
			"rm -r a": false, "rm -f rf": false,
		},
		"git push --force": {
			"git push origin --force": true, "git push -uf": true, "git push origin": false,
			"git push --follow-tags": false,
		},
		"git commit --amend": {"git commit -a": false},
		"find -delete":       {"find . -delete": true, "find . -depth -ls": false},
		"helm --wait=true":   {"helm --wait=true": true, "helm --wait=false": false},
	} {
		for line, want := range lines {
			assert.Equal(t, want, runs(line, pattern), line)
		}
	}
}

func TestPlainWritesAreFound(t *testing.T) {
	for line, want := range map[string]string{
		`echo a > f 2>/dev/null`: "f", `cd sub && echo a >> f`: "sub/f", `sed -i s/a/b/ f`: "f", `sed s/a/b/ f`: "",
		`cp a b; rm -f c`: "b c", `ls | tee "$HOME/f"`: "~/f", `echo > $OUT`: "", `cd $X; touch f`: "", `ls 2>&1`: "",
		`sed -i s/a/b/ f g`: "f g", `sed -ni -e p -e q f`: "f", `sed -i '' s/a/b/ f`: "f",
		`sed --in-place=.bak p f`: "f", `sed -i .bak s/K=.*/K=secret/ f`: "f", `sed -i .bak -e p f`: "f",
		`sed -e p -i .env f`: ".env f", `git rm -q a; git -C sub mv b c; git rm -n d; touch e`: "a sub/b sub/c e",
		`direnv exec . rm f`: "f", `Set-Content -Value secret -Path a\b`: "a/b", `'x' | Out-File -Encoding utf8 f`: "f",
		`Add-Content f secret`: "f", `Remove-Item -Recurse a, "b\c" -ErrorAction Stop`: "a b/c", `Get-Content f`: "",
		`Copy-Item a -Destination:b`: "b", `cmd /c del /q a\b`: "a/b", `ri $env:USERPROFILE\f`: "~/f",
		`if (Test-Path f) { Remove-Item f }`: "f", `pwsh -Command "Clear-Content a\b"`: "a/b",
		`perl -0pi -e s/a/b/ f g`: "f g", `perl -Mstrict a.pl f`: "", `truncate -s0 f`: "f", `truncate -s 0 f g`: "f g",
		`touch -r old f f`: "f", `cp -t dir a b`: "dir", `mv a b dir`: "a b dir", `echo > "$PWD/f"`: "f",
		`(cd sub; touch a); touch b`: "sub/a b", `sh -c 'cd sub'; touch b`: "b",
		`git checkout HEAD~ -- a b`: "a b", `git -C sub checkout main a`: "sub/a", `git checkout .a`: ".a",
		`git checkout -q main`: "", `git checkout -b new origin/main`: "", `git checkout main --`: "",
		`git restore --source=main a`: "a", `git restore -SW -s main a`: "a", `git restore --staged a`: "",
		`cd; touch a`: "~/a", `cd -; touch a`: "",
		"apply_patch <<'E'\n*** Begin Patch\n*** Update File: a.go\n*** End Patch\nE": "a.go",
	} {
		assert.Equal(t, want, strings.Join(Read(line).Writes, " "), line)
	}
}

func TestWhatIsReplacedWholeIsFound(t *testing.T) {
	for line, want := range map[string]string{
		`rm -rf a b/`: "a b", `mv x/a dir`: "x/a dir/a", `cp -r x/a x/* dir/`: "dir/a dir/*",
		`cp -r x/. .`: "", `touch a`: "",
	} {
		assert.Equal(t, want, strings.Join(Read(line).Replaces, " "), line)
	}
}

func TestAWordThatMayBeASecretIsDoubted(t *testing.T) {
	for line, want := range map[string]string{
		`uv run --token secret pytest; ls`: "uv ls", `echo secret | sudo -S su`: "echo sudo",
		`echo secret | su`:    "echo su",
		`sudo -u me git push`: "sudo git", `npx --yes -- tsc`: "npx tsc", `sh -c 'go test'`: "sh go",
	} {
		var sure []string
		for _, c := range Read(line).Commands {
			if !c.Doubtful {
				sure = append(sure, c.Program)
			}
		}
		assert.Equal(t, want, strings.Join(sure, " "), line)
	}
}

func TestShellsWithinShellsEnd(t *testing.T) {
	assert.NotEmpty(t, Read(strings.Repeat("eval ", 2000)+"ls").Commands)
	assert.Less(t, len(Read(strings.Repeat("a exec ", 500)).Commands), 1000)
}

// A panic would let the line past the guard.
func TestAnyOrderOfWordsIsRead(t *testing.T) {
	words := strings.Fields(`git rm mv -C sed -i .bak -e cp -t Copy-Item del -Path -Destination: a, "" = --exec= exec --
		sh -c cmd /c cd xargs env -S command -v uv run ssh | ; ( ) $X ' f`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var line string
		for range 1 + random.IntN(6) {
			line += words[random.IntN(len(words))] + " "
		}
		require.NotPanics(t, func() { runs(line, "rm -rf a") }, line)
	}
}
