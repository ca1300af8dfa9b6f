package advice

// StartFromTemplate is a template's prompt, up to the arguments.
const StartFromTemplate = "Carry out a procedure with planstep. Do each step that you are handed, report it with " +
	"execute_step, and follow each reply's next until the plan is closed. Begin by calling create_plan with exactly " +
	"these arguments, which bring the steps:\n\n"
