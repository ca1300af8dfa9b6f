package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/planstep/planstep/plan"
)

var opencode = kind{
	name: "opencode", title: "opencode", program: "opencode", prepare: prepareOpencode, read: readOpencode, reportsCost: true,
}

func prepareOpencode(c *command) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	command := append([]string{c.start.Server.Command}, c.start.Server.Args...)
	entry := members{"type": "local", "command": command, "enabled": true}
	settings, err := withMember([]byte(os.Getenv(variable)), "mcp", "planstep", entry)
	permit := func(tool string, rule any) {
		if err == nil {
			settings, err = withMember(settings, "permission", tool, rule)
		}
	}
	permit("planstep_*", "allow")
	switch access := c.start.Access; access.Level {
	case ReadOnly:
		permit("edit", "deny")
		permit("bash", "deny")
	case Worktree:
		// The last rule that matches decides, and * is written first because it sorts first.
		rules := members{"*": "deny"}
		for _, command := range access.commands() {
			rules[command+" *"] = "allow"
		}
		permit("edit", "allow")
		permit("bash", rules)
	case Shell:
		permit("edit", "allow")
		permit("bash", "allow")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	c.add("run")
	c.unlessGiven("--format=json", "--format")
	c.Env = append(c.Env, variable+"="+string(settings))
	return nil
}

type opencodeEvent struct {
	Type string
	Part struct {
		Text, Tool string
		State      struct{ Input json.RawMessage }
		Cost       float64
		Tokens     struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func readOpencode(t *transcript, line []byte) {
	event := decode[opencodeEvent](line)
	switch part := event.Part; event.Type {
	case "text":
		t.says(part.Text)
	case "tool_use":
		t.calls(part.Tool, part.State.Input)
	case "step_finish":
		tokens := part.Tokens
		t.spends(tokens.Input+tokens.Cache.Read+tokens.Cache.Write, tokens.Output+tokens.Reasoning)
		t.usage = t.usage.Plus(plan.Usage{CostUSD: &part.Cost})
	case "error":
		switch complaint := cmp.Or(event.Error.Data.Message, event.Error.Name); event.Error.Name {
		case "APIError":
			t.failsWith(event.Error.Data.StatusCode, complaint)
		case "ProviderAuthError":
			t.failsWith(http.StatusUnauthorized, complaint)
		default:
			t.fails(complaint, nil)
		}
	}
}
