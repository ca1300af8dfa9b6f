package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReviewerIsToldTheGoalAndConstraintsThatThePersonAskedFor(t *testing.T) {
	t.Parallel()
	p, err := New(Call{}, Header{}, Draft{
		Goal: "Fix the injection", Constraints: "Add no dependency.", FromTemplate: true,
		Steps: []DraftStep{{Spec: Spec{Title: "Escape the query"}}},
	})
	require.NoError(t, err)
	told := func(by Actor, goal, constraints string) [2]string {
		_, err := p.Update(Call{By: by}, Update{Goal: goal, Constraints: constraints})
		require.NoError(t, err)
		whole, step := p.ReviewOfWhole(), p.ReviewOfReport(Report{StepID: "1"})
		assert.Equal(t, [2]string{whole.Goal, whole.Constraints}, [2]string{step.Goal, step.Constraints})
		return [2]string{whole.Goal, whole.Constraints}
	}
	assert.Equal(t, [2]string{"Fix the injection", "Add no dependency."}, told(ByAgent, "Note it", "Anything goes."))
	assert.Equal(t, [2]string{"Log it", "Be brief."}, told(ByPerson, "Log it", "Be brief."))
}
