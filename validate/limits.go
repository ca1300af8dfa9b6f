// Package validate reads tool arguments as hosts really send them, and holds
// the rules on a plan's shape and size. It reports every problem at once, as a
// plan.Refusal.
package validate

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/plan"
)

// The limits that no setting raises.
const (
	MaxSteps      = 5000
	MaxIDChars    = 64
	MaxTitleChars = 2000
	MaxTextBytes  = 256 << 10
	MaxNesting    = 64

	maxAgentChars = 256
	maxNameBytes  = 1000
	maxJSONBytes  = 4 << 10
	maxListItems  = 2 * MaxSteps
)

// size checks a text, or a JSON value, against the limit for its field.
func size(field, value, where string) plan.Refusal {
	limit, length, unit, code := MaxTextBytes, len(value), "bytes", plan.TooLarge
	switch field {
	case "id":
		limit, length, unit, code = MaxIDChars, utf8.RuneCountInString(value), "characters", plan.InvalidArguments
	case "title", "step":
		limit, length, unit = MaxTitleChars, utf8.RuneCountInString(value), "characters"
	case "agent":
		limit, length, unit = maxAgentChars, utf8.RuneCountInString(value), "characters"
	case "tools", "checks":
		limit = maxNameBytes
	case "output", "output_schema":
		limit = maxJSONBytes
	}
	if length <= limit {
		return nil
	}
	return plan.Refuse(code, where, "It has %d %s, and the limit is %d. Shorten it; long material belongs in a file that the text names.", length, unit, limit)
}

// jsonLimits checks an output or a schema. One that came as a string has met no limit on nesting yet.
func jsonLimits(field string, raw []byte, where string) plan.Refusal {
	// Numbers are compared exactly, at a cost that grows with the exponent.
	const maxExponent = 400
	if problems := size(field, string(raw), where); problems != nil {
		return problems
	}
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
			return plan.Refuse(plan.TooLarge, where, "Its nesting is past the limit of %d levels. Flatten it.", MaxNesting)
		}
		number, _ := token.(json.Number)
		_, digits, _ := strings.Cut(strings.ToLower(string(number)), "e")
		if exponent, _ := strconv.ParseInt(digits, 10, 32); max(exponent, -exponent) > maxExponent {
			return plan.Refuse(plan.TooLarge, where, "It has a number whose exponent is past %d. Send that as a string.", maxExponent)
		}
	}
	return nil
}
