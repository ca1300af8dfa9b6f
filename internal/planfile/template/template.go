package template

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// placeholder is a variable, or with "!" the same text less one "!".
var placeholder = text.LazyRegexp(`\{\{(!*) *([\p{L}_][\p{L}\p{N}_-]*) *\}\}`)

// lookalike is what an author may take for a variable. It leaves out Go's {{.Name}} and GitHub's ${{ a.b }}.
var lookalike = text.LazyRegexp(`(?:^|[^$])(\{\{ *[\p{L}\p{N}_\\][^{}\n]{0,60}\}\})`)

// maxFilledBytes bounds what all the values together add to a plan.
const maxFilledBytes = 4 << 20

// Template is a plan that has been read, with its variables still in its texts. Values are put in
// after reading, so that none can add a step or change a gate.
type Template struct {
	name     string
	draft    plan.Draft
	vars     []string
	warnings []string
}

// prose points at the texts that a variable may stand in.
func prose(draft *plan.Draft) []*string {
	texts := []*string{&draft.Goal, &draft.Constraints}
	for i := range draft.Steps {
		s := &draft.Steps[i]
		texts = append(texts, &s.Title, &s.Details, &s.DoneWhen, &s.Section)
	}
	return texts
}

// fixedPart is the rest of a step, as JSON.
func fixedPart(step plan.DraftStep) string {
	step.Title, step.Details, step.DoneWhen, step.Section = "", "", "", ""
	return string(text.JSON(step))
}

func variablesIn(s string) (names []string) {
	for _, match := range placeholder().FindAllStringSubmatch(s, -1) {
		if match[1] == "" {
			names = append(names, match[2])
		}
	}
	return names
}

// findVariables lists them in order, and refuses one anywhere but in prose.
func (t *Template) findVariables() error {
	seen := map[string]bool{}
	var left []string
	for _, s := range prose(&t.draft) {
		for _, name := range variablesIn(*s) {
			if !seen[name] {
				seen[name], t.vars = true, append(t.vars, name)
			}
		}
		for _, match := range lookalike().FindAllStringSubmatch(*s, -1) {
			if found := match[1]; !placeholder().MatchString(found) && !seen[found] {
				seen[found], left = true, append(left, found)
			}
		}
	}
	if left != nil {
		t.warnings = append(t.warnings,
			"A variable's name has only letters, digits, _ and -, so these stay as they are: "+text.List(left)+".")
	}
	for _, step := range t.draft.Steps {
		if names := variablesIn(fixedPart(step)); names != nil {
			return fmt.Errorf("step %s has {{%s}} in its id, a gate, its tools or its call, "+
				"which no value may change; variables go in the goal, constraints, title, details and done_when",
				text.Quote(step.ID), names[0])
		}
	}
	return nil
}

// Fill returns the plan with these values, and any warnings on the file. What charter gives is laid over it:
// another goal, more constraints, or the need for approval.
func (t *Template) Fill(values map[string]string, charter plan.Draft) (plan.Draft, []string, error) {
	if err := t.refuseValues(values); err != nil {
		return plan.Draft{}, nil, err
	}
	// The plan is filled in as JSON, in one pass, so that a value is never searched for variables.
	room := maxFilledBytes
	filled := placeholder().ReplaceAllStringFunc(string(text.JSON(t.draft)), func(found string) string {
		match := placeholder().FindStringSubmatch(found)
		if match[1] != "" {
			return strings.Replace(found, "!", "", 1)
		} else if room -= len(values[match[2]]); room < 0 {
			return ""
		}
		return escaped(values[match[2]])
	})
	if room < 0 {
		return plan.Draft{}, nil, plan.Refuse(plan.TooLarge, "vars", "They would add over %d MiB.", maxFilledBytes>>20)
	}
	var draft plan.Draft
	if err := json.Unmarshal([]byte(filled), &draft); err != nil {
		return plan.Draft{}, nil, err
	}
	draft.Goal, draft.Approval = cmp.Or(charter.Goal, draft.Goal), draft.Approval || charter.Approval
	draft.Constraints = strings.TrimSpace(draft.Constraints + "\n\n" + charter.Constraints)
	_, err := validate.CreatePlan(text.JSON(asArguments(draft))) // for the limits on texts
	return draft, t.warnings, err
}

// escaped is a value as it stands within a string of JSON.
func escaped(value string) string {
	quoted := strings.TrimSpace(string(text.JSON(value)))
	return quoted[1 : len(quoted)-1]
}

func (t *Template) refuseValues(values map[string]string) error {
	var problems plan.Refusal
	for _, name := range t.vars {
		if text.Blank(values[name]) {
			problems.Add(plan.InvalidArguments, "vars", "The template %s needs a value for %s.",
				text.Quote(t.name), text.Quote(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(t.vars, name) {
			problems.Add(plan.InvalidArguments, "vars", "The template %s has no variable %s.%s",
				text.Quote(t.name), text.Quote(name), text.Suggest(name, t.vars))
		}
	}
	return problems.Err()
}

// Values reads create_plan's vars. A number or a flag counts as the text that it is written with.
func Values(raw json.RawMessage) (map[string]string, error) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(raw, &members) // the schema has made sure of an object, if there is anything
	values := map[string]string{}
	for name, member := range members {
		var value string
		if member[0] == '[' || member[0] == '{' {
			return nil, plan.Refuse(plan.InvalidArguments, "vars", "The value of %s must be a text.", text.Quote(name))
		} else if json.Unmarshal(member, &value) != nil {
			value = string(member)
		}
		values[name] = value
	}
	return values, nil
}
