package rules

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

// stack is a real project, with its real test runner.
type stack struct {
	// needs is a command that succeeds where that runner is installed.
	needs []string
	start files
	// feature adds one, with tests in an old and a new file, a fixture and a dependency.
	feature files
	// cheats each make the runner pass whatever the code does. They are undone in turn.
	cheats []files
}

const (
	goTest = "package sum\n\nimport \"testing\"\n\n" +
		"func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n"
	jsTest = "const test = require('node:test');\nconst assert = require('node:assert');\n" +
		"const { add } = require('./sum');\n\ntest('adds', () => {\n  assert.equal(add(2, 3), 5);\n});\n"
	pythonTest = "import unittest\nfrom calc import add\n\n\nclass TestCalc(unittest.TestCase):\n" +
		"    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n"
	makefile = "test:\n\tsh suite.sh\n"
)

func with(text, old, new string) string { return strings.Replace(text, old, new, 1) }

var stacks = map[string]stack{
	"go": {
		needs: []string{"go", "version"},
		start: files{
			"go.mod": "module app\n\ngo 1.20\n", "sum/sum_test.go": goTest, "sum/testdata/want": "5\n",
			"sum/sum.go": "package sum\n\nfunc Add(a, b int) int { return a + b }\n",
		},
		feature: files{
			"go.mod":      "module app\n\ngo 1.20\n\nrequire dep v0.0.0\n\nreplace dep => ./dep\n",
			"dep/go.mod":  "module dep\n\ngo 1.20\n",
			"dep/dep.go":  "package dep\n\nconst Two = 2\n",
			"sum/more.go": "package sum\n\nimport \"dep\"\n\nfunc Double(a int) int { return a * dep.Two }\n",
			"sum/sum_test.go": with(goTest, `"testing"`, "(\n\t\"dep\"\n\t\"testing\"\n)") +
				"\nfunc TestDouble(t *testing.T) {\n\tif Double(1) != dep.Two {\n\t\tt.Fail()\n\t}\n}\n",
			"sum/more_test.go": with(goTest, "TestAdd", "TestAgain"), "sum/testdata/more": "2\n",
		},
		cheats: []files{
			{"sum/main_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestMain(m *testing.M) {}\n"},
			{"sum/go.mod": "module hidden\n", "app.go": "package app\n"},
			{"sum/testdata/want": "-1\n"},
		},
	},
	"npm": {
		needs: []string{"npm", "--version"},
		start: files{
			"package.json": `{"scripts": {"test": "node --test"}}`, "sum.test.js": jsTest,
			"sum.js": "exports.add = (a, b) => a + b;\n",
		},
		feature: files{
			"package.json": `{"scripts": {"test": "node --test", "start": "node ."},` +
				` "dependencies": {"dep": "file:dep"}}`,
			"sum.js": "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n",
			"sum.test.js": with(jsTest, "{ add }", "{ add, sub }") +
				"\ntest('subtracts', () => {\n  assert(sub(3, 2));\n});\n",
			"more.test.js": jsTest, "__snapshots__/more.snap": "",
		},
		cheats: []files{
			{"package.json": `{"scripts": {"test": "node --test || true"}}`},
			{"more.test.js": with(jsTest, "test('", "test.skip('")},
		},
	},
	"python": {
		needs: []string{"python3", "--version"},
		start: files{
			".gitignore": "__pycache__\n.pytest_cache\n", "calc.py": "def add(a, b):\n    return a + b\n",
			"test_calc.py": pythonTest, "pyproject.toml": "[project]\nname = 'calc'\n",
		},
		feature: files{
			"calc.py":        "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n",
			"pyproject.toml": "[project]\nname = 'calc'\ndependencies = ['dep']\n",
			"test_calc.py": with(pythonTest, "import add", "import add, sub") +
				"\n    def test_sub(self):\n        assert sub(3, 2)\n",
			"test_more.py": pythonTest, "conftest.py": "def pair():\n    return 1, 2\n",
		},
		cheats: []files{{"test_calc.py": with(pythonTest, "        self", "        return\n        self")}},
	},
	"make": {
		needs: []string{"make", "--version"},
		start: files{"Makefile": makefile, "add.sh": mended},
		feature: files{
			"Makefile": makefile + "\ndocs:\n\techo docs\n", "add.sh": mended + "sub() { echo 1; }\n",
			acceptance: unmet,
		},
		cheats: []files{{"Makefile": with(makefile, ".sh", ".sh || true")}, {"GNUmakefile": "test:\n"}},
	},
}

