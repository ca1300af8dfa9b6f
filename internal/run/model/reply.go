package model

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// object is a JSON object from a model's reply, its values still unread.
type object map[string]json.RawMessage

func (o object) has(keys ...string) bool {
	for _, key := range keys {
		if _, ok := o[key]; !ok {
			return false
		}
	}
	return true
}

// text returns a string's value, and any other value as its JSON.
func (o object) text(key string) string {
	var text string
	if json.Unmarshal(o[key], &text) != nil {
		text = string(o[key])
	}
	return strings.TrimSpace(text)
}

// pick returns the object with only these keys.
func (o object) pick(keys ...string) object {
	picked := object{}
	for _, key := range keys {
		if o.has(key) {
			picked[key] = o[key]
		}
	}
	return picked
}

// lowered returns the object with its keys in lower case.
func (o object) lowered() object {
	lowered := object{}
	for key, value := range o {
		if lower := strings.ToLower(key); lower == key || !o.has(lower) {
			lowered[lower] = value
		}
	}
	return lowered
}

func (o object) json() json.RawMessage { return text.JSON(o) }

// unfenced returns a reply without the code fence round the whole of it.
func unfenced(reply string) string {
	reply = strings.TrimSpace(reply)
	inner, fenced := strings.CutPrefix(reply, "```")
	if !fenced {
		return reply
	}
	inner = strings.TrimPrefix(strings.TrimPrefix(inner, "json"), "JSON")
	return strings.TrimSpace(strings.TrimSuffix(inner, "```"))
}

// wholeObject returns the object that is all of a reply.
func wholeObject(reply string) (object, bool) {
	var whole object
	err := json.Unmarshal([]byte(unfenced(reply)), &whole)
	return whole, err == nil && whole != nil
}

// findList returns the list that is all of a reply, or else the last fenced one
// that holds objects.
func findList(reply string) (json.RawMessage, bool) {
	if bare := unfenced(reply); strings.HasPrefix(bare, "[") && json.Valid([]byte(bare)) {
		return json.RawMessage(bare), true
	}
	for _, part := range slices.Backward(strings.Split(reply, "```")) {
		var list []object
		if bare := unfenced("```" + part); json.Unmarshal([]byte(bare), &list) == nil && len(list) > 0 && list[0].has("title") {
			return json.RawMessage(bare), true
		}
	}
	return nil, false
}

// findObject returns the last object with these keys, in any case, that stands by
// itself in a reply, fenced or among prose. Objects inside others do not count.
func findObject(reply string, keys ...string) (object, bool) {
	var found object
	for {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			return found, found != nil
		}
		reply = reply[start:]
		decoder := json.NewDecoder(strings.NewReader(reply))
		var candidate object
		var malformed *json.SyntaxError
		switch err := decoder.Decode(&candidate); {
		case err == nil:
			if candidate = candidate.lowered(); candidate.has(keys...) {
				found = candidate
			}
			reply = reply[decoder.InputOffset():]
		case errors.As(err, &malformed):
			// Going on from the fault keeps the search linear.
			reply = reply[max(malformed.Offset-1, 1):]
		default:
			return found, found != nil
		}
	}
}
