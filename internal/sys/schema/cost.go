package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// MaxNesting bounds the depth of any JSON that a caller sends.
const MaxNesting = 64

// TooComplex says why a JSON value would cost too much to check, if it would.
func TooComplex(raw []byte) string {
	// Numbers are compared exactly, at a cost that grows with the exponent.
	const maxExponent = 400
	tokens, depth := json.NewDecoder(bytes.NewReader(raw)), 0
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if depth > MaxNesting {
			return fmt.Sprintf("Its nesting is past the limit of %d levels. Flatten it.", MaxNesting)
		}
		number, _ := token.(json.Number)
		_, digits, _ := strings.Cut(strings.ToLower(string(number)), "e")
		if exponent, _ := strconv.ParseInt(digits, 10, 32); max(exponent, -exponent) > maxExponent {
			return fmt.Sprintf("It has a number whose exponent is past %d. Send that as a string.", maxExponent)
		}
	}
	return ""
}

// effort ends a validation that runs away, as one can in time exponential in the
// value's depth. The library calls it for each schema applied, and has no way out but a panic.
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
