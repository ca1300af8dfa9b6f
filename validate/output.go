package validate

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const outsideReference = "It refers to a file or URL. A reference may only point into the schema itself, starting with #."

// outputSchema checks a schema that a plan's author wrote.
func outputSchema(raw json.RawMessage, where string) plan.Refusal {
	if problems := exportedSchema(raw, where); problems != nil {
		return problems
	}
	source, _ := schema.Parse(raw)
	if fault := schema.CostlyPatterns(source); fault != "" {
		return plan.Refuse(plan.TooLarge, where, "%s", fault)
	}
	return nil
}

// exportedSchema takes costly patterns, since a stored plan may have them. No output is matched against them.
func exportedSchema(raw json.RawMessage, where string) plan.Refusal {
	// References multiply, so that a few dozen can cost hours to follow.
	const maxReferences = 24
	if raw == nil {
		return nil
	}
	if problems := jsonLimits("output_schema", raw, where); problems != nil {
		return problems
	}
	source, _ := schema.Parse(raw)
	targets := references(source)
	for _, target := range targets {
		if !strings.HasPrefix(target, "#") {
			return plan.Refuse(plan.InvalidArguments, where, "%s It names %s.", outsideReference, text.Quote(target))
		}
	}
	if len(targets) > maxReferences {
		return plan.Refuse(plan.TooLarge, where, "It has %d references, and the limit is %d. Simplify it.", len(targets), maxReferences)
	}
	if schema.CostlyPatterns(source) != "" {
		return nil // and too costly to compile
	}
	switch _, err := schema.Compile(raw); {
	case errors.Is(err, schema.ErrOutsideReference):
		return plan.Refuse(plan.InvalidArguments, where, outsideReference)
	case err != nil:
		return plan.Refuse(plan.InvalidArguments, where, "It is not a valid JSON Schema: %v.", err)
	}
	return nil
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
