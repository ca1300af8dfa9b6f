package validate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// normaliser turns arguments as hosts send them into their clean form. What it
// cannot mend it passes on as it is, for the schema to refuse.
type normaliser struct {
	problems plan.Refusal
	// output is kept from the schema, which must advertise one type for it.
	output json.RawMessage
}

var spellings = map[string]string{
	"done": "completed", "complete": "completed", "finished": "completed",
	"fail": "failed", "failure": "failed", "todo": "pending", "notstarted": "pending", "started": "inprogress",
	"canceled": "cancelled", "skipped": "cancelled",
}

func isName(field string) bool {
	switch field {
	case "id", "plan_id", "step_id", "step_ids", "parent", "depends_on", "before", "agent", "cursor":
		return true
	}
	return false
}

// value returns nil for a value that counts as not given.
func (n *normaliser) value(raw json.RawMessage, s *shape, field, where string) any {
	raw = bytes.TrimSpace(raw)
	sent, isText := unquote(raw)
	if len(raw) == 0 || string(raw) == "null" || isText && text.Blank(sent) {
		return nil
	}
	if isText && s.Type != "string" {
		inner := bytes.TrimSpace([]byte(sent))
		switch {
		case s.Type == "boolean" || s.Type == "integer":
			if lower := bytes.ToLower(inner); json.Valid(lower) {
				raw = lower
			}
		case isContainer(inner) && json.Valid(inner):
			raw = inner
		case field != "output" && looksLikeJSON(sent):
			n.problems.Add(plan.InvalidArguments, where, "It is a string of broken JSON. Send a real %s.", s.Type)
			return nil
		}
	}
	switch {
	case s.Type == "array":
		return n.list(raw, s, field, where)
	case s.Properties != nil:
		return n.object(raw, s, field, where)
	case s.Type == "string":
		if sent, ok := asText(raw, sent, isText, field); ok {
			return n.text(sent, s, field, where)
		}
	case s.Type == "integer":
		raw = json.RawMessage(wholeNumber(raw))
		if _, err := strconv.ParseInt(string(raw), 10, 32); err != nil {
			n.problems.Add(plan.InvalidArguments, where, "It must be a whole number from a reply, but is %s.", text.Clip(string(raw), 100))
			return nil
		}
	case s.Type == "object":
		raw = compact(raw)
		if field == "call" && string(raw) == "{}" {
			return nil
		}
		problems := jsonLimits(field, raw, where)
		if field == "output" {
			// Only the plan knows whether the step is a tool step.
			problems = outputLimits(true, raw, where)
		}
		if problems != nil {
			n.problems = append(n.problems, problems...)
			return nil
		}
		if field == "output" {
			n.output = bytes.ToValidUTF8(raw, []byte("\uFFFD"))
			return nil
		}
	}
	value, _ := schema.Parse(raw)
	return value
}

// unquote reads valid JSON, if that is a string.
func unquote(raw []byte) (string, bool) {
	if len(raw) < 2 || raw[0] != '"' {
		return "", false
	}
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return string(raw[1 : len(raw)-1]), true
	}
	var s string
	ok := json.Unmarshal(raw, &s) == nil
	return s, ok
}

func isContainer(raw []byte) bool { return len(raw) > 0 && (raw[0] == '[' || raw[0] == '{') }

// looksLikeJSON tells a list that was cut short from a title such as "[P] Do it".
func looksLikeJSON(s string) bool {
	start := strings.Join(strings.Fields(text.Prefix(s, 64)), "")
	return slices.ContainsFunc([]string{`[{`, `["`, `{"`, `['`, `{'`}, func(p string) bool { return strings.HasPrefix(start, p) })
}

// wholeNumber writes 3.0, as some hosts send every number, as 3.
func wholeNumber(raw []byte) string { return strings.TrimSuffix(string(raw), ".0") }

