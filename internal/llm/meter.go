package llm

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	openai "github.com/sashabaranov/go-openai"
)

const (
	bytesPerToken = 4
	// maxCount keeps a wild count from overflowing a sum, and so refilling a budget.
	maxCount = 100_000_000
)

// Usage is what calls have cost. A call and its retries count as one call.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Estimated is true when an endpoint reported no token counts.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens returns the tokens read and written.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

func (u Usage) plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Estimated || v.Estimated}
}

func (u Usage) String() string {
	calls, about := "calls", ""
	if u.Calls == 1 {
		calls = "call"
	}
	if u.Estimated {
		about = "about "
	}
	return fmt.Sprintf("%d %s, %s%d tokens (%d in, %d out)", u.Calls, calls, about, u.Tokens(), u.InputTokens, u.OutputTokens)
}

// usageOf estimates where the endpoint does not count, so that a token budget
// binds on every endpoint.
func usageOf(request openai.ChatCompletionRequest, response completion) Usage {
	sane := func(count float64) int { return int(min(max(count, 0), maxCount)) }
	input, output, total := sane(response.Usage.Prompt), sane(response.Usage.Completion), sane(response.Usage.Total)
	if input+output+total > 0 {
		// Some endpoints count reasoning only in the total.
		return Usage{InputTokens: input, OutputTokens: max(output, total-input)}
	}
	sent, _ := json.Marshal(request)
	received, _ := json.Marshal(response.Choices[0].Message)
	return Usage{InputTokens: len(sent) / bytesPerToken, OutputTokens: len(received) / bytesPerToken, Estimated: true}
}

// Budget bounds what may be spent. Zero is no bound.
type Budget struct {
	Calls  int
	Tokens int
}

// BudgetError says that a call was not made because a budget is spent.
type BudgetError struct{ text string }

func (e *BudgetError) Error() string { return e.text }

// Meter counts usage by role. It is safe for concurrent use.
type Meter struct {
	budget Budget

	mu    sync.Mutex
	total Usage
	roles map[Role]Usage
}

// NewMeter returns a meter that admits no call once the budget is spent. Calls
// under way then finish, so tokens can end above their budget.
func NewMeter(budget Budget) *Meter { return &Meter{budget: budget, roles: map[Role]Usage{}} }

// Admit counts a call, unless the budget is spent.
func (m *Meter) Admit(role Role) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.budget.Calls > 0 && m.total.Calls >= m.budget.Calls:
		return &BudgetError{fmt.Sprintf("the call budget of %d is spent", m.budget.Calls)}
	case m.budget.Tokens > 0 && m.total.Tokens() >= m.budget.Tokens:
		return &BudgetError{fmt.Sprintf("the token budget of %d is spent (%d used)", m.budget.Tokens, m.total.Tokens())}
	}
	m.count(role, Usage{Calls: 1})
	return nil
}

// Add counts the tokens of an admitted call.
func (m *Meter) Add(role Role, used Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.count(role, used)
}

func (m *Meter) count(role Role, used Usage) {
	m.total = m.total.plus(used)
	m.roles[role] = m.roles[role].plus(used)
}

// Total returns the usage of all roles together.
func (m *Meter) Total() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}

// Summary returns a line for each role that was called and one for the total,
// or nothing when there was no call.
func (m *Meter) Summary() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lines strings.Builder
	for _, role := range Roles() {
		if used, ok := m.roles[role]; ok {
			fmt.Fprintf(&lines, "%-12s %s\n", role, used)
		}
	}
	if len(m.roles) > 1 {
		fmt.Fprintf(&lines, "%-12s %s\n", "total", m.total)
	}
	return lines.String()
}
