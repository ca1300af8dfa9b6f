package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/planstep/planstep/internal/text"
	"github.com/planstep/planstep/plan"
)

var errOutsideReference = errors.New("It refers to a file or URL. A reference may only point into the schema itself, starting with #.") //nolint:staticcheck // a sentence for the caller

func compile(raw []byte) (c *compiled, err error) {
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
	if raw == nil || len(raw) > maxJSONBytes {
		return nil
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
	_, err := compile(raw)
	if err == nil {
		return nil
	}
	if errors.Is(err, errOutsideReference) {
		return plan.Refuse(plan.InvalidArguments, where, "%v", errOutsideReference)
	}
	fault := "a reference in it leads nowhere or in a circle, or a pattern is not valid"
	if found := leaves(err); found != nil {
		pointer := found[0].InstanceLocation
		fault = fmt.Sprintf("%s cannot be %s", path("schema", pointer), show(resolve(source, pointer)))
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

// Output checks a completed step's output against its schema, if it has one.
func Output(schema, output json.RawMessage) error {
	if schema == nil {
		return nil
	}
	if output == nil {
		return plan.Refuse(plan.OutputInvalid, "output", "The step needs one. Report again with an output that matches %s", schema)
	}
	c, err := compile(schema)
	if err != nil {
		return outputSchema(schema, "output_schema").Err()
	}
	value, err := parse(output)
	if err != nil {
		return plan.Refuse(plan.OutputInvalid, "output", "It is not JSON.")
	}
	return c.check(value, plan.OutputInvalid, "output").Err()
}
