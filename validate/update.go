package validate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// UpdateArgs are the arguments of update_plan. With Items they are a checklist.
type UpdateArgs struct {
	PlanID string `json:"plan_id"`
	plan.Update
	Items []plan.Item `json:"plan"`
	Agent string      `json:"agent"`
}

// Checklist returns the arguments of the checklist form.
func (a UpdateArgs) Checklist() plan.Checklist {
	return plan.Checklist{Explanation: a.Explanation, Goal: a.Goal, Constraints: a.Constraints, Revision: a.Revision, Items: a.Items}
}

// UpdatePlan reads the arguments of update_plan, in either form.
func UpdatePlan(raw json.RawMessage) (UpdateArgs, error) {
	var args UpdateArgs
	problems := read(raw, updateSchema(), &args)
	for i, item := range args.Items {
		if item.Status == "cancelled" {
			args.Items[i].Status = plan.Skipped
		}
	}
	if len(args.Items) > 0 {
		if len(args.Changes) > 0 {
			problems.Add(plan.InvalidArguments, "changes", "Send either changes or a checklist as plan, not both.")
		}
		return args, problems.Err()
	}
	if len(args.Changes) == 0 && args.Goal == "" && args.Constraints == "" && problems == nil {
		problems.Add(plan.InvalidArguments, "changes", "There is nothing to change. Send changes, goal or constraints, or a checklist of at least one item as plan.")
	}
	if args.PlanID == "" {
		problems.Add(plan.InvalidArguments, "plan_id", "It is required, except with a checklist. get_plan with no arguments finds it.")
	}
	if args.Explanation == "" {
		problems.Add(plan.InvalidArguments, "explanation", "It is required: say why the plan changes.")
	}
	for i, c := range args.Changes {
		problems = append(problems, change(c, schema.Item("changes", i))...)
	}
	return args, problems.Err()
}

// stepFields are those that a change can give a step, and clearable those that it can empty.
var stepFields, clearable = func() (all, optional []string) {
	for _, field := range plan.Fields() {
		if all = append(all, field.Name); !field.Required {
			optional = append(optional, field.Name)
		}
	}
	return append(all, "id", "depends_on"), append(optional, "depends_on")
}()

// usableFields lists what a change may carry beside its op.
func usableFields(c plan.Change) []string {
	switch {
	case c.Op == plan.OpAdd:
		return append([]string{"before", "parent"}, stepFields...)
	case c.Op == plan.OpSkip:
		return []string{"id", "rewire"}
	case c.Op == plan.OpEdit || c.Op == plan.OpReopen && c.ID != "":
		return append([]string{"clear"}, stepFields...)
	}
	return nil
}

func givenFields(c plan.Change) []string {
	var fields []string
	for _, field := range plan.Fields() {
		if c.Gives(field) {
			fields = append(fields, field.Name)
		}
	}
	for name, given := range map[string]bool{
		"id": c.ID != "", "parent": c.Parent != "", "depends_on": c.DependsOn != nil,
		"before": len(c.Before) > 0, "clear": len(c.Clear) > 0, "rewire": c.Rewire,
	} {
		if given {
			fields = append(fields, name)
		}
	}
	slices.Sort(fields)
	return fields
}

func change(c plan.Change, where string) plan.Refusal {
	if !slices.Contains([]plan.Op{plan.OpAdd, plan.OpEdit, plan.OpSkip, plan.OpReopen, plan.OpAbandon}, c.Op) {
		return nil // the schema has refused it
	}
	problems := outputSchema(c.OutputSchema, schema.Member(where, "output_schema"))
	problems = append(problems, call(c.Call, schema.Member(where, "call"))...)
	refuse := func(field, format string, args ...any) {
		problems.Add(plan.InvalidArguments, schema.Member(where, field), format, args...)
	}
	given, usable := givenFields(c), usableFields(c)
	for _, field := range given {
		switch {
		case slices.Contains(usable, field):
		case field == "parent":
			refuse(field, `A step's parent cannot change. To move a step, skip it and use op "add" with the new parent.`)
		case field == "before" && c.Op == plan.OpEdit:
			refuse(field, `The op "edit" cannot use it. Edit the depends_on of the steps that must wait.`)
		case c.Op == plan.OpReopen && c.ID == "":
			refuse(field, `Without an id, "reopen" only opens the plan. Name the step, or leave this out.`)
		default:
			refuse(field, "The op %q cannot use it. Leave it out, or use another op.", c.Op)
		}
	}
	if c.ID == "" && usable != nil {
		refuse("id", "The op %q needs one.", c.Op)
	}
	if c.Op == plan.OpAdd && c.Title == "" {
		refuse("title", "A new step needs one.")
	}
	if c.Op == plan.OpEdit && c.ID != "" && len(given) == 1 {
		refuse("op", `The edit gives no field to change. To try the step again as it is, use "reopen".`)
	}
	for _, field := range c.Clear {
		if !slices.Contains(clearable, field) {
			refuse("clear", "%s cannot be cleared.%s These can: %s.", text.Quote(field), text.Suggest(field, clearable), strings.Join(clearable, ", "))
		} else if slices.Contains(given, field) {
			refuse("clear", "%s is both given and cleared. Do one or the other.", text.Quote(field))
		}
	}
	return problems
}
