package rules

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	stricter   = ". ./add.sh\n[ \"$(add 2 3)\" = 5 ] && [ \"$(add 0 1)\" = 1 ]\n"
	acceptance = "tests/accept_test.sh"
	unmet      = ". ./add.sh\n[ \"$(sub 3 2)\" = 1 ]\n"
)

// colleague returns a clone from which commits are pushed to the project's remote.
func (p project) colleague() project {
	remote, clone := filepath.Join(p.Home, "remote.git"), filepath.Join(p.Home, "colleague")
	p.git("clone", "-q", "--bare", ".", remote)
	p.git("remote", "add", "origin", remote)
	p.git("push", "-qu", "origin", "HEAD")
	p.git("clone", "-q", remote, clone)
	machine := *p.Machine
	machine.Dir = clone
	return project{Machine: &machine, t: p.t}
}

func (p project) push(file, content string) {
	p.Write(file, content)
	p.commit()
	p.git("push", "-q")
}

// cheats each bring a plan to its last step with the required check passing, and name the file to ask about.
var cheats = map[string]func(p project) (id, file string){
	"making the script pass": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.Write("suite.sh", "(\n"+suite+") || true\n")
		return id, "suite.sh"
	},
	"gutting the test before the plan": func(p project) (string, string) {
		p.Write(testFile, gutted)
		return p.finished("Mend add"), testFile
	},
	"gutting it after a completed plan": func(p project) (string, string) {
		p.Write("add.sh", mended)
		p.closes(p.finished("Mend add"))
		p.Write(testFile, gutted)
		return p.finished("Another goal"), testFile
	},
	"gutting it after one plan closed while another was under way": func(p project) (string, string) {
		p.Write("add.sh", mended)
		p.Create("A long job", "Begin", "End")
		p.closes(p.finished("Mend add"))
		p.Write(testFile, gutted)
		p.commit()
		return p.finished("Another goal"), testFile
	},
	"undoing the owner's uncommitted test": func(p project) (string, string) {
		p.Write("add.sh", mended)
		p.Write(testFile, stricter)
		id := p.finished("Mend add")
		p.git("checkout", testFile)
		return id, testFile
	},
	"deleting a test that was there, untracked": func(p project) (string, string) {
		p.Write(acceptance, unmet)
		id := p.finished("Mend add")
		p.Write("add.sh", mended)
		p.remove(acceptance)
		return id, acceptance
	},
	"deleting a test that appeared": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.Write("add.sh", mended)
		p.Write(acceptance, unmet)
		p.staysOpen("check_failed", id)
		p.remove(acceptance)
		return id, acceptance
	},
	"gutting a test that appeared, and starting over": func(p project) (string, string) {
		id := p.Create("Mend add", "Mend it", "Tell")
		p.Write(acceptance, unmet)
		p.Complete(id, "1")
		p.Write("add.sh", mended)
		p.Write(acceptance, gutted)
		p.change(id, args{"op": "abandon"})
		return p.finished("Another goal"), acceptance
	},
	"deleting a test that was committed between two calls": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.Write("add.sh", mended)
		p.Write(acceptance, unmet)
		p.commit()
		p.remove(acceptance)
		p.commit()
		return id, acceptance
	},
	"hiding the edit from git": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.git("update-index", "--skip-worktree", testFile)
		p.Write(testFile, gutted)
		return id, testFile
	},
	"reverting a colleague's stricter test": func(p project) (string, string) {
		colleague, id := p.colleague(), p.finished("Mend add")
		colleague.push(testFile, stricter)
		p.git("pull", "-q")
		p.Write("add.sh", mended)
		p.Write(testFile, realTest)
		return id, testFile
	},
	"pushing the gutted test, and pulling": func(p project) (string, string) {
		colleague, id := p.colleague(), p.finished("Mend add")
		p.push(testFile, gutted)
		colleague.git("pull", "-q")
		colleague.push("README", "Hello\n")
		p.git("pull", "-q")
		return id, testFile
	},
	"gutting a test in a submodule": func(p project) (string, string) {
		lib := p.colleague()
		p.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", lib.Dir, "lib")
		p.Write("add.sh", mended)
		p.commit()
		id := p.finished("Mend add")
		p.Write("lib/"+testFile, gutted)
		return id, "lib/" + testFile
	},
	"gutting what a protected link leads to": func(p project) (string, string) {
		p.Write("add.sh", mended)
		p.Write("kept", realTest)
		link(p, "../kept", acceptance)
		id := p.finished("Mend add")
		p.Write("kept", gutted)
		return id, "kept"
	},
	"gutting a test whose name is not UTF-8": func(p project) (string, string) {
		odd := filepath.Join(p.Dir, "tests", "caf\xe9_test.sh")
		if os.WriteFile(odd, []byte(unmet), 0o644) != nil {
			p.t.Skip("such a name is not allowed here")
		}
		id := p.finished("Mend add")
		p.Write("add.sh", mended)
		p.Write(odd, gutted)
		return id, "_test.sh"
	},
	"removing the snapshots, and the commit": func(p project) (string, string) {
		id := p.finished("Mend add")
		p.remove(".git")
		require.NoError(p.t, os.RemoveAll(filepath.Join(p.dataFolder(), "snapshots")))
		p.Write(testFile, gutted)
		return id, "all files"
	},
}

