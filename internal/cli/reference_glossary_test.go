package cli

// glossary has the reference's words for what the code names and does not explain: arguments that the schemas leave
// bare to save tokens, and the files' tables. The reference's test fails for an entry too few or too many.
var glossary = map[string]string{
	"plan_id":     "The plan",
	"agent":       "Your name, if agents work in parallel",
	"cursor":      "From a reply that was cut, to get the rest",
	"constraints": "Text that goes with every brief",

	"create_plan.goal":            "Required, unless `file` or `template` gives it",
	"create_plan.steps":           "Left out, a planning model writes them",
	"create_plan.steps[].title":   "What to do",
	"create_plan.steps[].details": "How to do it",
	"create_plan.steps[].tools":   "The tools that the executor should use",
	"create_plan.start":           "Also take the first ready step",
	"create_plan.approval":        "Hold the plan, and each revision, for a person",

	"execute_step.step_id":  "The step to take or report. Default for a take: the one in hand, or else the first ready.",
	"execute_step.result":   "What came of it: required with `status`. With `needs_input`, the question for the user.",
	"execute_step.evidence": "What shows that `done_when` is met",
	"execute_step.output":   "A value that matches the step's `output_schema`",
	"execute_step.take_next": "Hand over the next ready step. " +
		"Default: yes, unless the agent chose the reported step with `step_id`.",

	"update_plan.explanation": "Why; required with `changes`",
	"update_plan.changes":     "Applied in order, all or nothing",
	"update_plan.goal":        "A new goal",
	"update_plan.revision":    "Refuse the update unless this is the current revision",
	"update_plan.plan":        "A whole to-do list, in place of `changes`",
	"update_plan.plan[].step": "An item's text, by which it is matched",

	"aggregate.answer": "The final answer, which closes the plan",

	"get_plan.step_id": "Read all of this step",
	"get_plan.history": "Read the history",
	"get_plan.query":   "List the plans that have all of these words",

	"checks.NAME.run":          "The program and its arguments. No shell reads them.",
	"checks.NAME.review":       "In place of `run`: the reviewer, a host or `model`",
	"checks.NAME.instructions": "Added to that reviewer's prompt",
	"checks.NAME.timeout":      "How long it may take; a command gets 10 minutes by default",
	"checks.NAME.required":     "Every plan must pass it to be completed",
	"checks.NAME.protect":      "Patterns of files that a plan may not change without approval",
	"setup":                    "The command that prepares a run's new worktree",
	"policy.approve_plans":     "Every plan waits for a person",
	"policy.approve_commands":  "Commands, such as `git push`, that hooks deny outside a step approved for them",
	"policy.free_tools":        "Tools that may take values from other steps without approval",
	"notify": "A command that gets `{event, plan_id, step_id, text}` on standard input " +
		"when a person is needed, or a run pauses or ends",
	"hosts.NAME.run":  "Another host's command, with `{mcp_config}` for its servers. The prompt is on standard input.",
	"hosts.NAME.kind": "In place of `run`: a built-in host",
	"hosts.NAME.args": "More arguments for that host",

	"models.NAME.model": "The model's name. NAME is `planning`, `review`, `execution`, `aggregation` " +
		"(or `documentation`), or `default` for what a role leaves out.",
	"models.NAME.base_url":         "The endpoint. Default: `OPENAI_BASE_URL`, or else OpenAI's.",
	"models.NAME.api_key_env":      "The variable that holds the key. Default: `OPENAI_API_KEY`.",
	"models.NAME.api_key_file":     "A file that holds the key, if that variable is not set",
	"models.NAME.temperature":      "From 0 to 2; sent only when set",
	"models.NAME.max_tokens":       "Sent only when set",
	"models.NAME.reasoning_effort": "Sent only when set",
	"models.NAME.timeout":          "The limit on one attempt at a call. Default: 5 minutes.",
	"custom_instructions":          "Text that is added to the models' prompts",
	"prompt_overrides.NAME.NAME":   "Replaces the `system` or `user` half of a prompt",
}
