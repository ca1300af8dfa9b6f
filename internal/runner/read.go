package runner

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Each reader turns a reply into the arguments of a tool and has the tool's
// own validator read them. It passes on only the keys that its role may set.

func unreadable(form string) plan.Refusal {
	return plan.Refuse(plan.InvalidArguments, "", "It holds no valid JSON object of the form %s.", form)
}

// readSteps reads a planner's reply: {"steps": […]}, the bare list, or a numbered list.
func readSteps(reply string) ([]plan.DraftStep, plan.Refusal) {
	var steps json.RawMessage
	if bare := unfenced(reply); strings.HasPrefix(bare, "[") && json.Valid([]byte(bare)) {
		steps = json.RawMessage(bare)
	} else if found, ok := findObject(reply, "steps"); ok {
		steps = found["steps"]
	} else if listed := numberedList(reply); listed != nil {
		steps = encode(listed)
	} else {
		return nil, unreadable(`{"steps": […]}`)
	}
	args, err := validate.CreatePlan(object{"goal": encode("-"), "steps": steps}.json())
	if err == nil && len(args.Steps) == 0 {
		return nil, plan.Refuse(plan.StepsRequired, "steps", "A plan needs at least one step.")
	}
	return args.Steps, plan.Problems(err)
}

var reportFields = []string{"status", "result", "evidence", "output", "unexpected"}

// readReport reads an executor's reply. One that is no report is the result of
// a completed step.
func readReport(reply string, wantsOutput bool) (plan.Report, plan.Refusal) {
	found, whole := wholeObject(reply)
	embedded, ok := findObject(reply, "status", "result")
	switch bare := unfenced(reply); {
	case whole && (found.has("status") || found.has("result")):
	case ok:
		found = embedded
	case whole && wantsOutput:
		found = object{"result": found.json(), "output": found.json()}
	case !whole && strings.HasPrefix(bare, "{") && strings.Contains(bare, "status"), looksLikeBrokenReport(reply):
		// Taking this for plain text could turn a failure into a success.
		return plan.Report{}, unreadable(`{"status": …, "result": …}`)
	default:
		found = object{"result": encode(reply)}
	}

	arguments := found.pick(reportFields...)
	arguments["plan_id"], arguments["step_id"] = encode("-"), encode("-")
	if found.text("status") == "" && found.text("reason") == "" {
		arguments["status"] = encode(plan.Completed)
	}
	if found.text("result") == "" {
		arguments["result"] = encode(cmp.Or(found.text("output"), found.text("reason")))
	}
	args, err := validate.ExecuteStep(arguments.json())
	problems := plan.Problems(err)
	if args.Status == "" || slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Where == "status" }) {
		// The validator's advice, to leave it out, is for hosts.
		problems = slices.DeleteFunc(problems, func(p plan.Problem) bool { return p.Where == "status" })
		problems.Add(plan.InvalidArguments, "status", "It must be completed, failed, blocked or needs_approval.")
	}
	if args.Status != plan.Completed || args.Unexpected {
		args.Reason = knownReason(found.text("reason"))
	}
	return args.Report, problems
}

// looksLikeBrokenReport finds a report among prose that is not valid JSON.
func looksLikeBrokenReport(reply string) bool {
	_, valid := findObject(reply, "status")
	return !valid && strings.Contains(reply, `"status":`) && strings.Contains(reply, `"result":`) && !json.Valid([]byte(unfenced(reply)))
}

func knownReason(given string) string {
	if given == "" {
		return ""
	}
	if i := slices.IndexFunc(executorReasons, func(known string) bool { return text.Fold(known) == text.Fold(given) }); i >= 0 {
		return executorReasons[i]
	}
	return reasonOther
}

// readRevision reads a replanner's reply. No changes mean carry on.
func readRevision(reply string) (plan.Update, plan.Refusal) {
	found, ok := findObject(reply, "changes")
	if !ok {
		// Changes under another name must not pass for none.
		if found, ok = wholeObject(reply); !ok || len(found.pick("explanation")) < len(found) {
			return plan.Update{}, unreadable(`{"explanation": …, "changes": […]}`)
		}
	}
	explanation := cmp.Or(found.text("explanation"), "The replanner gave no explanation.")
	if changes := strings.Join(strings.Fields(found.text("changes")), ""); changes == "" || changes == "[]" {
		return plan.Update{Explanation: explanation}, nil
	}
	args, err := validate.UpdatePlan(object{"plan_id": encode("-"), "explanation": encode(explanation), "changes": found["changes"]}.json())
	return args.Update, plan.Problems(err)
}

// readReview returns a reviewer's objections, or nothing if it approves. Plain
// text that does not start by approving is an objection.
func readReview(reply string) string {
	if found, ok := findObject(reply, "approved"); ok {
		if strings.EqualFold(found.text("approved"), "true") {
			return ""
		}
		return cmp.Or(found.text("feedback"), reply)
	}
	opening, _, _ := strings.Cut(strings.NewReplacer("!", ".", "\n", ".", "*", "").Replace(reply), ".")
	if slices.Contains([]string{"approve", "approved", "ok", "lgtm", "looksgood"}, text.Fold(opening)) {
		return ""
	}
	return reply
}
