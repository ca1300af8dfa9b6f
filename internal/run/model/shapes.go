package model

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/validate"
)

// The shapes of replies are cut from the tools' own schemas, so that the two
// cannot drift apart.

// properties returns the schemas of some of a tool's arguments, in this order:
// a model held to a grammar writes them so.
func properties(tool string, toolSteps bool, names ...string) []property {
	var schema struct {
		Properties object `json:"properties"`
	}
	has := func(need string) bool { return toolSteps && need == "calls" }
	_ = json.Unmarshal(validate.AdvertisedSchema(tool, has), &schema) // embedded, and tested
	list := make([]property, len(names))
	for i, name := range names {
		list[i] = property{name, schema.Properties[name]}
	}
	return list
}

type property struct {
	name   string
	schema json.RawMessage
}

// shapeOf is an object of which the first few properties are required.
func shapeOf(name string, required int, list []property) *llm.Shape {
	fields, names := []byte{}, []string{}
	for i, p := range list {
		if i > 0 {
			fields = append(fields, ',')
		}
		fields = append(append(append(fields, text.JSON(p.name)...), ':'), p.schema...)
		names = append(names, p.name)
	}
	schema := object{"type": text.JSON("object"), "properties": json.RawMessage("{" + string(fields) + "}"), "required": text.JSON(names[:required])}
	return &llm.Shape{Name: name, Schema: schema.json()}
}

func planShape(toolSteps bool) *llm.Shape {
	return shapeOf("plan", 1, properties("create_plan", toolSteps, "steps"))
}

func revisionShape(toolSteps bool) *llm.Shape {
	return shapeOf("revision", 2, properties("update_plan", toolSteps, "explanation", "changes"))
}

func reviewShape() *llm.Shape {
	return shapeOf("review", 1, []property{{"approved", []byte(`{"type":"boolean"}`)}, {"feedback", []byte(`{"type":"string"}`)}})
}

// reportShape has the status after the working, so that a model need not guess how the step will end.
func reportShape() *llm.Shape {
	reason := property{"reason", object{"type": text.JSON("string"), "enum": text.JSON(executorReasons)}.json()}
	wanted := property{"wanted_tools", []byte(`{"type":"array","items":{"type":"string"}}`)}
	fields := properties("execute_step", false, reportFields...)
	// An executor's reply ends its attempt, so it cannot be a note.
	status := &fields[slices.Index(reportFields, "status")]
	status.schema = bytes.Replace(status.schema, []byte(`"in_progress",`), nil, 1)
	return shapeOf("report", 3, append(fields, reason, wanted))
}
