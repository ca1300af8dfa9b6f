package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

func TestModelsWriteAndAreShownEveryTextField(t *testing.T) {
	for _, field := range plan.Fields() {
		assert.Contains(t, string(planShape(true).Schema), `"`+field.Name+`":`)
		assert.Contains(t, string(revisionShape(true).Schema), `"`+field.Name+`":`)
		if field.Kind() != plan.TextField {
			continue
		}
		written := map[string]string{"id": "a", "title": "Crack it"}
		written[field.Name] = "walnut"
		steps, problems := readSteps(`{"steps":[` + string(text.JSON(written)) + `]}`)
		require.Empty(t, problems)
		assert.Contains(t, describeStep(&plan.Brief{Spec: steps[0].Spec}), "walnut", field.Name)
		assert.Contains(t, jsonLines([]stepFacts{factsOf(plan.DocumentStep{Spec: steps[0].Spec})}), "walnut", field.Name)

		written["op"] = "edit"
		update, problems := readRevision(`{"changes":[` + string(text.JSON(written)) + `]}`)
		require.Empty(t, problems)
		assert.Equal(t, "walnut", field.Text(update.Changes[0].Spec))
	}
}
