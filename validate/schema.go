package validate

import (
	"bytes"
	"embed"
	"encoding/json"
	"slices"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// The files are JSON Schemas with two additions. A property called
// "$step_fields" stands for those of plan.Fields, and one that has "$needs" is
// advertised only by a server that has what it names.
//
//go:embed schemas/*.json
var schemaFiles embed.FS

// Schema returns all that the named tool accepts, as a compact JSON Schema, or nil.
func Schema(tool string) json.RawMessage {
	return AdvertisedSchema(tool, func(string) bool { return true })
}

// AdvertisedSchema is Schema without the arguments that need something, such as
// "execution_model", which the server lacks.
func AdvertisedSchema(tool string, has func(need string) bool) json.RawMessage {
	source, err := schemaFiles.ReadFile("schemas/" + tool + ".json")
	if err != nil {
		return nil
	}
	// A model has read what the fields are for by the time it revises a plan.
	source = bytes.Replace(source, []byte(`"$step_fields": {}`), stepProperties(tool == "create_plan"), 1)
	tree, err := hujson.Parse(source)
	if err != nil {
		return nil
	}
	for value := range tree.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			object.Members = slices.DeleteFunc(object.Members, func(property hujson.ObjectMember) bool {
				need := property.Value.Find("/$needs")
				return isNeeds(property) || need != nil && !has(need.Value.(hujson.Literal).String())
			})
		}
	}
	tree.Minimize()
	return tree.Pack()
}

func isNeeds(member hujson.ObjectMember) bool {
	return member.Name.Value.(hujson.Literal).String() == "$needs"
}

func stepProperties(described bool) []byte {
	types := map[plan.FieldKind]string{
		plan.TextField: `"string"`, plan.NamesField: `"array","items":{"type":"string"}`,
		plan.FlagField: `"boolean"`, plan.JSONField: `"object"`,
	}
	var properties [][]byte
	for _, field := range plan.Fields() {
		property := `"` + field.Name + `":{"type":` + types[field.Kind()]
		if described && field.Help != "" {
			property += `,"description":` + string(text.JSON(field.Help))
		}
		if field.Needs != "" {
			property += `,"$needs":"` + field.Needs + `"`
		}
		properties = append(properties, []byte(property+"}"))
	}
	return bytes.Join(properties, []byte(","))
}

// shape is the part of a schema that normalising needs.
type shape struct {
	Type       string            `json:"type"`
	Properties map[string]*shape `json:"properties"`
	Items      *shape            `json:"items"`
	Enum       []string          `json:"enum"`
}

// toolSchema is compiled at its first use, which keeps start-up short.
type toolSchema struct {
	shape *shape
	*schema.Schema
}

func lazySchema(tool string) func() toolSchema {
	return sync.OnceValue(func() toolSchema {
		source := Schema(tool)
		var s shape
		compiled, err := schema.Compile(source)
		if err != nil || json.Unmarshal(source, &s) != nil {
			panic("validate: the embedded schema of " + tool + " is broken")
		}
		return toolSchema{&s, compiled}
	})
}

func compact(raw []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil {
		return raw
	}
	return out.Bytes()
}
