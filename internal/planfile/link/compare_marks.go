package link

import (
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
)

var markOf = engine.MarkOf

func (c *comparison) compareMark(now *entry, was plan.Status) {
	mark, status := markOf(now.Mark), markOf(c.steps[now.Step].Status)
	switch {
	case mark == markOf(was) || mark == status:
	case mark == plan.Pending && (!now.Markable || c.unmarked): // nobody has taken a mark away
	case c.due[now.Step]: // the plan's own change is the later
		now.Mark = was
	case mark == plan.Pending && c.reach < confirmed, c.reach == unasked && !c.fresh[now.Step]:
		what := map[plan.Status]string{plan.Completed: "ticked", plan.Skipped: "marked skipped", plan.Pending: unticked}
		c.wait(what[mark], now.Step)
		now.Mark = was
	case mark == plan.Skipped:
		c.edits.Skipped = append(c.edits.Skipped, now.Step)
	case mark == plan.Pending:
		c.edits.Unticked = append(c.edits.Unticked, now.Step)
	default:
		if status == plan.Skipped {
			c.edits.Unticked = append(c.edits.Unticked, now.Step)
		}
		tick := plan.DocumentStep{ID: now.Step}
		tick.Result = "Marked done in " + c.v.name + "."
		if c.edits.Ticked = append(c.edits.Ticked, tick); c.v.committed[now.ID] {
			c.edits.Committed = append(c.edits.Committed, now.Step)
		}
	}
}

// comparePutOff also blocks again a deferred step that is edited, since an edit makes a step pending.
func (c *comparison) comparePutOff(now *entry, was, edited, unseen bool) {
	switch {
	case c.finished(now.Step):
	case now.PutOff && (edited && c.steps[now.Step].Status == plan.Blocked || !was && c.reach > unasked):
		c.edits.Deferred = append(c.edits.Deferred, now.Step)
	case now.PutOff == was || unseen && was:
	case c.reach > unasked:
		c.edits.Resumed = append(c.edits.Resumed, now.Step)
	default:
		c.wait("put off or resumed", now.Step)
		now.PutOff = was
	}
}
