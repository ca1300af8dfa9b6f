package validate

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/plan"
)

func reader[T any](read func(json.RawMessage) (T, error)) func(string) (any, error) {
	return func(raw string) (any, error) { return read(json.RawMessage(raw)) }
}

var readers = map[string]func(string) (any, error){
	"create": reader(CreatePlan), "execute": reader(ExecuteStep), "update": reader(UpdatePlan),
	"aggregate": reader(Aggregate), "get": reader(GetPlan),
}

var sameMeaning = []struct{ tool, sent, clean string }{
	{"create", `{"goal":"g","steps":"[{\"title\":\"t\"}]"}`, `{"goal":"g","steps":[{"title":"t"}]}`},
	{"create", `{"goal":"g","steps":["{\"title\":\"t\"}"]}`, `{"goal":"g","steps":[{"title":"t"}]}`},
	{"create", `"{\"goal\":\"g\"}"`, `{"goal":"g"}`},
	{"create", `{"goal":"g","steps":"[P] t"}`, `{"goal":"g","steps":[{"title":"[P] t"}]}`},
	{"create", `{"goal":"g","steps":{"title":"t","id":7,"depends_on":1.5}}`, `{"goal":"g","steps":[{"title":"t","id":"7","depends_on":["1.5"]}]}`},
	{"create", `{"goal":"g","steps":[{"title":"t","id":" a ","depends_on":"[]"}]}`, `{"goal":"g","steps":[{"title":"t","id":"a","depends_on":[]}]}`},
	{"create", `{"goal":"g","steps":[{"title":"t","depends_on":null,"tools":"","output_schema":null}],"agent":""}`, `{"goal":"g","steps":[{"title":"t"}]}`},
	{"create", `{"goal":"g","start":"True","approval":"false","constraints":["a","b"]}`, `{"goal":"g","start":true,"constraints":"a\nb"}`},
	{"execute", `{"plan_id":" p ","step_id":9007199254740993,"agent":"you"}`, `{"plan_id":"p","step_id":"9007199254740993"}`},
	{"execute", `{"plan_id":"p","step_id":2.0,"status":"Done","result":{"n": 1},"evidence":[1, 2],"claim":"3"}`, `{"plan_id":"p","step_id":"2","status":"completed","result":"{\"n\":1}","evidence":"[1,2]","claim":3}`},
	{"execute", `{"plan_id":"p","step_id":"1","status":"Needs-Approval","result":"r","output":"{\"n\":1}"}`, `{"plan_id":"p","step_id":"1","status":"needs_approval","result":"r","output":{"n":1}}`},
	{"update", `{"plan_id":"p","explanation":"e","revision":"2","changes":{"op":"SKIP","id":3,"rewire":"true","title":null}}`, `{"plan_id":"p","explanation":"e","revision":2,"changes":[{"op":"skip","id":"3","rewire":true}]}`},
	{"update", `{"plan":[{"step":"a","status":"complete"},{"step":"b","status":"In Progress"},"c"]}`, `{"plan":[{"step":"a","status":"completed"},{"step":"b","status":"in_progress"},{"step":"c","status":"pending"}]}`},
	{"get", ``, `{}`},
	{"get", `null`, `{}`},
}

func TestLooseArgumentsMeanTheSameAsCleanOnes(t *testing.T) {
	for _, c := range sameMeaning {
		want, err := readers[c.tool](c.clean)
		require.NoError(t, err, c.clean)
		got, err := readers[c.tool](c.sent)
		require.NoError(t, err, c.sent)
		assert.Equal(t, want, got, c.sent)
	}
}

var refused = []struct{ tool, sent, says string }{
	{"create", `{"goal":"g","steps":[{"title":"t","dependsOn":["1"]}]}`, `at steps[0].dependsOn: There is no such field. Did you mean "depends_on"?`},
	{"create", `{"goal":"g","steps":[{"title":"t","dependencies":null}]}`, `Did you mean "depends_on"?`},
	{"create", `{"Goal":"g"}`, `at Goal: There is no such field`},
	{"create", `{"goal":" "}`, `at goal: It is required`},
	{"create", `{"goal":"g","steps":[{"details":"d"}]}`, `at steps[0].title: It is required`},
	{"create", `{"goal":"g","steps":"[{\"title\":\"cut sh"}`, `at steps: It is a string of broken JSON`},
	{"create", `{"goal":"g","steps":[{"title":"t","depends_on":[null]}]}`, `at steps[0].depends_on[0]`},
	{"create", `{"goal":"g","approval":"yes please"}`, `at approval: It must be of type "boolean"`},
	{"execute", `{"plan_id":"p","step_id":"1","status":"compleeted","result":"r"}`, `Did you mean "completed"?`},
	{"execute", `{"plan_id":"p","status":"in_progress"}`, `To take a step, leave status out`},
	{"execute", `{"plan_id":"p","claim":1e40}`, `at claim: It must be a whole number`},
	{"update", `{"plan":[{"step":"a","status":"pending"}],"changes":[{"op":"abandon"}]}`, `not both`},
	{"update", `{"plan_id":"p","explanation":"e"}`, `nothing to change`},
	{"update", `{"plan_id":"p","explanation":"e","changes":{"op":"edit","id":"1","details":"d","clear":"details"}}`, `both given and cleared`},
	{"aggregate", `{"plan_id":"p","answer":"a","auto":true}`, `at auto`},
	{"get", `{"history":`, `not valid JSON`},
}

func TestARefusalSaysWhereAndWhy(t *testing.T) {
	for _, c := range refused {
		_, err := readers[c.tool](c.sent)
		assert.ErrorContains(t, err, c.says, c.sent)
		assert.True(t, plan.Problems(err).Has(plan.InvalidArguments), c.sent)
	}
}

func FuzzArguments(f *testing.F) {
	for _, c := range sameMeaning {
		f.Add(c.sent)
	}
	for _, c := range refused {
		f.Add(c.sent)
	}
	f.Add(`{"goal":"g","steps":[{"title":"t","output_schema":{"$ref":"#/$defs/a","$defs":{"a":{"type":"integer","minimum":1}}}}]}`)
	libraryWords := regexp.MustCompile(`jsonschema|json: |Go (struct|value)|do not fit the tool's schema`)
	f.Fuzz(func(t *testing.T, sent string) {
		for name, read := range readers {
			args, err := read(sent)
			if create, ok := args.(CreateArgs); ok && err == nil {
				p, problems := plan.New(plan.Call{}, plan.Header{}, create.Draft)
				err = append(plan.Problems(problems), plan.Problems(p.Admit(plan.Rules{MaxSteps: MaxSteps}))...).Err()
			}
			if err == nil {
				_, err := json.Marshal(args)
				require.NoError(t, err, "%s accepted what cannot be stored", name)
				continue
			}
			require.NotEmpty(t, plan.Problems(err), name)
			require.LessOrEqual(t, len(err.Error()), 10_000, name)
			if !libraryWords.MatchString(sent) {
				require.NotRegexp(t, libraryWords, err.Error(), name)
			}
		}
	})
}
