//go:build browser

package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestWhereACheckRanAndAChangeToAProtectedFile(t *testing.T) {
	m := newRepository(t, map[string]string{"spec": "It must not leak.\n"})
	m.Configure("[checks.unit]\nrun = ['git', 'version']\nprotect = ['spec']\n")
	c := m.Stdio()
	id := c.Create("Mend the tap", args{"title": "Tighten it", "checks": []string{"unit"}})
	m.Write("washer", "new")
	c.Complete(id, "1")
	b := open(t, m.Listen("inspect").URL)
	b.sees("#files", "washer")
	b.click("#tab-graph")
	b.click(step("1"))
	b.sees("#step .where", m.Dir, m.git("rev-parse", "--short", "HEAD"), "with uncommitted files")
	assert.Zero(t, b.count(".caution"))

	m.Write("spec", "It may leak.\n")
	eval[bool](b, "dispatchEvent(new Event('focus'))")
	b.sees("#checks summary", "1 of 1 passed", "Files have changed since")
	b.sees("#step .where", "Files have changed since")

	closing := args{"plan_id": id, "answer": "Mended"}
	c.Refused("approval_required", "aggregate", closing)
	b.click("#review")
	b.sees("#question", "-It must not leak.", "+It may leak.")
	b.click("#approve")
	b.sees("#step", "Nothing waits")
	assert.Equal(t, "completed", c.Call("aggregate", closing).State)
}

func TestTheSkipsOfAPartialPlanAreAccepted(t *testing.T) {
	m := mcptest.New(t)
	c := m.Stdio()
	id := c.Create("Report", "Draft", args{"title": "Add the figures", "checks": []string{"file:figures"}})
	c.Complete(id, "1")
	revise(c, id, args{"op": "skip", "id": "2"})
	b := open(t, m.Listen("inspect").URL)
	b.sees("#findings", "It cannot close as completed")
	require.Equal(t, "partial", c.Call("aggregate", args{"plan_id": id, "answer": "Done"}).State)
	b.sees("#findings", "Why it is partial", "skipped")
	b.click("#review-findings")
	b.sees("#question", "Add the figures")
	b.click("#approve")
	b.sees("#summary .facts", "Completed")
	assert.Zero(t, b.count("#findings"))
}

func TestAFailedClosingAndADenialAreShown(t *testing.T) {
	m := mcptest.New(t)
	m.Configure("[checks.unit]\nrun = ['git', 'config', '--file', 'spec', 'tap.dry']\nrequired = true\nprotect = ['spec']\n")
	m.Write("spec", "[tap]\ndry = true\n")
	c := m.Stdio()
	id := c.Create("Mend the tap", args{"title": "Tighten it", "checks": []string{"unit"}}, "Polish it")
	c.Complete(id, "1")
	revise(c, id, args{"op": "skip", "id": "2"})
	m.Write("spec", "[tap]\n")
	c.Refused("check_failed", "aggregate", args{"plan_id": id, "answer": "Mended"})
	b := open(t, m.Listen("inspect").URL)
	b.sees("#summary .facts", "Check failed", "1 done, 1 skipped")
	b.sees("#checks summary", "0 of 1 passed")
	b.sees("#findings", `The required check "unit" failed`, "Protected files")
	b.sees("#listed summary", "Also found: 1")

	m.Run("deny", id, "--reason", "It must stay dry", "--yes")
	b.sees("#findings", "It must stay dry")
	assert.Zero(t, b.count("#review"))
}
