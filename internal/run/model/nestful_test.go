package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/plan"
)

// nestedPlan is a plan in NESTFUL's form, where $var1.a[0].b$ is a part of an earlier result.
type nestedPlan struct {
	Calls []struct {
		Name, Label string
		Arguments   json.RawMessage
	}
}

var (
	nestedReference = regexp.MustCompile(`\$(var\d+)([^$]*)\$`)
	nestedSegment   = regexp.MustCompile(`\[\d+\]|[^.\[]+`)
)

// rewrite replaces each string that has references by what whole or joined makes of them.
func rewrite(value any, whole func(label string, path []string) any, joined func(parts []any) any) any {
	switch value := value.(type) {
	case map[string]any:
		for name := range value {
			value[name] = rewrite(value[name], whole, joined)
		}
	case []any:
		for i := range value {
			value[i] = rewrite(value[i], whole, joined)
		}
	case string:
		between := nestedReference.Split(value, -1)
		parts := []any{between[0]}
		for i, match := range nestedReference.FindAllStringSubmatch(value, -1) {
			parts = append(parts, whole(match[1], nestedSegment.FindAllString(match[2], -1)), between[i+1])
		}
		if len(parts) == 3 && parts[0] == "" && parts[2] == "" {
			return parts[1]
		} else if len(parts) > 1 {
			return joined(parts)
		}
	}
	return value
}

func parsed(raw json.RawMessage) any {
	value, _ := schema.Parse(raw)
	return value
}

// steps is the plan as a planner would write it.
func (n nestedPlan) steps() string {
	from := func(label string, path []string) any {
		pointer := ""
		for _, segment := range path {
			pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(strings.Trim(segment, "[]"))
		}
		return map[string]string{"$from": label, "path": pointer}
	}
	join := func(parts []any) any { return map[string]any{"$text": parts} }
	var steps []any
	for _, call := range n.Calls {
		arguments := rewrite(parsed(call.Arguments), from, join)
		steps = append(steps, map[string]any{
			"id": cmp.Or(call.Label, "answer"), "title": call.Name, "depends_on": []string{},
			"call": map[string]any{"tool": call.Name, "arguments": arguments},
		})
	}
	return string(text.JSON(map[string]any{"steps": steps}))
}

// made is an invented result, with a value of its own at each place that the plan reads.
type made struct {
	number int
	parts  map[string]*made
}

func (m *made) value() any {
	if m.parts == nil {
		return []any{json.Number(strconv.Itoa(1<<60 + m.number)), fmt.Sprintf("text %d", m.number)}[m.number%2]
	}
	object := map[string]any{}
	for segment, part := range m.parts {
		if segment == "[0]" {
			return []any{part.value()}
		}
		object[segment] = part.value()
	}
	return object
}

// expected returns each call that the plan should make, and the answer to it. It shares no code with the product.
func (n nestedPlan) expected() (calls []string, answers map[string]string) {
	results, count := map[string]*made{}, 0
	byCall := map[string]*made{} // equal calls get equal answers
	for _, call := range n.Calls {
		key := call.Name + string(call.Arguments)
		count++
		byCall[key] = cmp.Or(byCall[key], &made{parts: map[string]*made{"serial": {number: count}}})
		results[call.Label] = byCall[key]
	}
	find := func(label string, path []string) any {
		at := results[label]
		for _, segment := range path {
			if count++; at.parts == nil {
				at.parts = map[string]*made{}
			}
			at.parts[segment] = cmp.Or(at.parts[segment], &made{number: count})
			at = at.parts[segment]
		}
		return at.value()
	}
	join := func(parts []any) any {
		whole := ""
		for _, part := range parts {
			if _, isText := part.(string); !isText {
				part = string(text.JSON(part))
			}
			whole += part.(string)
		}
		return whole
	}
	for _, call := range n.Calls {
		rewrite(parsed(call.Arguments), find, join) // the first pass grows the results
	}
	answers = map[string]string{}
	for _, call := range n.Calls {
		sent := call.Name + " " + string(text.JSON(rewrite(parsed(call.Arguments), find, join)))
		calls, answers[sent] = append(calls, sent), string(text.JSON(results[call.Label].value()))
	}
	return calls, answers
}

// runNested runs each plan, and returns the codes of those that were refused, by line.
func runNested(t *testing.T, lines string) (refused map[int]plan.Code) {
	var mu sync.Mutex
	var written string
	var answers map[string]string
	var plans []nestedPlan
	stubs := map[string]tooltest.Stub{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		var n nestedPlan
		require.NoError(t, json.Unmarshal([]byte(line), &n))
		plans = append(plans, n)
		for _, call := range n.Calls {
			answer := func(sent string) *mcp.CallToolResult {
				mu.Lock()
				defer mu.Unlock()
				return tooltest.Returns(cmp.Or(answers[call.Name+" "+toolstep.Canonical(sent)], "{}"))(sent)
			}
			stubs[call.Name] = tooltest.Stub{Name: call.Name, ReadOnly: true, Answer: answer}
		}
	}
	f := newFixture(t, script{Plan: func(mt.Request) mt.Response {
		mu.Lock()
		defer mu.Unlock()
		return mt.Text(written)
	}})
	server := f.withStubs(slices.Collect(maps.Values(stubs))...)
	refused = map[int]plan.Code{}
	for i, n := range plans {
		mu.Lock()
		written = n.steps()
		mu.Unlock()
		callsBefore, requestsBefore := len(server.Calls()), len(f.endpoint.Requests())
		if problems := plan.Problems(f.plan()); problems != nil {
			refused[i+1] = problems[1].Code
			continue
		}
		var want, got []string
		mu.Lock()
		want, answers = n.expected()
		mu.Unlock()
		require.NoError(t, f.run(), "line %d", i+1)
		for _, call := range server.Calls()[callsBefore:] {
			name, arguments, _ := strings.Cut(call, " {")
			got = append(got, name+" "+toolstep.Canonical("{"+arguments))
		}
		require.ElementsMatch(t, want, got, "line %d", i+1)
		require.Len(t, f.endpoint.Requests(), requestsBefore+2, "line %d", i+1)
	}
	assert.Empty(t, f.requests(llm.Execution))
	return refused
}

func TestNestedPlansOfOurOwn(t *testing.T) {
	const find = `{"name":"Trains.Find","arguments":{"to":"Leeds","seats":2},"label":"var1"},`
	assert.Equal(t, map[int]plan.Code{2: plan.UnknownDependency, 3: plan.DuplicateID, 4: plan.Cycle}, runNested(t,
		`{"calls":[`+find+`{"name":"book","label":"var2","arguments":{"train":"$var1.trains[0].id$","tip":"$1-$5",`+
			`"note":["2 * $var1.Fare/Seat$ to $var1.to$"]}},{"name":"var_result","arguments":{"all":"$var2$"}}]}
		{"calls":[`+find+`{"name":"var_result","arguments":{"all":"$var2$"}}]}
		{"calls":[`+find+find+`{"name":"var_result","arguments":{"all":"$var1$"}}]}
		{"calls":[{"name":"book","arguments":{"train":"$var1.id$"},"label":"var1"}]}`))
}

func TestAtLengthNESTFUL(t *testing.T) {
	lines, err := os.ReadFile("../../../../shared/data/nestful.jsonl")
	if err != nil {
		t.Skip("the data is not here")
	}
	assert.Equal(t, map[int]plan.Code{
		131: plan.DuplicateID, 180: plan.DuplicateID, 273: plan.DuplicateID, 289: plan.DuplicateID,
		189: plan.UnknownDependency, 190: plan.UnknownDependency,
	}, runNested(t, string(lines)))
}
