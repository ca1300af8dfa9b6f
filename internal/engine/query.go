package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/store/layout"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// mostQueryWords is a bound because each word is looked for in the whole of each goal.
const mostQueryWords = 500

// Query selects plans. The zero value selects all of the principal's.
type Query struct {
	// Text keeps plans whose id, goal or workspace's name has each of its words, in any case.
	Text string
	// Here keeps this workspace's plans, and Open those that are not closed.
	Here, Open bool
	// ClosedBefore, if set, keeps the closed plans that last changed before it.
	ClosedBefore time.Time
	// Skip and Limit choose a page. A zero Limit is none.
	Skip, Limit int
}

// List returns plans: open ones first, this workspace's first among those and
// among the closed, and otherwise the newest first. It reads no more of the
// store than the page needs.
func (e *Engine) List(ctx context.Context, q Query) ([]plan.Header, error) {
	var found []plan.Header
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(q.Text))))
	if len(words) > mostQueryWords {
		return nil, plan.Refuse(plan.TooLarge, "query", "It has %d different words, and the limit is %d. "+
			"Send a few words of the goal.", len(words), mostQueryWords)
	}
	full := func() bool { return q.Limit > 0 && len(found) >= q.Limit }
	err := e.read(ctx, func(t *txn) error {
		for _, part := range []struct{ closed, here bool }{{false, true}, {false, false}, {true, true}, {true, false}} {
			if full() || q.Open && part.closed || q.Here && !part.here {
				continue
			}
			tag := layout.TagState(t.who.Tenant, part.closed)
			if part.here {
				tag = layout.TagHere(t.who.Tenant, e.Place.Workspace, part.closed)
			}
			err := t.Headers(tag, func(h plan.Header) bool {
				if (h.Workspace == e.Place.Workspace) != part.here || !t.matches(h, words) {
					return true
				}
				if !q.ClosedBefore.IsZero() && !closedBefore(h, q.ClosedBefore) {
					return true
				}
				if q.Skip--; q.Skip < 0 {
					h.Secret = ""
					found = append(found, h)
				}
				return !full()
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return found, err
}

func (t *txn) matches(h plan.Header, words []string) bool {
	if len(words) == 0 {
		return true
	}
	goal := h.Headline
	if strings.HasSuffix(goal, "…") {
		goal = t.Charter(h.ID).Goal
	}
	haystack := strings.ToLower(h.ID + "\n" + filepath.Base(h.Workspace) + "\n" + goal)
	for _, word := range words {
		if !strings.Contains(haystack, word) {
			return false
		}
	}
	return true
}

// Resolve returns the id of the one plan whose id starts with prefix.
func (e *Engine) Resolve(ctx context.Context, prefix string) (string, error) {
	var ids []string
	err := e.read(ctx, func(t *txn) error {
		_, unknown := t.loadOwn(prefix)
		if unknown == nil {
			ids = []string{prefix}
		}
		if !plan.Problems(unknown).Has(plan.UnknownPlan) || prefix == "" {
			return unknown
		}
		for _, closed := range []bool{false, true} {
			err := t.Headers(layout.TagState(t.who.Tenant, closed), func(h plan.Header) bool {
				if strings.HasPrefix(h.ID, prefix) {
					ids = append(ids, h.ID)
				}
				return true
			})
			if err != nil {
				return err
			}
		}
		switch len(ids) {
		case 0:
			return plan.Refuse(plan.UnknownPlan, "", "No plan's id starts with %s.", text.Quote(prefix)).
				Advise(remedy.FindPlan{})
		case 1:
			return nil
		}
		return plan.Refuse(plan.UnknownPlan, "", "Several plans start with %s: %s. Give more of the id.", text.Quote(prefix), text.List(ids))
	})
	if err != nil {
		return "", err
	}
	return ids[0], nil
}

// Overview sums a plan up.
func (e *Engine) Overview(ctx context.Context, id string) (overview plan.Overview, err error) {
	err = e.View(ctx, id, func(p *plan.Plan, now time.Time) error {
		overview = p.Overview(now)
		return nil
	})
	return overview, err
}

// Document reads a whole plan.
func (e *Engine) Document(ctx context.Context, id string) (doc *plan.Document, err error) {
	err = e.ViewWhole(ctx, id, func(p *plan.Plan, _ time.Time) error {
		doc = p.Document()
		return nil
	})
	return doc, err
}
