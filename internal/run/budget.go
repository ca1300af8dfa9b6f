package run

import (
	"fmt"
	"sync"
	"time"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/plan"
)

// Budget bounds one run. Zero is no bound.
type Budget struct {
	// Starts, Tokens and CostUSD are a host's. Models have a meter of their own, which counts each call.
	Starts  int
	Tokens  int
	CostUSD float64
	Until   time.Time
}

// A probe only asks whether the host works, and uses none of a budget's starts. A review lets a step in hand land,
// so only the count of starts holds one back.
const probeRole, reviewRole = "probe", "review"

// Meter counts the starts of hosts against a budget. It is safe for concurrent use, and nil bounds nothing.
type Meter struct {
	Budget
	// Models is set in a run by models, where the only starts are reviews. Each counts as a call in that budget.
	Models *llm.Meter

	mu    sync.Mutex
	spent plan.Spending
	// store, if set, keeps the spending where a kill cannot lose it.
	store func()
}

// Spent returns the reason that nothing more may start, if there is one.
func (m *Meter) Spent() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.overrun()
}

func (m *Meter) overrun() error {
	total := m.spent.Total()
	switch tokens := total.Tokens(); {
	case m.outOfStarts():
		return fmt.Errorf("the call budget of %d is spent", m.Starts)
	case m.Tokens > 0 && tokens != nil && *tokens >= int64(m.Tokens):
		return fmt.Errorf("the token budget of %d is spent (%d used)", m.Tokens, *tokens)
	case m.CostUSD > 0 && total.CostUSD != nil && *total.CostUSD >= m.CostUSD:
		return fmt.Errorf("the cost budget of $%.2f is spent ($%.2f used)", m.CostUSD, *total.CostUSD)
	}
	return m.tooLate(time.Now())
}

func (m *Meter) outOfStarts() bool {
	return m.Starts > 0 && m.spent.Total().Starts-m.spent[probeRole].Starts >= m.Starts
}

// tooLate returns an error if nothing may start at that time.
func (m *Meter) tooLate(at time.Time) error {
	// Without Round, the time that a laptop slept would not count.
	if m == nil || m.Until.IsZero() || at.Round(0).Before(m.Until) {
		return nil
	}
	return fmt.Errorf("nothing starts after %s (--until)", Clock(m.Until))
}

// Admit counts a start, unless the budget is spent. Starts under way then finish, so a run can end above its budget.
// What it uses is unknown until Add, and stays so if the run is killed.
func (m *Meter) Admit(role string) error {
	store, err := m.count(role)
	if store != nil {
		store()
	}
	return err
}

func (m *Meter) count(role string) (store func(), _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.overrun(); err != nil && role != probeRole && (role != reviewRole || m.outOfStarts()) {
		return nil, err
	}
	if m.Models != nil && role == reviewRole {
		if err := m.Models.Admit(llm.Review); err != nil {
			return nil, err
		}
	}
	m.spent = m.spent.Plus(plan.Spending{role: {Starts: 1, Unknown: 1}})
	return m.store, nil
}

// Add counts what an admitted start has used.
func (m *Meter) Add(role string, used plan.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if used != (plan.Usage{}) {
		m.spent = m.spent.Plus(plan.Spending{role: {Unknown: -1, Usage: used}})
	}
	if m.Models != nil && used.InputTokens != nil && used.OutputTokens != nil {
		m.Models.Add(llm.Review, llm.Usage{InputTokens: int(*used.InputTokens), OutputTokens: int(*used.OutputTokens)})
	}
}

func (m *Meter) storeBy(store func()) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.store = store
	}
}

// Spending returns what has been counted so far, which the caller must not change.
func (m *Meter) Spending() plan.Spending {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spent
}

// Clock words a time for the person at this machine, with its day unless that is today.
func Clock(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("Mon 2 Jan 15:04")
	}
	return at.Format(time.TimeOnly)
}
