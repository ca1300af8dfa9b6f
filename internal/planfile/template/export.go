package template

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// draftOf keeps what a plan's author wrote, but for the steps that were skipped.
func draftOf(doc *plan.Document) plan.Draft {
	steps := map[string]plan.DocumentStep{}
	for _, s := range doc.Steps {
		steps[s.ID] = s
	}
	gone := func(id string) bool {
		for ; id != ""; id = steps[id].Parent {
			if steps[id].Status == plan.Skipped {
				return true
			}
		}
		return false
	}
	draft := plan.Draft{Goal: doc.Goal, Constraints: doc.Constraints, Approval: doc.Approval}
	for _, s := range doc.Steps {
		if !gone(s.ID) {
			dependsOn := slices.DeleteFunc(append([]string{}, s.DependsOn...), gone)
			draft.Steps = append(draft.Steps,
				plan.DraftStep{ID: s.ID, Parent: s.Parent, Spec: s.Spec, DependsOn: dependsOn})
		}
	}
	return draft
}

// asArguments leaves out what create_plan does not take.
func asArguments(draft plan.Draft) plan.Draft {
	draft.Steps = slices.Clone(draft.Steps)
	for at := range draft.Steps {
		draft.Steps[at].Filing = plan.Filing{}
	}
	return draft
}

// Export writes a plan as a template, with no results. Wherever its prose has one of the values, the
// template has that variable. It warns of a value that stays in a gate.
func Export(doc *plan.Document, values map[string]string) (_ string, warnings []string, _ error) {
	literal := placeholder().ReplaceAllFunc(text.JSON(asArguments(draftOf(doc))), func(found []byte) []byte {
		return append([]byte("{{!"), found[len("{{"):]...)
	})
	var draft plan.Draft
	if err := json.Unmarshal(literal, &draft); err != nil {
		return "", nil, err
	} else if len(draft.Steps) == 0 {
		return "", nil, errors.New("every step of the plan was skipped, so there is nothing to make a template of")
	}
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(len(values[b])-len(values[a]), strings.Compare(a, b)) // "1.4.0" before "1.4"
	})
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, values[name], "{{"+name+"}}")
	}
	replacer := strings.NewReplacer(pairs...)
	for _, s := range prose(&draft) {
		*s = replacer.Replace(*s)
	}
	used := variablesIn(string(text.JSON(draft)))
	for _, name := range names {
		if !slices.Contains(used, name) || text.Blank(values[name]) {
			return "", nil, fmt.Errorf("%s cannot be made a variable: it needs a name of letters and digits, "+
				"and a value that the plan's texts have", text.Quote(name))
		}
		if ids := stepsFixing(draft, values[name]); ids != nil {
			warnings = append(warnings, fmt.Sprintf("%s stays as it is in the gates, tools or call of %s, "+
				"where no variable may stand.", text.Quote(values[name]), text.List(ids)))
		}
	}
	exported, err := export.JSON(draft)
	return exported, warnings, err
}

// stepsFixing returns the steps that have a value where it cannot be made a variable.
func stepsFixing(draft plan.Draft, value string) (ids []string) {
	for _, step := range draft.Steps {
		if strings.Contains(fixedPart(plan.DraftStep{Spec: step.Spec}), escaped(value)) {
			ids = append(ids, step.ID)
		}
	}
	return ids
}
