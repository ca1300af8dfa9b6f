package models

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
)

// planted is in every secret of this test. It is short, so that the half of one that a cut leaves has it too.
const planted = "Zq9"

func secretFor(use string) string { return use + strings.Repeat("-"+planted, 8) }

// leaks prints secrets of its environment and of its own, one of them in two writes. A long line of tokens
// comes first, so that the cuts fall among them.
const leaks = `
[ "$PLANSTEP_RUN_ROLE" = probe ] && { echo OK; exit; }
i=0; while [ $i -lt 600 ]; do printf '%s ' "$GITHUB_TOKEN"; i=$((i+1)); done; echo
printf %s "${AWS_SECRET_ACCESS_KEY%%-*}" >&2; printf '%s\n' "-${AWS_SECRET_ACCESS_KEY#*-}" >&2
echo "$OPENAI_API_KEY $ANTHROPIC_API_KEY $PGPASSWORD"
cat .env 2>/dev/null
echo "the end" >&2; exit 1
`

// seen collects all that planstep has shown.
type seen struct {
	*rig
	texts []string
}

func (s *seen) keep(shown string) string {
	s.texts = append(s.texts, shown)
	return shown
}

func (s *seen) command(stdin string, arguments ...string) string {
	outcome := s.Try(stdin, arguments...)
	return s.keep(outcome.Stdout + outcome.Stderr)
}

func (s *seen) git(arguments ...string) string {
	cmd := exec.Command("git", arguments...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	output, err := cmd.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}

func TestNoPlantedSecretIsShownStoredOrLeftInTheProject(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the leaking program is a shell script")
	}
	t.Parallel()
	program := filepath.Join(t.TempDir(), "leaks.sh")
	run := fmt.Sprintf("['sh', %q]", program)
	s := &seen{rig: newRig(t, script{Plan: planOf(1, `,"call":{"tool":"read_env","arguments":{}}`)},
		"notify = "+run, "[checks.leaks]", "run = "+run, "[hosts.leaks]", "run = "+run)}
	s.Write(program, leaks)
	for _, name := range []string{"ANTHROPIC_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD"} {
		s.Env = append(s.Env, name+"="+secretFor(strings.ToLower(name)))
	}
	s.git("init", "--quiet")
	s.Write(".gitignore", ".env\n.mcp.json\n.gemini/settings.json\n")
	ignored := map[string]string{
		".env": "STRIPE_KEY=" + secretFor("file") +
			"\nDB=mysql://app:" + secretFor("url") + "@db/shop\n",
		".mcp.json":             `{"mcpServers": {"mine": {"env": {"TOKEN": "` + secretFor("server") + `"}}}}`,
		".gemini/settings.json": `{"key": "` + secretFor("settings") + `"}`,
	}
	for name, content := range ignored {
		s.Write(name, content)
	}

	s.installs()
	s.checksAndHooks()
	s.startsOtherPrograms(program)
	s.deletes()

	for _, planID := range s.planIDs() {
		for _, command := range [][]string{{"export", "--format", "json"}, {"export"}, {"show"}, {"history"}} {
			s.keep(s.Run(append(command, planID)...))
		}
		s.keep(s.Run("show", planID, "1"))
	}
	for _, request := range s.requests() {
		s.keep(request.Body)
	}
	s.git("add", "--all")
	s.keep(s.git("diff", "--cached"))
	for _, shown := range s.texts {
		assert.NotRegexp(t, planted+"|"+mt.Key, shown)
	}
	require.NoError(t, filepath.WalkDir(filepath.Dir(s.Store), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		name, _ := filepath.Rel(s.Dir, path)
		if folder := filepath.Base(filepath.Dir(path)); folder == "backups" || folder == "passwords" {
			info, _ := entry.Info()
			assert.True(t, strings.HasPrefix(path, s.Home) && info.Mode() == 0o600, "%s is not private", path)
		} else if ignored[name] == "" {
			assert.False(t, bytes.Contains(content, []byte(planted)) || bytes.Contains(content, []byte(mt.Key)), path)
		}
		return err
	}))
}

