package host

import (
	"context"
	"time"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

const (
	doStep = "Do one step of a plan that planstep keeps. Its brief is the JSON below, and the step is already yours. " +
		"Work within the goal, the constraints and any rules and messages, which are the user's. Do no other step.\n" +
		"Then report it with planstep's execute_step tool, as `next` says: leaving without a report counts as a " +
		"failure. In a long step, report in_progress now and then with a note of how far you are, from which a fresh " +
		"agent could go on. Later steps see only your result, so put in it what they need. Nobody reads this " +
		"conversation: to ask the user something, report needs_input, and if you lack a permission, report blocked " +
		"and name it. If the tests contradict the step, or it cannot be done, asking or reporting blocked is a good " +
		"outcome.\n"
	inPlace    = "If a check fails, mend the cause and report again."
	inWorktree = "Your working folder is a git worktree of your own, with all the work of finished steps. Other " +
		"agents work beside you in theirs, so change only what your step needs, and only here. Do not commit, stash, " +
		"switch branches or mark the plan's file: after you end, planstep commits your files, and runs the checks on " +
		"that. Run them yourself before you report, if you can. Files that git ignores are not kept. Do not ask " +
		"before you change a protected test: the user is asked at the end. If your step is to write tests that " +
		"fail as yet, change only tests and add no stub, even if they then do not compile, and report completed."
	writePlan = "Plan the task in the JSON below, and store the plan with planstep's create_plan tool, even if it " +
		"has one step. Read what you need to, but change nothing and do no step: each will go to a fresh agent that " +
		"sees only that step and its prerequisites' results. Give a step checks where they can show that it is done: " +
		"any that the JSON lists, or file:PATH for a file that must exist."
	revisePlan = "A plan that planstep keeps may need revising, for the reason in the JSON below. Planstep's get_plan " +
		"tool with plan_id and step_id shows a step's results and failures. If a change would reach the goal, make " +
		"it with the update_plan tool. If none would, or it is for the user to decide, change nothing. Do no step."
	writeAnswer = "No step is left in a plan that planstep keeps. From the results in the JSON below, write the final " +
		"answer to its goal, and store it with planstep's aggregate tool, giving plan_id and answer. Say plainly what " +
		"was skipped or is unverified. Do no other work."

	afterReport     = "Your report is stored, and the run goes on from here: end your turn."
	afterKeptReport = "The run has your report, and will check your files: change no more, and end your turn."
	beforeReport    = "These messages came while you worked, so your report was not taken. Heed them, and repeat it."
	afterPlan       = "The plan is stored, and the run will hand out its steps: end your turn."
	afterAnswer     = "The run has your answer, and will close the plan: end your turn."
	afterVerdict    = "Your verdict is stored: end your turn."
	sentBack        = "A reviewer has sent the new plan back. Mend what it rightly faults."
	afterRevision   = "The revision is stored. Go on with a step that you hold and did not change, or end your turn."
)

func prompt(instructions string, facts object) string {
	return prompts.WithFacts(instructions, facts.json())
}

// withRules adds the owner's rules, which only the reply that made the plan has stated.
func (t *task) withRules(ctx context.Context, facts object) object {
	rules := t.engine().DescribeRules(nil)
	if t.planID != "" {
		// A plan that cannot be read fails the host's own calls.
		_ = t.engine().View(ctx, t.planID, func(p *plan.Plan, _ time.Time) error {
			rules = t.engine().DescribeRules(p)
			return nil
		})
	}
	if rules == "" {
		return facts
	}
	return facts.with("rules", rules)
}
