package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/host/doctor"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// refusal runs a command that must fail, and returns why it did.
func refusal(t *testing.T, m *mcptest.Machine, command ...string) string {
	t.Helper()
	outcome := m.Try("y\n", command...)
	assert.Equal(t, mcptest.Outcome{Code: 1, Stderr: outcome.Stderr}, outcome, command)
	return outcome.Stderr
}

func TestHelpFitsAScreenAndLeadsToTheRest(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	first, all, run := m.Run("--help"), m.Run("help", "all"), m.Run("run", "--help")
	assert.Less(t, strings.Count(first, "\n"), 24, "a line is left for the prompt")
	assert.Equal(t, first, m.Run("help"))
	for line := range strings.SplitSeq(first+all+run, "\n") {
		assert.LessOrEqual(t, utf8.RuneCountInString(line), 80, line)
	}
	for line := range strings.Lines(m.Run("__complete", "")) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand {
			assert.Contains(t, all, "\n  "+name+" ")
		}
	}
	screen := strings.Join(strings.Split(run, "\n")[:23], "\n")
	for _, flag := range []string{"--host HOST", "--until TIME", "--resume [PLAN]"} {
		assert.Contains(t, screen, flag)
	}
	assert.Contains(t, run, "--max-replans")
}

func TestAWrongCommandLineIsExplainedInOurWords(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	for command, words := range map[string]string{
		"status --json --line":        "--json and --line do not go together",
		"run --resume x --plan-only":  "--plan-only and --resume do not go together",
		"run task --parallel many":    `--parallel must be a whole number, not "many"`,
		"run task --until noon":       `--until cannot be "noon": it must lie ahead`,
		"run task --host":             "--host needs a value, as in --host HOST",
		"list --jsn":                  `unknown flag: --jsn. Did you mean "--json"?`,
		"list -z":                     "unknown flag: -z. `planstep list --help`",
		"revieww":                     `unknown command "revieww". Did you mean "review"?`,
		"help nothing":                "`planstep help all` lists them",
		"step remove":                 "`planstep step` has add, edit, skip",
		"completion bash extra":       "one too many",
		"answer Yes":                  "an argument is missing; use planstep answer [PLAN] STEP TEXT",
		"show":                        "this workspace has no plan",
		"run task --resume somewhere": "give either a task or --resume",
	} {
		assert.Contains(t, refusal(t, m, strings.Fields(command)...), words, command)
	}
}

func TestPlanMayBeLeftOut(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	m.Stdio("--workspace", t.TempDir()).Create("Elsewhere", "Work")
	m.Run("abandon", c.Create("Closed", "Work"))
	id := everyStatus(c)
	for _, command := range []string{"show", "history", "export", "review", "diff"} {
		assert.Equal(t, m.Run(command, id), m.Run(command), command)
	}
	assert.Equal(t, m.Run("show", id, "build"), m.Run("show", "build"))
	assert.Contains(t, m.Run("__complete", "show", "buil"), "build\tBuild it\n")

	c.Call("execute_step", args{"plan_id": id, "step_id": "tag", "status": "needs_input", "result": "Which tag?"})
	for _, act := range [][2]string{
		{"note Hurry", "Noted on the plan: Hurry"}, {"note test Hurry", `Noted on step "test"`},
		{"answer tag v2.0", "Answered: Which tag?"}, {"approve sign --yes", "Approved."},
		{"step add extra --title Extra", `Added "extra"`}, {"step done sign", `Completed "sign"`},
		{"step reopen sign", `Reopened "sign"`}, {"abandon", "Abandoned plan " + id},
		{"step reopen", "Reopened plan " + id},
	} {
		outcome := m.Try("", strings.Fields(act[0])...)
		assert.Contains(t, outcome.Stdout, act[1], act[0])
		assert.Contains(t, outcome.Stderr, "Plan "+id+": Ship the release\n", act[0])
	}

	m.Run("abandon")
	assert.Contains(t, m.Run("watch"), "Ship the release", "reading falls back on the latest")
	for _, command := range []string{"note Hurry", "approve --yes", "run --resume --host sleeper"} {
		m.Configure("[hosts.sleeper]\nrun = ['git']")
		assert.Contains(t, refusal(t, m, strings.Fields(command)...), "no plan is open here, so name one. "+
			"The latest is:\n  "+id, command)
	}
}

