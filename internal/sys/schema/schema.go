// Package schema checks JSON against schemas that a model may have written: it
// reads no file or URL, bounds its own work, and words each violation.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// ErrOutsideReference says that a schema refers to a file or URL.
var ErrOutsideReference = errors.New("the schema refers to a file or URL")

// Schema is a compiled schema, with its source for wording what breaks it.
type Schema struct {
	compiled *jsonschema.Schema
	source   any
}

// Compile reads a schema. Its error is ErrOutsideReference, or a clause that says what is wrong.
func Compile(raw []byte) (*Schema, error) { return compile(raw, nil) }

func compile(raw []byte, limit *effort) (s *Schema, err error) {
	source, err := Parse(raw)
	if err != nil {
		return nil, errors.New("it is not JSON")
	}
	defer func() {
		if recover() != nil { // the library panics on some patterns
			s, err = nil, describeFault(nil, source)
		}
	}()
	const address = "planstep:///schema"
	compiler := jsonschema.NewCompiler()
	// The library's own loader would read local files.
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, ErrOutsideReference }
	if limit != nil {
		compiler.RegisterExtension("effort", nil, limit)
	}
	if err := compiler.AddResource(address, bytes.NewReader(raw)); err != nil {
		return nil, describeFault(err, source)
	}
	compiled, err := compiler.Compile(address)
	if err != nil {
		return nil, describeFault(err, source)
	}
	return &Schema{compiled, source}, nil
}

func describeFault(err error, source any) error {
	if errors.Is(err, ErrOutsideReference) {
		return ErrOutsideReference
	}
	found := leaves(err)
	if found == nil {
		return errors.New("a reference in it leads nowhere or in a circle, " +
			"or a pattern is not valid RE2, which has no lookahead")
	}
	pointer, hint := found[0].InstanceLocation, ""
	if strings.HasSuffix(pointer, "/pattern") {
		hint = " (patterns are RE2, which has no lookahead)"
	}
	return fmt.Errorf("%s cannot be %s%s", path("schema", pointer), Show(At(source, pointer)), hint)
}

// Match checks a value, called root, against a schema, with bounded work. An
// error says that the schema cannot be used.
func Match(rawSchema, rawValue []byte, root string) ([]Violation, error) {
	return new(Matcher).Match(rawSchema, rawValue, root)
}

// Matcher makes several matches within the bounds of one, and none twice. Its zero value is ready.
type Matcher struct {
	effort effort
	made   map[match]outcome
}

type match struct{ schema, value, root string }

type outcome struct {
	violations []Violation
	err        error
}

// Match is the function of that name.
func (m *Matcher) Match(rawSchema, rawValue []byte, root string) ([]Violation, error) {
	found := m.outcomeOf(match{string(rawSchema), string(rawValue), root})
	return found.violations, found.err
}

func (m *Matcher) outcomeOf(key match) outcome {
	found, made := m.made[key]
	if !made {
		found.violations, found.err = m.effort.match([]byte(key.schema), []byte(key.value), key.root)
		if m.made == nil {
			m.made = map[match]outcome{}
		}
		m.made[key] = found
	}
	return found
}

// Unquote reads a number or boolean that was sent as a string, where only that
// matches the schema. Any other value is returned as it is.
func (m *Matcher) Unquote(rawSchema, value json.RawMessage) json.RawMessage {
	var sent string
	if rawSchema == nil || json.Unmarshal(value, &sent) != nil {
		return value
	}
	matches := func(value []byte) bool {
		violations, err := m.Match(rawSchema, value, "output")
		return err == nil && violations == nil
	}
	inner := json.RawMessage(strings.TrimSpace(sent))
	if json.Valid(inner) && TooComplex(inner) == "" && !matches(value) && matches(inner) {
		return inner
	}
	return value
}

// Parse keeps numbers exact.
func Parse(raw []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
