package mcptest

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
)

// Reply is any tool's reply. It is written apart from the server's own types,
// so that renaming a field there fails a test.
type Reply struct {
	// Text is what the model reads; Refusal is the same if the call was refused.
	Text    string `json:"-"`
	Refusal string `json:"-"`

	PlanID                                string `json:"plan_id"`
	Revision                              int
	State, Next, Cursor                   string
	Goal, Constraints, Answer             string
	Repeated, Checking, Verified, Created bool
	Ready, Warnings, Checks               []string
	Added, Edited, Skipped, Reopened      IDs
	Released, Held                        []string
	More                                  map[string]string
	Step                                  *Step
	Steps, Results, Unfinished            []Step
	Events                                []Event
	Plans                                 []Reply
	Messages                              []Message
	MoreMessages                          int `json:"more_messages"`
	Replan                                *struct {
		Trigger    string
		StepID     string `json:"step_id"`
		Downstream []Step
	}
}

// IDs reads a list of ids, or of steps.
type IDs []string

// UnmarshalJSON implements json.Unmarshaler.
func (ids *IDs) UnmarshalJSON(data []byte) error {
	var steps []Step
	if json.Unmarshal(data, &steps) != nil {
		return json.Unmarshal(data, (*[]string)(ids))
	}
	for _, s := range steps {
		*ids = append(*ids, s.ID)
	}
	return nil
}

// Step is a step in any of its forms, or a failure of one.
type Step struct {
	ID, Title, Details, Status, Agent     string
	Result, Evidence, Explanation, Reason string
	DependsOn                             []string `json:"depends_on"`
	DoneWhen                              string   `json:"done_when"`
	PreviousResult                        string   `json:"previous_result"`
	FailureCount                          int      `json:"failure_count"`
	Claim, Attempt                        int
	Resumed, Verified, Approval, Approved bool
	Tools, Checks                         []string
	Output                                json.RawMessage
	Messages                              []Message
	Questions                             []struct{ Question, Answer string }
	Inputs, Failures                      []Step
	CheckRuns                             []struct {
		Name, Output string
		Passed       bool
		ExitCode     int `json:"exit_code"`
	} `json:"check_runs"`
}

// Message is a person's.
type Message struct {
	Seq              int
	From, Kind, Text string
	StepID           string `json:"step_id"`
}

// Event is an entry of the history.
type Event struct {
	Seq, Revision                    int
	Kind, Agent, Caller, Explanation string
	StepID                           string `json:"step_id"`
	Changes                          []struct{ Field, From, To string }
}

// HasCode reports whether the call was refused for a problem with this code.
func (r Reply) HasCode(code string) bool {
	return regexp.MustCompile(`(?m)^(Error|-) ` + code + `\b`).MatchString(r.Refusal)
}

// Said is the reply's messages, each as "kind step: text".
func (r Reply) Said() (said []string) {
	for _, m := range r.Messages {
		said = append(said, strings.TrimSpace(m.Kind+" "+m.StepID)+": "+m.Text)
	}
	return said
}

// ReadReply reads a result, and checks the rules that hold for every reply.
func ReadReply(t testing.TB, result *mcp.CallToolResult) (reply Reply) {
	t.Helper()
	if !assert.Len(t, result.Content, 1) {
		return reply
	}
	reply.Text = result.Content[0].(*mcp.TextContent).Text
	assert.LessOrEqual(t, len(reply.Text), 10_000, "the reply is too long")
	if result.IsError {
		reply.Refusal = reply.Text
		if _, messages, ok := strings.Cut(reply.Text, "\nMessages from a person: "); ok {
			assert.NoError(t, json.Unmarshal([]byte(messages), &reply.Messages))
		}
		assert.True(t, strings.HasPrefix(reply.Text, "Error"), reply.Text)
		assert.Nil(t, result.StructuredContent)
		return reply
	}
	structure, err := json.Marshal(result.StructuredContent)
	assert.NoError(t, err)
	assert.JSONEq(t, reply.Text, string(structure), "text and structure differ")
	assert.NoError(t, json.Unmarshal([]byte(reply.Text), &reply))
	assert.NotEmpty(t, reply.Next)
	return reply
}
