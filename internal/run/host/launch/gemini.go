package launch

import (
	"encoding/json"
	"os"
	"strconv"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/planstep/planstep/internal/sys/text"
)

var gemini = kind{
	name: "gemini", title: "Gemini CLI", program: "gemini", prepare: prepareGemini, read: readGemini, finish: finishGemini,
}

// geminiRule is a rule of Gemini CLI's policy. Of those that match a call, the one of the highest priority decides.
type geminiRule struct {
	ToolName      []string `toml:"toolName"`
	CommandPrefix []string `toml:"commandPrefix,omitempty"`
	Decision      string   `toml:"decision"`
	Priority      int      `toml:"priority"`
}

func prepareGemini(c *command) error {
	policies, err := prepareGeminiHome(c)
	if err != nil {
		return err
	}
	const overUsersRules, underUsersRules = 999, 0
	// With no person present it approves its own way out of plan mode, and then allows everything.
	rules := []geminiRule{{[]string{"enter_plan_mode", "exit_plan_mode"}, nil, "deny", overUsersRules}}
	shell, access := []string{"run_shell_command"}, c.start.Access
	switch access.Level {
	case ReadOnly:
		rules = append(rules, geminiRule{append(shell, "write_file", "replace"), nil, "deny", overUsersRules})
	case Worktree:
		rules = append(rules, geminiRule{shell, access.commands(), "allow", underUsersRules})
	case Shell:
		rules = append(rules, geminiRule{shell, nil, "allow", underUsersRules})
	}
	if access.Level >= Worktree {
		c.unlessGiven("--approval-mode=auto_edit", "--approval-mode", "--yolo", "-y")
	}
	if access.Level != Configured {
		c.unlessGiven("--skip-trust", "--skip-trust") // the folder is a new one, which the user cannot have trusted
	}
	c.unlessGiven("--output-format=stream-json", "--output-format", "-o")

	// Naming one policy switches off the user's own, so those are named too.
	ours := c.scratch("policy.toml")
	for _, path := range append(policies, ours) {
		c.add("--policy=" + path)
	}
	policy, err := toml.Marshal(map[string][]geminiRule{"rule": rules})
	if err != nil {
		return err
	}
	return os.WriteFile(ours, policy, 0o600)
}

type geminiEvent struct {
	Type, Role, Content, Status string
	Tool                        string `json:"tool_name"`
	Parameters                  json.RawMessage
	Error                       struct{ Message string }
	Stats                       *struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

func readGemini(t *transcript, line []byte) {
	switch event := decode[geminiEvent](line); event.Type {
	case "message":
		if event.Role == "assistant" {
			t.goesOnSaying(event.Content)
		}
	case "tool_use":
		t.calls(event.Tool, event.Parameters)
	case "result":
		if event.Stats != nil {
			t.spends(event.Stats.Input, event.Stats.Output)
		}
		if event.Status == "error" {
			t.fails(event.Error.Message, nil)
		}
	}
}

var geminiDelay = text.LazyRegexp(`retryDelayMs: (\d+)`)

// geminiStatuses are by exit code, which is the failed request's status in 8 bits.
var geminiStatuses = map[int]int{145: 401, 147: 403, 173: 429, 244: 500, 246: 502, 247: 503, 248: 504}

// finishGemini names the fault of a failed result, since that event does not.
func finishGemini(t *transcript, c *command) {
	if status, known := geminiStatuses[c.ProcessState.ExitCode()]; known && t.fault != "" {
		t.outage = outageFor(status, t.fault)
	}
	if found := geminiDelay().FindStringSubmatch(t.stderr); found != nil {
		milliseconds, _ := strconv.Atoi(found[1])
		t.resets = time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	}
}
