package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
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

func (o object) json() json.RawMessage { return encode(o) }

// encode is for plain data and for JSON that was parsed, which cannot fail.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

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

// findObject returns the last object with these keys that stands by itself
// in a reply, fenced or among prose. Objects inside others do not count.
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
			if candidate.has(keys...) {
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

var listItem = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\s*)(?:#+\s+|[-*]\s+)?\**(?:step\s+)?\d+\**(?:[.):]\**\s|\s+[-–—]\s)\s*(\S.*)$`)
})

type listedStep struct {
	Title   string `json:"title"`
	Details string `json:"details,omitempty"`
}

// numberedList reads each item as a title, and the lines under it as its
// details. Prose after the list is dropped.
func numberedList(reply string) []listedStep {
	var steps []listedStep
	indent, attached := 0, false
	for line := range strings.Lines(reply) {
		line = strings.TrimRight(line, " \t\r\n")
		text := strings.TrimSpace(line)
		item := listItem().FindStringSubmatch(line)
		switch {
		// One space more is how "9." lines up with "10.", not nesting.
		case item != nil && (steps == nil || len(item[1]) <= indent+1 && !strings.Contains(item[1][min(indent, len(item[1])):], "\t")):
			if steps == nil {
				indent = len(item[1])
			}
			steps = append(steps, listedStep{Title: strings.TrimSpace(strings.ReplaceAll(item[2], "**", ""))})
			attached = true
		case text == "" || strings.HasPrefix(text, "```"):
			attached = false
		case steps != nil && (attached || len(line)-len(text) > indent || strings.HasPrefix(text, "- ")):
			last := &steps[len(steps)-1]
			last.Details = strings.TrimSpace(last.Details + "\n" + text)
			attached = true
		}
	}
	return steps
}
