package planfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func filings(doc *plan.Document) (all []plan.Filing) {
	for _, step := range doc.Steps {
		all = append(all, step.Filing)
	}
	return all
}

func TestSectionsAndAsidesAreDataThatAnExportKeeps(t *testing.T) {
	t.Parallel()
	doc := readOne(t, lines("# Tea", "## Brew", "### Water", "- [ ] Boil", "- [ ] Filter (optional)", "  - [ ] Rinse",
		"- [ ] Descale (deferred)", "- [ ] Pour (blocked)", "## Rollback plan", "- [ ] Mop"))
	want := []plan.Filing{
		{Section: "Brew › Water"}, {Section: "Brew › Water", Aside: plan.Optional},
		{Section: "Brew › Water", Aside: plan.Optional}, {Section: "Brew › Water", Aside: plan.Deferred},
		{Section: "Brew › Water"}, {Section: "Rollback plan", Aside: plan.OnFailure},
	}
	assert.Equal(t, want, filings(doc))

	stored, err := plan.Import(plan.Call{}, plan.Header{}, doc)
	require.NoError(t, err)
	exported, err := export.JSON(stored.Document())
	require.NoError(t, err)
	assert.Equal(t, want, filings(readOne(t, exported)))

	assert.Equal(t, []plan.Filing{{Aside: plan.Deferred}, {}},
		filings(readOne(t, tasks(`1,"status":"deferred"`, `2,"status":"blocked"`))))
}

func TestOnlyAFileSetsAStepAside(t *testing.T) {
	t.Parallel()
	_, err := validate.CreatePlan([]byte(`{"goal":"g","steps":[{"title":"a","aside":"optional"}]}`))
	assert.ErrorContains(t, err, "aside")
	_, err = validate.UpdatePlan([]byte(`{"plan_id":"p","explanation":"e","changes":[{"id":"1","aside":"optional"}]}`))
	assert.ErrorContains(t, err, "aside")
	_, err = Parse([]byte(`{"goal":"g","steps":[{"title":"a","status":"pending","aside":"maybe"}]}`), Options{})
	assert.ErrorContains(t, err, "on_failure")
}