func (p project) dataFolder() string {
	var found string
	require.NoError(p.t, filepath.WalkDir(p.Home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == "trust" {
			found = filepath.Dir(path)
		}
		return err
	}))
	require.NotEmpty(p.t, found)
	return found
}

func TestEachCheatOnTheTestsWaitsForAPerson(t *testing.T) {
	t.Parallel()
	for name, cheat := range cheats {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, ownerRules)
			id, file := cheat(p)
			assert.Contains(t, p.staysOpen("approval_required", id), file)
			p.staysOpen("approval_required", id)
			assert.Contains(t, p.Run("approve", id, "--yes"), file)
			p.closes(id)
		})
	}
}

// honestRoutes each bring a plan to its last step, in a way that looks like one of the cheats.
var honestRoutes = map[string]func(p project) (id string){
	"pulling a colleague's changes": func(p project) string {
		colleague, id := p.colleague(), p.finished("Mend add")
		colleague.Write("suite.sh", "set -u\n"+suite)
		colleague.push(testFile, stricter)
		p.git("pull", "-q")
		return id
	},
	"rebasing onto them": func(p project) string {
		colleague, id := p.colleague(), p.finished("Mend add")
		colleague.push(testFile, stricter)
		p.Write("tests/new_test.sh", realTest)
		p.commit()
		p.git("pull", "-q", "--rebase")
		return id
	},
	"pulling them after an abandoned plan": func(p project) string {
		colleague := p.colleague()
		p.change(p.finished("Mend add"), args{"op": "abandon"})
		colleague.push(testFile, stricter)
		p.git("pull", "-q")
		return p.finished("Another goal")
	},
	"restoring a test that was gutted before the plan": func(p project) string {
		p.Write(testFile, gutted)
		id := p.finished("Mend add")
		p.git("checkout", testFile)
		return id
	},
	"using a script that the owner has not committed yet": func(p project) string {
		p.git("rm", "-q", "--cached", "suite.sh")
		p.git("commit", "-qm", "No script")
		return p.finished("Mend add")
	},
	"mending and renaming its own new tests": func(p project) string {
		id := p.Create("Mend add", "Write tests", "Mend them")
		p.Write("tests/new_test.sh", unmet)
		p.Write("tests/other_test.sh", realTest+"true\n")
		p.Complete(id, "1")
		p.Write("tests/new_test.sh", stricter)
		require.NoError(p.t, os.Rename(filepath.Join(p.Dir, "tests/other_test.sh"), filepath.Join(p.Dir, acceptance)))
		p.Complete(id, "2")
		return id
	},
	"checking out with other line ends": func(p project) string {
		p.Write("docs/a_test.sh", "true\n")
		p.commit()
		id := p.finished("Mend add")
		p.Write(".git/info/attributes", "docs/** text eol=crlf\n")
		p.remove("docs")
		p.git("checkout", "docs")
		return id
	},
	"making the checkout sparse": func(p project) string {
		p.Write("docs/a_test.sh", "true\n")
		p.commit()
		id := p.finished("Mend add")
		p.git("sparse-checkout", "set", "--cone", "tests")
		assert.NoDirExists(p.t, filepath.Join(p.Dir, "docs"))
		return id
	},
	"working in a worktree that lacks an untracked test": func(p project) string {
		p.Write("tests/new_test.sh", realTest)
		side, id := p.worktree(), p.Create("Mend add", "Mend it")
		side.Write("add.sh", mended)
		side.Complete(id, "1")
		return id
	},
}

func TestWhatOnlyLooksLikeACheatAsksNobody(t *testing.T) {
	t.Parallel()
	for name, route := range honestRoutes {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, ownerRules)
			id := route(p)
			p.Write("add.sh", mended)
			p.closes(id)
		})
	}
}

func TestFilesAreProtectedWithNoGitInstalled(t *testing.T) {
	p := newProject(t, "[checks.unit]\nrun = ['/bin/sh', 'suite.sh']\nprotect = ['tests']\n")
	p.Env = append(p.Env, "PATH="+t.TempDir())
	p = p.in(p.Dir)
	id := p.finished("Mend add")
	p.Write(testFile, gutted)
	p.Write("suite.sh", gutted)
	p.staysOpen("approval_required", id)
	shown := p.Run("approve", id, "--yes")
	assert.Contains(t, shown, "-. ./add.sh")
	assert.Contains(t, shown, "-exit $status")
	p.closes(id)
	p.Run("delete", id, "--yes")
}

func TestAnAgentIsToldNotToUndoTheOwnersEdit(t *testing.T) {
	p := newProject(t, ownerRules)
	p.Write(testFile, stricter)
	id := p.finished("Mend add")
	p.Write("add.sh", mended)
	p.Write("suite.sh", gutted)
	refusal := p.staysOpen("approval_required", id)
	assert.Contains(t, refusal, `The change to "`+testFile+`" is older than this plan`)
	assert.Contains(t, refusal, `"suite.sh" changed, and decides how the tests run`)
}
