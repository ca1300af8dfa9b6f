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

var reportFields = []string{"result", "evidence", "status", "output", "unexpected"}

// readReport reads an executor's reply. One that is no report is the result of
// a completed step.
func readReport(reply string, wantsOutput bool) (plan.Report, plan.Refusal) {
	found, problems := findReport(reply, wantsOutput)
	if problems != nil {
		return plan.Report{}, problems
	}
	arguments := found.pick(reportFields...)
	arguments["plan_id"], arguments["step_id"] = text.JSON("-"), text.JSON("-")
	if found.text("status") == "" && found.text("reason") == "" {
		arguments["status"] = text.JSON(plan.Completed)
	}
	if found.text("result") == "" {
		arguments["result"] = text.JSON(cmp.Or(found.text("output"), found.text("reason")))
	}
	args, err := validate.ExecuteStep(arguments.json())
	problems = plan.Problems(err)
	if args.Status == "" || args.Status == plan.InProgress || slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Where == "status" }) {
		// The validator's advice, to leave it out, is for hosts.
		problems = slices.DeleteFunc(problems, func(p plan.Problem) bool { return p.Where == "status" })
		problems.Add(plan.InvalidArguments, "status", "It must be completed, failed, blocked, needs_input or needs_approval.")
	}
	if args.Status != plan.Completed || args.Unexpected {
		args.Reason = knownReason(found.text("reason"))
	}
	if json.Unmarshal(found["wanted_tools"], &args.WantedTools) != nil {
		args.WantedTools = append(args.WantedTools, strings.Fields(found.text("wanted_tools"))...)
	}
	return args.Report, problems
}

// findReport refuses what would turn a failure into a success if it were taken
// for plain text.
func findReport(reply string, wantsOutput bool) (object, plan.Refusal) {
	whole, isWhole := wholeObject(reply)
	if report := whole.lowered(); report.has("status") || report.has("result") {
		return report, nil
	}
	for _, account := range []string{"result", "reason"} {
		if report, ok := findObject(reply, "status", account); ok {
			return report, nil
		}
	}
	switch {
	case spellsToolCall(reply):
		return nil, plan.Refuse(plan.InvalidArguments, "", "It spells out a tool call as text, so no tool was called. Make a real tool call, or report on the step.")
	case admitsFailure(reply), !isWhole && isBrokenReport(reply):
		return nil, unreadable(`{"status": …, "result": …}`)
	case isWhole && wantsOutput:
		return object{"result": whole.json(), "output": whole.json()}, nil
	}
	return object{"result": text.JSON(reply)}, nil
}

// spellsToolCall knows the forms that reach us when an endpoint fails to parse
// a model's call.
func spellsToolCall(reply string) bool {
	_, withArguments := findObject(reply, "name", "arguments")
	_, withParameters := findObject(reply, "name", "parameters")
	marks := []string{"<tool_call>", "<function=", "<invoke name=", "[TOOL_CALLS]", "<|python_tag|>"}
	return withArguments || withParameters || slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(reply, mark) })
}

const (
	failedPattern  = `status["'*\s]*:["'*\s]*(?:failed|blocked|needs.approval|needs.input)\b`
	accountPattern = `(?:result|reason)["'*\s]*:`
)

var failureStatus = text.LazyRegexp(`(?ims)^[-#* ]*` + failedPattern + `|` + failedPattern + `.*` + accountPattern + `|` + accountPattern + `.*` + failedPattern)

// admitsFailure finds a report of no success in a form of the model's own, such
// as Markdown or an object inside another.
func admitsFailure(reply string) bool { return failureStatus().MatchString(reply) }

// isBrokenReport finds a report that is not valid JSON.
func isBrokenReport(reply string) bool {
	bare := unfenced(reply)
	if strings.HasPrefix(bare, "{") && (strings.Contains(bare, "status") || strings.Contains(bare, `"result"`)) {
		return true
	}
	_, valid := findObject(reply, "status")
	return !valid && strings.Contains(reply, `"status":`) && strings.Contains(reply, `"result":`) && !json.Valid([]byte(bare))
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
