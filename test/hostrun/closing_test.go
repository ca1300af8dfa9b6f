package hostrun_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sendNote = act{Run: []string{"note", "$PLAN", "The header is missing."}}

func TestANoteSentJustBeforeClosingReachesTheReplannerOnce(t *testing.T) {
	for name, test := range map[string]struct {
		replan []act
		landed []string
	}{
		"acted on": {[]act{revise(`{"op": "add", "id": "header", "title": "Add it"}`)}, []string{"a", "header"}},
		"let be":   {nil, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, script{"answer": {{sendNote, answer[0]}, answer}, "replan": {test.replan}}, nil)
			p.steps("a").finish()
			require.Len(t, p.startsOf("replan"), 1)
			assert.Contains(t, p.startsOf("replan")[0].Prompt, "The header is missing.")
			assert.Equal(t, test.landed, p.landed())
			require.Len(t, p.startsOf("answer"), 2)
			assert.Contains(t, p.startsOf("answer")[1].Prompt, "The header is missing.")
		})
	}
}

func TestAnUnreadNoteKeepsThePlanOpenIfNoReplannerCanBeAsked(t *testing.T) {
	p := newProject(t, script{"a": {{{Write: "tea"}, done, sendNote}}}, nil).steps("a")
	assert.Contains(t, p.stops("--replan", "never"), "The header is missing.")
	assert.Contains(t, p.stops("--max-replans", "0"), "No agent has read")
	assert.Len(t, p.starts(), 1)
	p.finish()
	assert.Len(t, p.startsOf("replan"), 1)
}

func TestInPlaceANoteComesBeforeTheReportIsTaken(t *testing.T) {
	r := newRig(t, []act{sendNote, done, done}, answer).plan("Boil the water")
	r.finish()
	assert.Regexp(t, "The header is missing.*your report was not taken", r.starts()[0].Replies[0])
	assert.Len(t, r.starts(), 2)
}

func TestTheGoalOfARunIsThePersons(t *testing.T) {
	create := act{Tool: "create_plan", Args: `{"goal": "Tea", "constraints": "Be quick", "steps": ["Boil"]}`}
	restate := func(member string) act {
		return act{Tool: "update_plan", Args: `{"plan_id": "$PLAN", "explanation": "Easier.", ` + member + `}`}
	}
	for name, test := range map[string]struct {
		member, lost string
		flags        []string
	}{
		"goal replaced":     {`"goal": "Think about it"`, "is gone from its goal", nil},
		"goal added to":     {`"goal": "Make tea\nUse the pot"`, "", nil},
		"its constraints":   {`"constraints": "Be slow"`, "", nil},
		"their constraints": {`"constraints": "Be slow"`, "gone from its constraints", []string{"--constraints", "No milk"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, []act{create}, []act{restate(test.member), done, done}, answer)
			command := []string{"run", "Make tea", "--host", "claude-code", "--review", "off"}
			outcome := r.Try("", append(command, test.flags...)...)
			assert.NotContains(t, r.starts()[1].Replies[0], "Error")
			assert.Equal(t, test.lost != "", outcome.Code != 0, outcome.Stderr)
			assert.Contains(t, outcome.Stderr, test.lost)
		})
	}
}

func TestAnAnswerThatWaitsForApprovalIsWrittenOnce(t *testing.T) {
	for name, answers := range map[string]int{"approved": 1, "with a note": 2} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, script{"a": {{{Write: "it_test.go", Text: "package p\n"}, done}}},
				files{"it_test.go": "package p\n\nfunc TestIt(t *testing.T) { t.Log() }\n"}).steps("a")
			p.stops()
			assert.NotContains(t, p.Run("export", p.planID, "--format", "json"), "Tea is served.")
			if answers > 1 {
				p.Run("note", p.planID, "Answer in French.")
			}
			p.Run("approve", p.planID, "--yes")
			p.finish()
			assert.Len(t, p.startsOf("answer"), answers)
		})
	}
}