func TestAPlanIsNeverGuessed(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	other := m.Stdio("--workspace", t.TempDir()).Create("Elsewhere", "Work")
	id := c.Create("Paint", args{"id": other[:6], "title": "Buy paint"})
	before := m.Run("export", id) + m.Run("export", other)
	for command, words := range map[string]string{
		"delete --yes":                      "an argument is missing",
		"note " + id:                        "names a plan, so an argument is missing",
		"step add " + id[:5] + " --title x": "names a plan, so an argument is missing",
		"answer " + id + " 1":               "names a plan, so an argument is missing",
		"note " + other[:6] + " Hurry":      "is a step of plan " + id + ", and also starts the id of plan " + other,
		"note 9 Hurry":                      "Plan " + id + ` has no step "9"`,
	} {
		assert.Contains(t, refusal(t, m, strings.Fields(command)...), words, command)
	}

	second := c.Create("Dig", "Hire a digger")
	for _, command := range []string{"show", "abandon", "note Hurry", "step done 1", "deny 1 --reason No"} {
		why := refusal(t, m, strings.Fields(command)...)
		for _, part := range []string{"several plans are open here", id + "  Paint", second + "  Dig"} {
			assert.Contains(t, why, part, command)
		}
	}
	assert.Equal(t, before, m.Run("export", id)+m.Run("export", other))
}

func TestPeopleAreNotToldToCallATool(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	c := m.Stdio()
	id := everyStatus(c)
	var said strings.Builder
	say := func(commands ...string) {
		for _, command := range commands {
			outcome := m.Try("", strings.Fields(command)...)
			said.WriteString(outcome.Stdout + outcome.Stderr)
		}
	}
	say("status", "review", "step done build", "step done blog", "step done ship", "step edit build --title x",
		"step skip test", "step add part --title x --parent build", "answer tag Yes", "step done notes",
		"step revert build")
	said.WriteString(refusal(t, m, "step", "edit", "tag", "--checks", "go vet"))
	m.Run("abandon", id)
	say("note "+id+" Hurry", "step done "+id+" tag", "step reopen", "status", "abandon")
	c.Complete(c.Create("Make tea", "Boil the water"), "1")
	say("status", "review", "show")
	assert.Contains(t, said.String(), "the plan waits for its agent's answer")
	assert.NotRegexp(t, `call aggregate|(get|update|create)_plan|execute_step|\bop "|the call|the user|store_unavailable`,
		said.String())
}

func TestARunWithNoModelNamesTheHostsOnPath(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	bin, program := t.TempDir(), "codex"
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	m.Env = append(m.Env, "PATH="+bin)
	assert.Contains(t, refusal(t, m, "run", "Make tea"), "none of these is on your PATH: claude-code")
	require.NoError(t, os.WriteFile(filepath.Join(bin, program), nil, 0o755))
	assert.Contains(t, refusal(t, m, "run", "Make tea"), "add --host codex\n")
}

func TestSettingUpLeadsFromInstallToInit(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	findings := examine(t, m)
	assertFinding(t, findings["hosts"], doctor.Warning, "planstep install HOST")
	assertFinding(t, findings["rules"], doctor.Warning, "planstep init")
	assert.Contains(t, m.Run("install", "codex"), "Next, run `planstep init`")

	m.Write(".planstep.toml", "[checks.unit]\nrun = ['git', 'version']\nrequired = true\n")
	findings = examine(t, m)
	assert.NotContains(t, findings, "hosts")
	assertFinding(t, findings["rules"], doctor.Warning, "planstep trust")

	m.Run("trust", "--yes")
	assertFinding(t, examine(t, m)["rules"], doctor.OK, `must pass "unit"`)

	for _, check := range []string{"run = ['no-such-program']", "review = 'no-such-host'"} {
		m.Write(".planstep.toml", "[checks.unit]\nrequired = true\n"+check)
		m.Run("trust", "--yes")
		assertFinding(t, examine(t, m)["rules"], doctor.Warning, "no-such-")
	}
	assert.NotContains(t, m.Run("install", "codex"), "init")
}
