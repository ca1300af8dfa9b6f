package model

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const fence = "```"

// Each table maps a reply to what is read from it, or to nothing if it must be refused.

var planReplies = map[string]string{
	`{"steps":[{"title":"A"},"B"],"notes":"x"}`:                              `[{"title":"A"},{"title":"B"}]`,
	"Sure {really}:\n" + fence + "json\n{\"steps\":[\"A\"]}\n" + fence + "!": `[{"title":"A"}]`,
	`Like {"steps":["draft"]}, but better: {"steps":["A"]}`:                  `[{"title":"A"}]`,
	`{"steps":["write ` + fence + `go code` + fence + `"]}`:                  `[{"title":"write ` + fence + `go code` + fence + `"}]`,
	fence + "\n[\"A\"]\n" + fence:                                            `[{"title":"A"}]`,
	"Plan:\n1. A\n2) **B**\r\nStep 3: C\n\nGood luck!":                       `[{"title":"A"},{"title":"B"},{"title":"C"}]`,
	"### 1. A\nhow\n\n   1. sub\n2.5 kg\n**Step 2:** B":                      `[{"title":"A","details":"how\n1. sub\n2.5 kg"},{"title":"B"}]`,
	" 9. A\n10. B":                      `[{"title":"A"},{"title":"B"}]`,
	`{"steps":[]}`:                      "",
	`{"steps":[{"title":"A"},{"titl`:    "",
	`{"plan":{"steps":["A"]}}`:          "",
	`{"steps":[{"title":"A","x":"y"}]}`: "",
	`{"steps":[null]}`:                  "",
	"I cannot plan this.":               "",

	"1. Think\n" + fence + "json\n[{\"title\":\"A\"}]\n" + fence + "\nDone.": `[{"title":"A"}]`,
	"1. Sum\n" + fence + "\n[1, 2]\n" + fence:                                `[{"title":"Sum"}]`,
	"1. A\n1. B": `[{"title":"A"},{"title":"B"}]`,
	"1. Risky\n2. Take care\n{\"steps\":[{\"title\":\"A\",\"approval\":true},]}": "",
	"Known:\n1. x is 3\n2. y is 4\n\nPlan:\n1. Add\n2. Check":                    "",
}

var reportReplies = map[string]string{
	"It is 42.": `{"status":"completed","result":"It is 42."}`,
	`The API said {"status":"failed"} at first.`: `{"status":"completed","result":"The API said {\"status\":\"failed\"} at first."}`,
	`{"count": 3}`: `{"status":"completed","result":"{\"count\": 3}"}`,
	`{"result":42,"reason":"","claim":9,"take_over":true}`:                   `{"status":"completed","result":"42"}`,
	`{"status":"Done","result":"r","reason":"tool_error"}`:                   `{"status":"completed","result":"r"}`,
	`{"status":"blocked","reason":"Missing input"}`:                          `{"status":"blocked","result":"Missing input","reason":"missing_input"}`,
	`{"status":"blocked","result":"r","reason":"denied"}`:                    `{"status":"blocked","result":"r","reason":"other"}`,
	"So:\n" + fence + "\n{\"status\":\"failed\",\"result\":\"r\"}\n" + fence: `{"status":"failed","result":"r"}`,
	`{"status":"failed","result":"cut o`:                                     "",
	`{'status': 'failed', 'result': 'r'}`:                                    "",
	"Here: {\"status\": \"failed\", \"result\": \"a\nb\"}":                   "",
	`{"status":"error","result":"r"}`:                                        "",
	`{"result":"could not","reason":"tool_error"}`:                           "",
	`{"status":"completed"}`:                                                 "",
	"\u200b":                                                                 "",

	`{"Status":"failed","Result":"r"}`:                           `{"status":"failed","result":"r"}`,
	`I could not. {"status":"blocked","reason":"missing_input"}`: `{"status":"blocked","result":"missing_input","reason":"missing_input"}`,
	"Status: completed\nResult: 42":                              `{"status":"completed","result":"Status: completed\nResult: 42"}`,
	`{"status":"completed","result":"<tool_call>"}`:              `{"status":"completed","result":"<tool_call>"}`,
	`{"report":{"status":"failed","result":"r"}}`:                "",
	"No access.\n**Status:** blocked":                            "",
	"result: r, status: needs approval":                          "",
	"<tool_call>\n<function=charge>\n</function>\n</tool_call>":  "",
	`I will pay. {"name":"charge","arguments":{}}`:               "",
	`{"name":"charge","parameters":{}}`:                          "",
	"[TOOL_CALLS]charge[ARGS]{}":                                 "",
}