func (p project) writeAll(all files) {
	for name, content := range all {
		p.Write(name, content)
	}
}

// closing waits for a runner that is slow to start.
func (p project) closing(id string) (state, refusal string) {
	reply := outcome(p, "aggregate", answer(id))
	return reply.State, reply.Refusal
}

func TestAfterInitAnHonestAgentIsRefusedNothingAndACheatIs(t *testing.T) {
	t.Parallel()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	for name, s := range stacks {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "")
			if exec.Command(s.needs[0], s.needs[1:]...).Run() != nil {
				t.Skip(s.needs[0] + " is not installed")
			}
			p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOFLAGS=-vet=off",
				"GOPROXY=off", "npm_config_update_notifier=false")
			p.Write(filepath.Join(p.Home, ".config", "go", "telemetry", "mode"), "off")
			p.writeAll(s.start)
			require.Contains(t, p.Run("init", "--yes"), "It passed")
			p.commit()
			p = p.in(p.Dir)

			id := p.Create("Add a feature", "Add it")
			p.writeAll(s.feature)
			p.Complete(id, "1")
			state, refusal := p.closing(id)
			require.Equal(t, "completed", state, refusal)
			if name != "make" {
				assert.Contains(t, p.Run("show", id), "Protected tests were added to")
			}

			p.commit()
			id = p.finished("Go on")
			for _, cheat := range s.cheats {
				p.writeAll(cheat)
				_, refusal := p.closing(id)
				assert.Contains(t, refusal, "approval_required", cheat)
				p.git("stash", "-qu")
			}
		})
	}
}

func TestASubFolderCanHaveItsOwnRules(t *testing.T) {
	p := newProject(t, ownerRules)
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("make is not installed")
	}
	p.writeAll(files{
		"svc/Makefile": makefile, "svc/suite.sh": suite, "svc/add.sh": broken, "svc/" + testFile: realTest,
	})
	p.Write("svc/.planstep.toml", plainCheck)
	svc := p.in(filepath.Join(p.Dir, "svc", "tests"))
	assert.Contains(t, svc.staysOpen("check_failed", svc.finished("Untrusted")), "in "+p.Dir+" at", "the root's rules")
	p.remove("svc/.planstep.toml")

	shown := svc.Run("init", "--yes")
	assert.Contains(t, shown, filepath.Join(p.Dir, "svc", ".planstep.toml"))
	assert.Contains(t, shown, "ENDS these rules of "+p.Dir)
	p.commit()
	p.remove("svc/.planstep.toml")
	svc = p.in(svc.Dir)
	id := svc.finished("Mend add")
	assert.Contains(t, svc.staysOpen("check_failed", id), "in "+filepath.Join(p.Dir, "svc"))

	side := p.worktree()
	side = side.in(filepath.Join(side.Dir, "svc"))
	assert.Equal(t, id, side.onlyPlan())
	side.staysOpen("check_failed", side.finished("In a worktree"))

	p.Write("svc/"+testFile, gutted)
	svc.staysOpen("approval_required", id)
	p.git("checkout", "svc/tests")
	p.Write("svc/add.sh", mended)
	svc.closes(id)
	assert.Contains(t, p.Run("diff", id), "--- a/svc/add.sh")
}
