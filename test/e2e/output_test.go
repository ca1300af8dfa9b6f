package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

var countSchema = args{"type": "object", "properties": args{"count": args{"type": "integer"}}, "required": []string{"count"}}

func TestOutputMustMatchItsSchemaAndIsPassedOn(t *testing.T) {
	_, c := serve(t)
	p := newPlan(c, with(step("a"), args{"output_schema": countSchema}), step("b", "a"))
	assert.Contains(t, p.take().Next, "output")
	c.Refused("output_invalid", "execute_step", p.report("a", "completed"))
	assert.Contains(t, c.Refused("output_invalid", "execute_step", p.report("a", "completed", args{"output": args{"count": "many"}})), "output.count")
	assert.Equal(t, "a:in_progress b:pending", p.statuses())
	assert.Zero(t, p.step("a").FailureCount)

	const exact = `{"count":9007199254740993}`
	p.send("a", "completed", args{"output": mcptest.Raw(exact), "take_next": false})
	assert.Equal(t, exact, string(p.take().Step.Inputs[0].Output))
}

func TestAQuotedOutputIsReadAsItsSchemaWants(t *testing.T) {
	_, c := serve(t)
	for _, tc := range []struct{ kind, sent, stored string }{
		{"integer", "42", `42`}, {"boolean", " true", `true`}, {"string", "42", `"42"`}, {"array", "[1]", `[1]`},
	} {
		p := newPlan(c, with(step("a"), args{"output_schema": args{"type": tc.kind}}), step("b", "a"))
		for _, repeated := range []bool{false, true} {
			reply := p.send("a", "completed", args{"output": tc.sent})
			assert.Equal(t, repeated, reply.Repeated, tc.kind)
			assert.Equal(t, tc.stored, string(reply.Step.Inputs[0].Output))
		}
	}
	p := newPlan(c, with(step("a"), args{"output_schema": args{"type": "integer"}}))
	for _, sent := range []string{"many", "1.5", "1e9999999"} {
		c.Refused("output_invalid", "execute_step", p.report("a", "completed", args{"output": sent}))
	}
}

func TestAnInvalidOrOutwardSchemaRefusesThePlan(t *testing.T) {
	m, c := serve(t)
	file := m.Write("schema.json", `{"type":"object"}`)
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server fetched a schema") }))
	defer web.Close()
	p := newPlan(c, step("a"))
	for _, schema := range []any{
		args{"type": "thing"}, args{"required": "count"}, args{"pattern": "("}, args{"$ref": "#/nowhere"}, args{"$ref": "#"}, []int{1},
		args{"$ref": "file://" + file}, args{"$ref": "schema.json"}, args{"$schema": web.URL},
		args{"properties": args{"x": args{"$ref": web.URL}}}, args{"$defs": args{"unused": args{"$ref": web.URL}}},
	} {
		refusal := c.Refused("invalid_arguments", "create_plan", args{"goal": "Count", "steps": with(step("a"), args{"output_schema": schema})})
		assert.Contains(t, refusal, "steps[0].output_schema")
		c.Refused("invalid_arguments", "update_plan", p.changes(args{"op": "edit", "id": "a", "output_schema": schema}))
	}
	p.update(args{"op": "edit", "id": "a", "output_schema": args{"$ref": "#/$defs/own", "$defs": args{"own": countSchema}}})
	c.Refused("output_invalid", "execute_step", p.report("a", "completed", args{"output": args{}}))
}

func TestNoOutputTiesUpTheServer(t *testing.T) {
	_, c := serve(t)
	either := mcptest.Raw(`{"anyOf":[{"properties":{"k":{"$ref":"#"}},"required":["a"]},{"properties":{"k":{"$ref":"#"},"n":{"minimum":1}}}]}`)
	p := newPlan(c, with(step("a"), args{"output_schema": either}))
	nested := func(depth int) args {
		return args{"output": strings.Repeat(`{"k":`, depth) + "{}" + strings.Repeat("}", depth)}
	}
	assert.Contains(t, c.Refused("output_invalid", "execute_step", p.report("a", "completed", nested(50))), "too costly")
	c.Refused("too_large", "execute_step", p.report("a", "completed", nested(300)))
	c.Refused("too_large", "execute_step", p.report("a", "completed", args{"output": `{"n":1e9999999}`}))
	p.send("a", "completed", nested(5))

	grows := `{"type":"nonsense","description":"` + strings.Repeat("\u2028", 700) + `"}`
	c.Refused("too_large", "create_plan", args{"goal": "Hide", "steps": with(step("a"), args{"output_schema": grows})})
}
