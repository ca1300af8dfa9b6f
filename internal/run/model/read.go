package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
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
	if found, ok := findObject(reply, "steps"); ok {
		steps = found["steps"]
	} else if list, ok := findList(reply); ok {
		steps = list
	} else if listed := numberedList(reply); listed != nil && !strings.Contains(reply, `"steps":`) {
		// Beside JSON that is broken, a list is only the thinking that led to it.
		steps = text.JSON(listed)
	} else {
		return nil, unreadable(`{"steps": […]}`)
	}
	args, err := validate.CreatePlan(object{"goal": text.JSON("-"), "steps": steps}.json())
	if err == nil && len(args.Steps) == 0 {
		return nil, plan.Refuse(plan.StepsRequired, "steps", "A plan needs at least one step.")
	}
	return args.Steps, plan.Problems(err)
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
	args, err := validate.UpdatePlan(object{"plan_id": text.JSON("-"), "explanation": text.JSON(explanation), "changes": found["changes"]}.json())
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
