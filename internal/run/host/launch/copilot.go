package launch

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
)

var copilot = kind{
	name: "copilot", title: "Copilot CLI", program: "copilot",
	prepare: prepareCopilot, read: readCopilot, finish: finishCopilot,
}

const copilotUsageFile = "usage.json"

func prepareCopilot(c *command) error {
	file, err := c.serverFile(members{"tools": []string{"*"}})
	c.add("--additional-mcp-config=@"+file, "--allow-tool=planstep")
	c.unlessGiven("--output-format=json", "--output-format")
	c.unlessGiven("--usage-output-file="+c.scratch(copilotUsageFile), "--usage-output-file")
	switch access := c.start.Access; access.Level {
	case ReadOnly:
		c.add("--available-tools=view,grep,glob,planstep", "--deny-tool=write", "--deny-tool=shell")
	case Worktree:
		c.add("--allow-tool=write")
		for _, command := range access.commands() {
			c.add("--allow-tool=shell(" + command + ":*)")
		}
	case Shell:
		c.add("--allow-tool=write", "--allow-tool=shell")
	}
	return err
}

type copilotEvent struct {
	Type string
	Data struct {
		Content, ToolName, Message, ErrorType string
		Arguments                             json.RawMessage
		StatusCode                            int
	}
}

// copilotStatuses stand for the faults that Copilot CLI may name with no status.
var copilotStatuses = map[string]int{
	"authentication": http.StatusUnauthorized, "rate_limit": http.StatusTooManyRequests,
	"quota": http.StatusTooManyRequests,
}

func readCopilot(t *transcript, line []byte) {
	event := decode[copilotEvent](line)
	switch data := event.Data; event.Type {
	case "assistant.message":
		t.says(data.Content)
	case "tool.execution_start":
		t.calls(data.ToolName, data.Arguments)
	case "session.error":
		if status := cmp.Or(copilotStatuses[data.ErrorType], data.StatusCode); status != 0 {
			t.failsWith(status, data.Message)
		} else {
			t.fails(data.Message, nil)
		}
	}
}

type copilotUsage struct {
	ModelMetrics map[string]struct {
		Usage struct{ InputTokens, OutputTokens int64 }
	}
}

func finishCopilot(t *transcript, c *command) {
	written, _ := os.ReadFile(c.scratch(copilotUsageFile)) // without it the tokens are unknown
	for _, model := range decode[copilotUsage](written).ModelMetrics {
		t.spends(model.Usage.InputTokens, model.Usage.OutputTokens)
	}
}
