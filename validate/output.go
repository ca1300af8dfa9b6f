package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var errOutsideReference = errors.New("It refers to a file or URL. A reference may only point into the schema itself, starting with #.") //nolint:staticcheck // a sentence for the caller

func compile(raw []byte, limit *effort) (c *compiled, err error) {
	defer func() {
		if recover() != nil { // the library panics on some patterns
			c, err = nil, errors.ErrUnsupported
		}
	}()
	source, err := parse(raw)
	if err != nil {
		return nil, err
	}
	const address = "planstep:///schema"
	compiler := jsonschema.NewCompiler()
	// The library's own loader would read local files.
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errOutsideReference }
	if limit != nil {
		compiler.RegisterExtension("effort", nil, limit)
	}
	if err := compiler.AddResource(address, bytes.NewReader(raw)); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(address)
	return &compiled{schema, source}, err
}

// outputSchema checks a schema that a plan's author wrote.
func outputSchema(raw json.RawMessage, where string) plan.Refusal {
	// References multiply, so that a few dozen can cost hours to follow.
	const maxReferences = 24
	if raw == nil {
		return nil
	}
	if problems := jsonLimits("output_schema", raw, where); problems != nil {
		return problems
	}
	source, _ := parse(raw)
	targets := references(source)
	for _, target := range targets {
		if !strings.HasPrefix(target, "#") {
			return plan.Refuse(plan.InvalidArguments, where, "%v It names %s.", errOutsideReference, text.Quote(target))
		}
	}
	if len(targets) > maxReferences {
		return plan.Refuse(plan.TooLarge, where, "It has %d references, and the limit is %d. Simplify it.", len(targets), maxReferences)
	}
	_, err := compile(raw, nil)
	if err == nil {
		return nil
	}
	if errors.Is(err, errOutsideReference) {
		return plan.Refuse(plan.InvalidArguments, where, "%v", errOutsideReference)
	}
	fault := "a reference in it leads nowhere or in a circle, or a pattern is not valid RE2, which has no lookahead"
	if found := leaves(err); found != nil {
		pointer := found[0].InstanceLocation
		fault = fmt.Sprintf("%s cannot be %s", path("schema", pointer), show(resolve(source, pointer)))
		if strings.HasSuffix(pointer, "/pattern") {
			fault += " (patterns are RE2, which has no lookahead)"
		}
	}
	return plan.Refuse(plan.InvalidArguments, where, "It is not a valid JSON Schema: %s.", fault)
}

func references(value any) []string {
	var found []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, references(item)...)
		}
	case map[string]any:
		for key, item := range value {
			if target, ok := item.(string); ok && (key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef") {
				found = append(found, target)
			}
			found = append(found, references(item)...)
		}
	}
	return found
}

// UnquoteOutput reads a number or boolean that was sent as a string, where only
// that matches the schema. Any other output is returned as it is.
func UnquoteOutput(schema, output json.RawMessage) json.RawMessage {
	sent, _ := unquote(output)
	inner := json.RawMessage(strings.TrimSpace(sent))
	if json.Valid(inner) && jsonLimits("output", inner, "") == nil && Output(schema, output) != nil && Output(schema, inner) == nil {
		return inner
	}
	return output
}

// Output checks a completed step's output against its schema, if it has one.
func Output(schema, output json.RawMessage) (err error) {
	if schema == nil {
		return nil
	}
	if output == nil {
		return plan.Refuse(plan.OutputInvalid, "output", "The step needs one. Report again with an output that matches %s", schema)
	}
	c, err := compile(schema, &effort{began: time.Now()})
	if err != nil {
		return plan.Refuse(plan.OutputInvalid, "output", "The step's output_schema cannot be used. Mend it with update_plan.")
	}
	value, err := parse(output)
	if err != nil {
		return plan.Refuse(plan.OutputInvalid, "output", "It is not JSON.")
	}
	defer func() {
		if recover() != nil {
			err = plan.Refuse(plan.OutputInvalid, "output", "It is too costly to check against the step's output_schema. Nest it less deeply.")
		}
	}()
	return c.check(value, plan.OutputInvalid, "output").Err()
}

// effort ends a validation that runs away, as one can in time exponential in the
// output's depth. The library calls it for each schema applied, and has no way out but a panic.
type effort struct {
	began   time.Time
	applied int
}

func (e *effort) Compile(jsonschema.CompilerContext, map[string]any) (jsonschema.ExtSchema, error) {
	return e, nil
}

func (e *effort) Validate(jsonschema.ValidationContext, any) error {
	const mostApplied, longest = 20_000, 3 * time.Second
	if e.applied++; e.applied > mostApplied || time.Since(e.began) > longest {
		panic(e)
	}
	return nil
}
