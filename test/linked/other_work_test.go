package linked

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These have the same ids, as most files of one tool do.
const (
	login   = "# Login\n\n- [ ] T001 Create the schema\n- [ ] T002 Write the store\n- [ ] T003 Add a form\n"
	billing = "# Billing\n\n- [ ] T001 Back up invoices\n- [ ] T002 Rotate keys\n- [ ] T003 Drop old tables\n"
)

func TestAnotherBranchsFileIsNeitherReadNorMarked(t *testing.T) {
	r := newRepo(t, login)
	id, agent := r.sync().PlanID, r.Stdio()
	agent.Complete(id, "T001")
	marked := r.text()
	r.Write(file, billing)
	assert.Contains(t, joined(agent.Complete(id, "T002").Warnings), "of another branch or for other work")
	assert.Equal(t, billing, r.text())
	unchanged := []string{"Create the schema:completed", "Write the store:completed", "Add a form:pending"}
	assert.Equal(t, unchanged, r.steps(id))

	r.Write(file, marked)
	assert.Empty(t, agent.Call("execute_step", args{"plan_id": id}).Warnings)
	assert.Equal(t, ticked(marked, "T002"), r.text())

	r.Write(file, billing)
	unchanged = r.steps(id)
	other := r.sync()
	assert.NotEqual(t, id, other.PlanID)
	assert.Contains(t, joined(other.Warnings), "other work than plan "+id)
	assert.Equal(t, unchanged, r.steps(id))
}

func TestNewWorkIsNotTakenForAnOldPlan(t *testing.T) {
	const (
		release = "- [ ] Run the suite\n- [ ] Tag the commit\n- [ ] Publish the 2.0 package\n"
		shared  = "- [ ] Write the tests\n- [ ] Update the docs\n"
	)
	next, all := strings.NewReplacer("2.0", "2.1").Replace, []string{"1", "2", "3"}
	for name, c := range map[string]struct {
		first, second string
		done          []string
		closed, here  bool
	}{
		"the next release": {
			first: "# Version 2.0\n" + release, second: next("# Version 2.0\n" + release), done: all,
		},
		"in the same worktree":       {first: release, second: next(release), done: all, here: true},
		"while the last is not over": {first: release, second: next(release), done: all[:2]},
		"only its title is new": {
			first: "# May\n" + release, second: "# June\n" + release, done: all[:1], here: true,
		},
		"the very same list again": {first: release, second: release, done: all, closed: true},
		"two features": {
			first: "# Search\n- [ ] Index it\n" + shared, second: "# Export\n- [ ] Save as CSV\n" + shared, here: true,
		},
		"two features with no title": {first: "- [ ] Index it\n" + shared, second: "- [ ] Save as CSV\n" + shared},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, c.first)
			id, agent := r.sync().PlanID, r.Stdio()
			finish(agent, id, c.done...)
			if c.closed {
				agent.Call("aggregate", args{"plan_id": id, "answer": "Out."})
			}
			before, there := r.steps(id), r
			if !c.here {
				there = r.worktree("next")
			}
			there.Write(file, c.second)
			second := there.sync().PlanID
			assert.NotEqual(t, id, second)
			assert.NotContains(t, joined(r.steps(second)), ":completed")
			assert.Equal(t, before, r.steps(id))
			assert.Equal(t, second, there.sync().PlanID)
			if !c.here {
				assert.Equal(t, id, r.sync().PlanID)
			}
		})
	}
}

func TestAnEditedFileStaysItsPlan(t *testing.T) {
	r := newRepo(t, three)
	id := r.sync().PlanID
	r.git("checkout", "-q", "-b", "feature")
	r.edit("Pour", "Pour slowly")
	assert.Equal(t, id, r.sync().PlanID)
	r.Stdio().Complete(id, "1")
	r.edit("# Tea", "# Green tea")
	r.edit("Warm the pot", "Warm the big pot")
	assert.Equal(t, id, r.sync().PlanID)
	assert.Equal(t, id, r.worktree("behind").sync().PlanID)
}

func TestANameThatIsUsedAgainFindsEachOfItsPlans(t *testing.T) {
	r := newRepo(t, login)
	first := r.sync().PlanID
	finish(r.Stdio(), first, "T001", "T002", "T003")
	marked := r.text()
	r.Write(file, billing)
	assert.NotEqual(t, first, r.sync().PlanID, "the first has no work left, though nobody closed it")
	r.Write(file, marked)
	back := r.sync()
	assert.Equal(t, first, back.PlanID)
	assert.True(t, back.Repeated)
}

func TestANewWorktreeClearsAwayTheReadingsOfRemovedOnes(t *testing.T) {
	r := newRepo(t, three)
	id, first := r.sync().PlanID, r.worktree("first")
	first.sync()
	first.Run("step", "done", id, "1")
	r.git("worktree", "remove", "--force", first.Dir)
	r.git("branch", "-D", "first")
	r.worktree("second").sync()
	assert.True(t, r.worktree("first").sync().Repeated, "its old reading would make an untick of the fresh copy")
}

func TestTaskMastersMoveToTagsKeepsThePlan(t *testing.T) {
	const untagged = `{"tasks": [{"id": 1, "title": "a", "status": "pending"},
		{"id": 2, "title": "b", "status": "pending"}]}`
	r := newRepo(t, untagged)
	id := r.sync().PlanID
	tagged := fmt.Sprintf(`{"master": %s, "next": %[1]s}`, untagged)
	r.Write(file, tagged)
	assert.Empty(t, r.Stdio().Complete(id, "1").Warnings)
	assert.Equal(t, strings.Replace(tagged, "pending", "done", 1), r.text())
	assert.Equal(t, id, r.sync().PlanID)
}

func TestAnAgentCannotLinkSourceCode(t *testing.T) {
	r := newRepo(t, three)
	r.Write("tea_test.go", "package tea\n\nconst want = `\n- [ ] Boil\n`\n")
	refusal := r.Stdio().Refused("invalid_arguments", "create_plan", args{"file": "tea_test.go"})
	assert.Contains(t, refusal, "must end in .md")
}