func asText(raw json.RawMessage, sent string, isText bool, field string) (string, bool) {
	var lines []string
	switch {
	case isText:
		return sent, true
	case field == "result" || field == "evidence":
		return string(compact(raw)), true
	case field == "constraints" && json.Unmarshal(raw, &lines) == nil:
		return strings.Join(lines, "\n"), true
	}
	return wholeNumber(raw), isName(field) && (raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9')
}

func (n *normaliser) text(sent string, s *shape, field, where string) any {
	if isName(field) || field == "step" || field == "clear" || kindOf[field] == plan.NamesField {
		sent = strings.TrimSpace(sent)
	}
	if sent == "" || field == "agent" && sent == "you" { // replies call the unnamed agent "you"
		return nil
	}
	if s.Enum != nil {
		folded := text.Fold(sent)
		for _, clean := range s.Enum {
			if text.Fold(clean) == folded || text.Fold(clean) == spellings[folded] {
				return clean
			}
		}
	}
	n.problems = append(n.problems, size(field, sent, where)...)
	return sent
}

func (n *normaliser) list(raw json.RawMessage, s *shape, field, where string) any {
	items := []json.RawMessage{raw}
	if raw[0] == '[' {
		items = nil
		_ = json.Unmarshal(raw, &items) // a valid array
	}
	if len(items) > maxListItems {
		code := plan.TooLarge
		if s.Items.Properties != nil {
			code = plan.TooManySteps
		}
		n.problems.Add(code, where, "It has %d items, and no plan has more than %d steps.", len(items), MaxSteps)
		return nil
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = n.value(item, s.Items, field, schema.Item(where, i))
	}
	return list
}

func (n *normaliser) object(raw json.RawMessage, s *shape, field, where string) any {
	var fields map[string]json.RawMessage
	switch {
	case raw[0] == '"' && field == "steps":
		fields = map[string]json.RawMessage{"title": raw}
	case raw[0] == '"' && field == "plan":
		fields = map[string]json.RawMessage{"step": raw, "status": json.RawMessage(`"pending"`)}
	case json.Unmarshal(raw, &fields) != nil:
		value, _ := schema.Parse(raw)
		return value
	}
	object := make(map[string]any, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if property := s.Properties[name]; property == nil {
			known := slices.Sorted(maps.Keys(s.Properties))
			n.problems.Add(plan.InvalidArguments, schema.Member(where, name), "There is no such field.%s The fields are %s.",
				cmp.Or(guessAt(field, name), text.Suggest(name, known)), strings.Join(known, ", "))
		} else if value := n.value(fields[name], property, name, schema.Member(where, name)); value != nil {
			object[name] = value
		}
	}
	return object
}

// read normalises and validates arguments, and fills target with as much of
// them as it can even when there are problems.
func read(raw json.RawMessage, tool toolSchema, target any) plan.Refusal {
	if len(raw) > 0 && !json.Valid(raw) {
		return plan.Refuse(plan.InvalidArguments, "", "The arguments are not valid JSON.")
	}
	var n normaliser
	value := n.value(raw, tool.shape, "", "")
	if value == nil {
		value = map[string]any{}
	}
	object, ok := value.(map[string]any)
	if !ok {
		return plan.Refuse(plan.InvalidArguments, "", "The arguments must be a JSON object, but are %s.", schema.Show(value))
	}
	problems := n.problems
	for _, v := range tool.Check(object, "") {
		// What the normaliser refused and dropped is not also missing.
		if !slices.ContainsFunc(n.problems[:min(len(n.problems), 20)], func(p plan.Problem) bool { return p.Where == v.Where }) {
			problems.Add(plan.InvalidArguments, v.Where, "%s", v.Message)
		}
	}
	if n.output != nil {
		object["output"] = n.output
	}
	if err := json.Unmarshal(text.JSON(object), target); err != nil && problems == nil {
		problems.Add(plan.InvalidArguments, "", "The arguments do not fit the tool's schema.")
	}
	return problems
}
