package prompts

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Step names the prompt of one model role.
type Step string

// The prompts that can be overridden.
const (
	PlanStep      Step = "PlanStep"
	ReviewStep    Step = "ReviewStep"
	ExecuteStep   Step = "ExecuteStep"
	ReplanStep    Step = "ReplanStep"
	AggregateStep Step = "AggregateStep"
)

var roleSteps = []Step{PlanStep, ReviewStep, ExecuteStep, ReplanStep, AggregateStep}

// variables returns what the step's templates may use. No variable of
// ReplanStep holds a result: the replanner must never read one.
func (s Step) variables() []string {
	switch s {
	case PlanStep:
		return []string{"task"}
	case ReviewStep:
		return []string{"task", "plan"}
	case ExecuteStep:
		return []string{"task", "step", "previous_results"}
	case ReplanStep:
		return []string{"task", "plan", "trigger"}
	case AggregateStep:
		return []string{"task", "results"}
	}
	return nil
}

// Prompt is a system message and a user message, or the templates for them.
type Prompt struct {
	System string
	User   string
}

// Overrides replace the embedded templates, half by half. An empty half keeps
// what was there.
type Overrides struct {
	// Dir holds PlanAndSolveAgent/<Step>/system.md and user.md.
	Dir string
	// Steps take precedence over Dir.
	Steps map[Step]Prompt
	// CustomInstructions end every system message, as they are written.
	CustomInstructions string
}

// Roles holds the templates of every model role.
type Roles struct {
	templates map[Step]Prompt
	custom    string
}

// LoadRoles applies the overrides to the embedded templates. Its error lists
// every unknown step and variable.
func LoadRoles(overrides Overrides) (*Roles, error) {
	roles := &Roles{templates: map[Step]Prompt{}, custom: strings.TrimSpace(overrides.CustomInstructions)}
	for _, step := range roleSteps {
		roles.templates[step] = Prompt{System: embeddedRole(step, "system"), User: embeddedRole(step, "user")}
	}
	var problems []error
	if overrides.Dir != "" {
		problems = append(problems, roles.overrideFromDir(overrides.Dir))
	}
	for _, step := range slices.Sorted(maps.Keys(overrides.Steps)) {
		problems = append(problems, roles.override(step, overrides.Steps[step], "prompt_overrides."+string(step)))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return roles, nil
}

func embeddedRole(step Step, part string) string { return read("roles/" + string(step) + "/" + part) }

func (r *Roles) override(step Step, with Prompt, source string) error {
	template, known := r.templates[step]
	if !known {
		return fmt.Errorf("%s: there is no prompt named %s; the prompts are %s", source, step, strings.Trim(fmt.Sprint(roleSteps), "[]"))
	}
	var problems []error
	replace := func(half string, old *string, text string) {
		if text = strings.TrimSpace(text); text == "" {
			return
		}
		*old = text
		for _, name := range unknownVariables(text, step.variables()) {
			problems = append(problems, fmt.Errorf("%s: the %s prompt uses the unknown variable {%s}; %s has {%s}, and {{ writes a brace",
				source, half, name, step, strings.Join(step.variables(), "}, {")))
		}
	}
	replace("system", &template.System, with.System)
	replace("user", &template.User, with.User)
	r.templates[step] = template
	return errors.Join(problems...)
}

// Render fills in the step's templates. Whatever was overridden, the system
// message goes on with the form of the reply, the notes and the custom
// instructions.
func (r *Roles) Render(step Step, values map[string]string, notes ...string) Prompt {
	template := r.templates[step]
	lookUp := func(name string) string { return values[name] }
	system := slices.Concat([]string{expand(template.System, lookUp), embeddedRole(step, "reply")}, notes, []string{r.custom})
	system = slices.DeleteFunc(system, func(part string) bool { return part == "" })
	return Prompt{System: strings.Join(system, "\n\n"), User: expand(template.User, lookUp)}
}