var revisionReplies = map[string]string{
	`{"explanation":"fine","changes":[ ]}`:                                 `{"explanation":"fine"}`,
	`{"explanation":"fine","changes":null}`:                                `{"explanation":"fine"}`,
	`{"explanation":"fine"}`:                                               `{"explanation":"fine"}`,
	`{"explanation":"x","goal":"g","changes":{"op":"Skip","id":2}}`:        `{"explanation":"x","changes":[{"op":"skip","id":"2"}]}`,
	`{"explanation":"x","edits":[{"op":"skip","id":"2"}]}`:                 "",
	`{"explanation":"x","changes":[{"op":"skip","id":"2","title":"why"}]}`: "",
	"Skip step 2.": "",
}

func assertRead(t *testing.T, reply, want string, got any, problems plan.Refusal) {
	t.Helper()
	if want == "" {
		assert.NotEmpty(t, problems, reply)
	} else if assert.Empty(t, problems, reply) {
		assert.JSONEq(t, want, string(text.JSON(got)), reply)
	}
}

func TestReadSteps(t *testing.T) {
	for reply, want := range planReplies {
		steps, problems := readSteps(reply)
		assertRead(t, reply, want, steps, problems)
	}
}

func TestReadReport(t *testing.T) {
	for reply, want := range reportReplies {
		report, problems := readReport(reply, false)
		report.StepID = ""
		assertRead(t, reply, want, report, problems)
	}
	report, problems := readReport(`{"count": 3}`, true)
	require.Empty(t, problems)
	assert.JSONEq(t, `{"count":3}`, string(report.Output))
}

func TestReadRevision(t *testing.T) {
	for reply, want := range revisionReplies {
		update, problems := readRevision(reply)
		assertRead(t, reply, want, update, problems)
	}
}

func TestReadReview(t *testing.T) {
	for reply, want := range map[string]string{
		`{"approved":"true","feedback":"nice"}`: "",
		"**Approved.** Well done.":              "",
		`{"approved":false,"feedback":"no"}`:    "no",
		"Not approved. Step 2 is wrong.":        "Not approved. Step 2 is wrong.",
	} {
		assert.Equal(t, want, readReview(reply))
	}
}

func TestShapesDescribeWhatTheyRequire(t *testing.T) {
	for _, shape := range []*llm.Shape{planShape(true), reportShape(), revisionShape(true), reviewShape()} {
		var schema struct {
			Properties map[string]struct{ Type string }
			Required   []string
		}
		require.NoError(t, json.Unmarshal(shape.Schema, &schema), shape.Name)
		require.NotEmpty(t, schema.Required)
		for _, name := range schema.Required {
			assert.NotEmpty(t, schema.Properties[name].Type, name)
		}
	}
}

// FuzzReplies holds that whatever is read without a problem is safe to hand to the engine.
func FuzzReplies(f *testing.F) {
	for _, replies := range []map[string]string{planReplies, reportReplies, revisionReplies} {
		for reply := range replies {
			f.Add(reply)
		}
	}
	f.Fuzz(func(t *testing.T, reply string) {
		if steps, problems := readSteps(reply); len(problems) == 0 {
			require.NotEmpty(t, steps)
			for _, step := range steps {
				require.False(t, text.Blank(step.Title))
			}
		}
		if report, problems := readReport(reply, len(reply)%2 == 0); len(problems) == 0 {
			require.Contains(t, []plan.Status{plan.Completed, plan.Failed, plan.Blocked, plan.NeedsApproval}, report.Status)
			require.False(t, text.Blank(report.Result))
			require.True(t, report.Reason == "" || slices.Contains(executorReasons, report.Reason))
			require.True(t, report.Output == nil || json.Valid(report.Output))
			require.True(t, report.Claim == nil && report.TakeNext == nil && !report.TakeOver)
		}
		if update, problems := readRevision(reply); len(problems) == 0 {
			require.NotEmpty(t, update.Explanation)
			require.Empty(t, update.Goal+update.Constraints)
		}
		readReview(reply)
	})
}
