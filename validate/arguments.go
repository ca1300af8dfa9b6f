package validate

import (
	"encoding/json"
	"slices"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/plan"
)

var (
	createSchema    = lazySchema("create_plan")
	executeSchema   = lazySchema("execute_step")
	updateSchema    = lazySchema("update_plan")
	aggregateSchema = lazySchema("aggregate")
	getSchema       = lazySchema("get_plan")
)

// CreateArgs are the arguments of create_plan.
type CreateArgs struct {
	plan.Draft
	Start bool   `json:"start"`
	Agent string `json:"agent"`
	// Domain and Problem are PDDL, whose solution is to be the steps.
	Domain  string `json:"domain"`
	Problem string `json:"problem"`
	// File is the path of a plan file to link.
	File string `json:"file"`
	// Template names a template, and Vars is an object with the values of its variables.
	Template string          `json:"template"`
	Vars     json.RawMessage `json:"vars"`
}

// CreatePlan reads the arguments of create_plan. With a refusal it still
// returns what it could read, in which the engine may find more problems.
func CreatePlan(raw json.RawMessage) (CreateArgs, error) {
	var args CreateArgs
	problems := read(raw, createSchema(), &args)
	if !slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Where == "goal" || p.Where == "" }) {
		problems = append(oneSource(args), problems...)
	}
	if problems == nil {
		problems = formalArguments(args)
	}
	for i, step := range args.Steps {
		problems = append(problems, outputSchema(step.OutputSchema, schema.Member(schema.Item("steps", i), "output_schema"))...)
		problems = append(problems, call(step.Call, schema.Member(schema.Item("steps", i), "call"))...)
	}
	return args, problems.Err()
}

// ExecuteArgs are the arguments of execute_step. With no Status they take a step.
type ExecuteArgs struct {
	PlanID string `json:"plan_id"`
	plan.Report
	Agent string `json:"agent"`
	Dir   string `json:"dir"`
	// Wait makes a call that finds nothing to take wait for something.
	Wait bool `json:"wait"`
	Auto bool `json:"auto"`
}

// ExecuteStep reads the arguments of execute_step.
func ExecuteStep(raw json.RawMessage) (ExecuteArgs, error) {
	var args ExecuteArgs
	problems := read(raw, executeSchema(), &args)
	for i, problem := range problems {
		if problem.Where == "status" {
			problems[i].Message += ` To take a step, leave status out; to skip or reopen one, call update_plan with op "skip" or "reopen".`
		}
	}
	problems = append(problems, args.nameSteps()...)
	if args.Status == plan.InProgress && args.Result == "" && args.StepID != "" && args.StepIDs == nil {
		args.Status = "" // with nothing to note, it can only mean to take the step
	}
	if args.Status == plan.InProgress && args.Unexpected {
		problems.Add(plan.InvalidArguments, "unexpected", "It cannot go with a note. Leave it out, and call update_plan if later steps are wrong.")
	}
	if args.Status == "" {
		if args.Result != "" || args.Evidence != "" || args.Output != nil && string(args.Output) != "{}" || args.Unexpected {
			problems.Add(plan.InvalidArguments, "status", "A report needs a status: completed, in_progress, failed, blocked, needs_input or needs_approval. To take a step, leave out result, evidence, output and unexpected.")
		}
		return args, problems.Err()
	}
	if args.StepID == "" {
		problems.Add(plan.InvalidArguments, "step_id", "A report must name its step.")
	}
	if args.Result == "" && args.Status == plan.InProgress {
		problems.Add(plan.InvalidArguments, "result", "It holds the note to save. To take a step, leave status out.")
	} else if args.Result == "" {
		problems.Add(plan.InvalidArguments, "result", "A report needs one: what was done or found, or what went wrong.")
	}
	if args.Auto {
		problems.Add(plan.InvalidArguments, "auto", "It has the model do a step, so it cannot go with a status. Leave one of them out.")
	}
	return args, problems.Err()
}

// nameSteps leaves StepID as the first step named, and StepIDs set only if there are several.
func (a *ExecuteArgs) nameSteps() plan.Refusal {
	switch {
	case len(a.StepIDs) > maxStepsAtOnce:
		return plan.Refuse(plan.TooLarge, "step_ids", "It has %d ids, and the limit is %d.", len(a.StepIDs), maxStepsAtOnce)
	case len(a.StepIDs) > 0 && a.StepID != "" && !slices.Contains(a.StepIDs, a.StepID):
		return plan.Refuse(plan.InvalidArguments, "step_ids", "It takes the place of step_id. Put every id in it.")
	case len(a.StepIDs) > 1 && a.Status == "":
		return plan.Refuse(plan.InvalidArguments, "step_ids",
			"It reports steps, so it needs status and result. Steps need not be taken first.")
	case len(a.StepIDs) > 0:
		a.StepID = a.StepIDs[0]
	}
	if len(a.StepIDs) < 2 {
		a.StepIDs = nil
	}
	return nil
}

// AggregateArgs are the arguments of aggregate.
type AggregateArgs struct {
	PlanID  string `json:"plan_id"`
	Answer  string `json:"answer"`
	Partial bool   `json:"partial"`
	Agent   string `json:"agent"`
	Auto    bool   `json:"auto"`
	Cursor  string `json:"cursor"`
}

// Aggregate reads the arguments of aggregate.
func Aggregate(raw json.RawMessage) (AggregateArgs, error) {
	var args AggregateArgs
	problems := read(raw, aggregateSchema(), &args)
	if args.Auto && args.Answer != "" {
		problems.Add(plan.InvalidArguments, "auto", "It has the model write the answer, so it cannot go with one. Leave one of them out.")
	}
	return args, problems.Err()
}

// GetArgs are the arguments of get_plan.
type GetArgs struct {
	PlanID  string `json:"plan_id"`
	StepID  string `json:"step_id"`
	History bool   `json:"history"`
	Query   string `json:"query"`
	Agent   string `json:"agent"`
	Cursor  string `json:"cursor"`
}

// GetPlan reads the arguments of get_plan.
func GetPlan(raw json.RawMessage) (GetArgs, error) {
	var args GetArgs
	problems := read(raw, getSchema(), &args)
	return args, problems.Err()
}