func (s *seen) installs() {
	s.Write(".mcp.json.planstep-backup", secretFor("old"))
	store := "postgres://me:" + secretFor("store") + "@127.0.0.1:1/plans"
	for _, host := range []string{"claude-code", "gemini", "codex"} {
		assert.Contains(s.t, s.command("", "install", host, "--project", "--hooks", "--store", store),
			"Added the hooks")
	}
	s.command("", "doctor", "--project")
	for _, name := range []string{".mcp.json", ".gemini/settings.json"} {
		content, err := os.ReadFile(filepath.Join(s.Dir, name))
		require.NoError(s.t, err)
		assert.NotContains(s.t, string(content), secretFor("store"))
	}
}

func (s *seen) checksAndHooks() {
	server := s.HTTP("--workspace", s.Dir, "--log-level", "debug")
	host := mcptest.Connect(s.t, server.URL, mcptest.Host{})
	planID := host.Create("Check it", args{"title": "Test", "checks": "leaks"})
	take := args{"plan_id": planID}
	sed := `sed -i .bak "s/KEY=.*/KEY=` + secretFor("sed") + `/" .env`
	for _, use := range []args{
		{"tool_name": "execute_step", "tool_input": take, "tool_response": host.Call("execute_step", take).Text},
		{"tool_name": "Bash", "tool_input": args{"command": sed}},
	} {
		use["hook_event_name"], use["session_id"], use["cwd"] = "PostToolUse", "one", s.Dir
		s.command(string(text.JSON(use)), "hook", "claude-code")
	}
	assert.Contains(s.t, s.command("", "show", planID, "1", "--json"), "edit:.env")
	report := args{"plan_id": planID, "step_id": "1", "status": "completed", "result": "done"}
	assert.Contains(s.t, s.keep(host.Refused("check_failed", "execute_step", report)), "mysql://app:[redacted-by-planstep]@db/shop")
	report["status"], report["result"] = "needs_input", "What now?" // which starts the notify command
	s.keep(host.Call("execute_step", report).Text)
	s.keep(server.Log.String())
}

func (s *seen) startsOtherPrograms(program string) {
	planID := s.Stdio().Create("Host it", "Work")
	s.command("", "run", "--resume", planID, "--host", "leaks", "--in-place", "--max-attempts", "1", "--replan",
		"never")
	assert.Contains(s.t, s.command("", "export", planID, "--format", "json"), "the end",
		"the host's last words are kept")

	files := []string{s.Write("d.pddl", blocksworld), s.Write("p.pddl", twoBlocks)}
	planner := fmt.Sprintf("sh %q {domain} {problem} {plan}", program)
	assert.Contains(s.t, s.command("", "pddl", "solve", files[0], files[1], "--pddl-planner", planner), "the end")

	s.withShop()
	planID = s.planIn(s.keep(s.finishes(task, "--methods", "calls")))
	assert.Contains(s.t, s.command("", "export", planID, "--format", "json"), "GITHUB_TOKEN=[redacted-by-planstep]")
}

// deletes has an agent write a secret into a plan, which only deleting it can take back.
func (s *seen) deletes() {
	host := s.Stdio()
	planID := host.Create("Use "+secretFor("goal"), "Sign in")
	host.Call("execute_step", args{"plan_id": planID, "step_id": "1", "status": "completed",
		"result": secretFor("result")})
	s.Run("delete", planID, "--yes")
}

func (s *seen) planIDs() (ids []string) {
	var listing struct {
		Plans []struct {
			ID string `json:"plan_id"`
		}
	}
	require.NoError(s.t, json.Unmarshal([]byte(s.keep(s.Run("list", "--json"))), &listing))
	for _, p := range listing.Plans {
		ids = append(ids, p.ID)
	}
	require.Len(s.t, ids, 3)
	return ids
}
