package chattest

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Permits checks that only a valid token does anything, and only once. The clients are
// one approver's, connected to two processes that share a store.
func Permits(t *testing.T, first, second *mcptest.Client) {
	steps := []any{
		args{"id": "tag", "title": "Tag it", "approval": true, "depends_on": []string{}},
		args{"id": "ship", "title": "Ship it", "approval": true, "depends_on": []string{}},
		args{"id": "ask", "title": "Ask", "depends_on": []string{}},
	}
	id := first.Create("Release", steps...)
	here, there := View{t, first, id}, View{t, second, id}
	elsewhere := View{t, second, first.Create("Another", steps...)}
	first.Call("execute_step", args{"plan_id": id, "step_id": "ask", "status": "needs_input", "result": "Which?"})
	history := func() []mcptest.Event { return first.Call("get_plan", args{"plan_id": id, "history": true}).Events }
	said := func() []string { return first.Call("execute_step", args{"plan_id": id, "step_id": "ask"}).Said() }

	tag, ship, withPlan := here.Decision("tag"), here.Decision("ship"), here.Read("plan", args{})
	note, answer := withPlan["note"], withPlan["answer"]
	yes, words := args{"approve": true, "reason": "As rc1"}, args{"text": "The merge"}
	parts := strings.Split(tag.Token, ".")
	require.Len(t, parts, 3)
	with := func(permit Permit, token string) Permit {
		permit.Token = token
		return permit
	}
	before := history()
	for name, token := range map[string]string{
		"missing": "", "made up": "a.9999999999.c", "the hold's own": tag.Shown,
		"with another id":  "X" + tag.Token,
		"with a later end": parts[0] + ".9999999999." + parts[2],
		"another plan's":   elsewhere.Decision("tag").Token, "another step's": ship.Token,
		"a note's": note.Token, "an answer's": answer.Token,
	} {
		assert.Contains(t, there.Act(with(tag, token), yes), "was not given for this", name)
	}
	for _, permit := range []Permit{with(note, ""), with(note, tag.Token), with(answer, ""), with(answer, note.Token)} {
		assert.Contains(t, there.Act(permit, words), "was not given for this")
	}
	assert.Contains(t, there.Act(answer, args{"text": "Unseen", "token": ""}), "was not given for this")
	assert.Contains(t, there.Act(Permit{Operation: "done", StepID: "tag", Token: tag.Token}, nil), "must be one of")
	assert.Contains(t, there.Act(answer, args{"text": strings.Repeat("x", 4000)}), "too_large", "this leaves it unused")
	require.Equal(t, before, history())

	assert.Empty(t, there.Act(tag, yes))
	assert.Contains(t, here.Act(tag, yes), "already been used")
	assert.Empty(t, there.Act(answer, words))
	assert.Contains(t, here.Act(answer, words), "already been used")
	assert.Equal(t, []string{"approval tag: As rc1", "answer ask: The merge"}, said())

	var racing sync.WaitGroup
	for _, view := range []View{here, there, here, there} {
		racing.Go(func() { view.Act(note, args{"text": "Once"}) })
	}
	racing.Wait()
	assert.Equal(t, []string{"note: Once"}, said())

	first.Call("update_plan", args{"plan_id": id, "explanation": "Wider",
		"changes": []args{{"op": "edit", "id": "ship", "title": "Ship it everywhere"}}})
	assert.Contains(t, there.Act(ship, yes), "changed since it was shown")
	assert.Contains(t, there.Act(with(here.Decision("ship"), ship.Token), yes), "was not given for this")
	assert.Empty(t, there.Act(here.Decision("ship"), args{"approve": false, "reason": "Not on a Friday"}))
	assert.Equal(t, []string{"denial ship: Not on a Friday"}, said())
}
