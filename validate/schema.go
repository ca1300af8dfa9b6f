package validate

import (
	"bytes"
	"embed"
	"encoding/json"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

//go:embed schemas/*.json
var schemaFiles embed.FS

// Schema returns the input schema of the named tool as compact JSON, or nil.
func Schema(tool string) json.RawMessage {
	source, err := schemaFiles.ReadFile("schemas/" + tool + ".json")
	if err != nil {
		return nil
	}
	return compact(source)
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
	*compiled
}

func lazySchema(tool string) func() toolSchema {
	return sync.OnceValue(func() toolSchema {
		source := Schema(tool)
		var s shape
		c, err := compile(source, nil)
		if err != nil || json.Unmarshal(source, &s) != nil {
			panic("validate: the embedded schema of " + tool + " is broken")
		}
		return toolSchema{&s, c}
	})
}

// compiled is a schema, with its source for wording what breaks it.
type compiled struct {
	schema *jsonschema.Schema
	source any
}

func compact(raw []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil {
		return raw
	}
	return out.Bytes()
}

// parse keeps numbers exact.
func parse(raw []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
