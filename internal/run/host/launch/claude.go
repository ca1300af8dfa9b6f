package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

var claudeCode = kind{
	name: "claude-code", title: "Claude Code", program: "claude",
	prepare: prepareClaudeCode, read: readClaudeCode, reportsCost: true,
}

func prepareClaudeCode(c *command) error {
	file, err := c.serverFile(members{"alwaysLoad": true})
	c.add("--mcp-config="+file, "--print", "--output-format=stream-json", "--verbose")
	allowed := []string{"mcp__planstep"}
	switch access := c.start.Access; access.Level {
	case ReadOnly:
		// The folder's own hooks and servers are code that an agent may have written.
		c.add("--tools=Read,Grep,Glob", "--setting-sources=user", "--strict-mcp-config")
	case Worktree:
		c.add("--permission-mode=acceptEdits")
		for _, command := range access.commands() {
			allowed = append(allowed, "Bash("+command+":*)")
		}
	case Shell:
		c.add("--permission-mode=acceptEdits")
		allowed = append(allowed, "Bash")
	}
	c.add("--allowedTools=" + strings.Join(allowed, ","))
	return err
}

type claudeEvent struct {
	Type, Subtype, Error, Result string
	Message                      struct {
		ID      string
		Content []struct {
			Type, Text, Name string
			Input            json.RawMessage
		}
		Usage claudeUsage
	}
	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
	RetryStatus    int    `json:"error_status"`
	FinalStatus    int    `json:"api_error_status"`
	IsError        bool   `json:"is_error"`
	TerminalReason string `json:"terminal_reason"`
	Usage          *claudeUsage
	Cost           *float64 `json:"total_cost_usd"`
}

type claudeUsage struct {
	Input        int64 `json:"input_tokens"`
	CacheWritten int64 `json:"cache_creation_input_tokens"`
	CacheRead    int64 `json:"cache_read_input_tokens"`
	Output       int64 `json:"output_tokens"`
}

func (u claudeUsage) tokens() (input, output int64) {
	return u.Input + u.CacheWritten + u.CacheRead, u.Output
}

// claudeStatuses stand for the faults that Claude Code names where the status would mislead, or there is none.
var claudeStatuses = map[string]int{
	"authentication_failed": http.StatusUnauthorized, "billing_error": http.StatusPaymentRequired,
	"rate_limit": http.StatusTooManyRequests,
}

func readClaudeCode(t *transcript, line []byte) {
	switch event := decode[claudeEvent](line); {
	case event.Type == "rate_limit_event" && event.RateLimit.Status == "rejected" && event.RateLimit.ResetsAt > 0:
		t.resets = time.Unix(event.RateLimit.ResetsAt, 0)
	case event.Subtype == "api_retry":
		// It would go on trying a refused key for three minutes.
		if t.failsWith(event.RetryStatus, event.retried()); event.RetryStatus == http.StatusUnauthorized {
			t.giveUp()
		}
	case event.Type == "assistant" && event.Error != "": // Claude Code wrote this one itself
		if status, named := claudeStatuses[event.Error]; named && len(event.Message.Content) > 0 {
			t.failsWith(status, event.Message.Content[0].Text)
		}
	case event.Type == "assistant":
		event.noteAnswer(t)
	case event.Type == "result":
		event.noteResult(t)
	}
}

func (event claudeEvent) retried() string {
	if event.RetryStatus == 0 {
		return "Its request got no answer."
	}
	return fmt.Sprintf("Its request failed with status %d (%s).", event.RetryStatus, event.Error)
}

func (event claudeEvent) noteAnswer(t *transcript) {
	for _, block := range event.Message.Content {
		if block.Type == "tool_use" {
			t.calls(block.Name, block.Input)
		}
		t.says(block.Text)
	}
	// A host that is ended prints no result. Each block of a message repeats that message's tokens.
	if event.Message.ID != t.counted {
		t.counted = event.Message.ID
		t.spends(event.Message.Usage.tokens())
	}
}

func (event claudeEvent) noteResult(t *transcript) {
	if t.usage.CostUSD = event.Cost; event.Usage != nil {
		t.usage.InputTokens, t.usage.OutputTokens = nil, nil
		t.spends(event.Usage.tokens())
	}
	switch complaint := cmp.Or(event.Result, event.Subtype); {
	case !event.IsError:
		if event.Result != t.said {
			t.says(event.Result)
		}
	case t.outage != nil && complaint == t.fault: // the message before it has named the fault
	case event.TerminalReason == "api_error":
		t.failsWith(event.FinalStatus, complaint)
	default:
		t.fails(complaint, nil)
	}
}
