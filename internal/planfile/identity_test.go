package planfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func TestMatch(t *testing.T) {
	items := func(list string) []Item { return read(t, "- [ ] "+strings.ReplaceAll(list, "|", "\n- [ ] ")).Items[0] }
	for _, c := range []struct {
		name, earlier, later string
		want                 []int
	}{
		{"inserted", "Boil|Pour", "Buy tea|Boil|Steep|Pour", []int{Added, 0, Added, 1}},
		{"removed and moved", "Boil|Steep|Pour", "Pour|Boil", []int{2, 0}},
		{"reworded", "Boil|Warm the pot|Pour", "Boil|Warm the big pot well|Pour", []int{0, 1, 2}},
		{"replaced", "Boil|Warm the pot|Pour", "Boil|Call the plumber|Pour", []int{0, Added, 2}},
		{"inserted above a reworded one", "Write the store", "Write the form|Write the store too", []int{Added, 0}},
		{"numbered afresh", "1. Boil|2. Pour", "1. Buy tea|2. Boil|3. Pour", []int{Added, 0, 1}},
		{"an id outlasts any rewording", "T1 Boil|T2 Pour", "T2 Serve|T1 Heat water", []int{1, 0}},
		{"a repeated title goes by its neighbour", "Boil|Test|Pour|Test", "Buy|Test|Boil|Test|Pour|Test", []int{Added, Added, 0, 1, 2, 3}},
		{"one of two is removed", "Boil|Test|Pour|Test", "Boil|Pour|Test", []int{0, 2, 3}},
		{"without spaces", "お湯を沸かす", "たくさんお湯を沸かす", []int{0}},
	} {
		assert.Equal(t, c.want, Match(items(c.earlier), items(c.later)), c.name)
	}
}

func TestARepeatedTitleMovesWithItsGroup(t *testing.T) {
	t.Parallel()
	const api, page, test = "Build the API\n", "Draw the page\n", "- [ ] Run the tests\n"
	for name, format := range map[string]string{
		"one list":           "- [ ] %s" + test + "- [ ] %s" + test,
		"paragraphs":         "- [ ] %s" + test + "\nThen:\n\n- [ ] %s" + test,
		"headings that stay": "## Phase 1\n- [ ] %s" + test + "## Phase 2\n- [ ] %s" + test,
		"numbers that stay":  "- [ ] T1 %s- [ ] T2 Run the tests\n- [ ] T3 %s- [ ] T4 Run the tests\n",
		"it leads its group": test + "- [ ] %s" + test + "- [ ] %s",
	} {
		earlier, later := read(t, fmt.Sprintf(format, api, page)), read(t, fmt.Sprintf(format, page, api))
		assert.Equal(t, []int{2, 3, 0, 1}, Match(earlier.Items[0], later.Items[0]), name)
		assert.Equal(t, []int{0, 1, 2, 3}, Match(earlier.Items[0], earlier.Items[0]), name)
	}
}

func TestOnlyWordsChangeTheWording(t *testing.T) {
	wording := func(file string) string { return read(t, file).Items[0][0].Wording }
	assert.Equal(t, wording("- [ ] a"), wording("- [x] a"))
	assert.Equal(t, wording("- [WIP] a"), wording("- [skipped] a"))
	assert.NotEqual(t, wording("- [ ] a"), wording("- [ ] a\n  - Gently"))
}

func TestStrictReading(t *testing.T) {
	strict := Options{Strict: true}
	for file, code := range map[string]plan.Code{
		lines("- [ ] T1 a (depends on T2)", "- [x] T2 b (depends on T1)"): plan.Cycle,
		tasks(`1,"dependencies":[1]`):                                     plan.Cycle,
		lines("- [ ] T1 a (depends on T9)"):                               plan.UnknownDependency,
	} {
		_, err := Parse([]byte(file), strict)
		assert.True(t, plan.Problems(err).Has(code), "%s: %v", file, err)
		assert.NotContains(t, err.Error(), "dropped")
	}
	file, err := Parse([]byte(lines("- [x] a", "- [ ] b", "- [skipped] c", "- [x] d", "  - [x] e")), strict)
	require.NoError(t, err)
	assert.Equal(t, "1✓ 2<1 3~<2 4<4.1,2 4.1<2", graph(file.Plans[0]))
	assert.Len(t, file.Notes, 2)
	assert.Empty(t, file.Plans[0].Steps[3].Result)

	file, err = Parse([]byte(`{"id":"g","title":"Sign off","issue_type":"gate","await_type":"human","status":"closed"}`), strict)
	require.NoError(t, err)
	assert.Equal(t, []string{`Step "g" is marked done, but it needs approval: it is pending.`}, file.Notes)
}
