package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/planstep/planstep/internal/sys/text"
)

// Violation is one way in which a value breaks a schema.
type Violation struct {
	// Where is a path such as steps[2].title.
	Where   string
	Message string
}

const noSuchField = "The schema allows no such field. Leave it out."

// Check validates a parsed value, called root.
func (s *Schema) Check(value any, root string) []Violation { return s.check(value, root, math.MaxInt) }

// check words at most so many of the library's findings, since each may take a pass over the value.
func (s *Schema) check(value any, root string, most int) []Violation {
	err := s.compiled.Validate(value)
	if err == nil {
		return nil
	}
	var problems []Violation
	add := func(where, format string, args ...any) {
		problems = append(problems, Violation{where, fmt.Sprintf(format, args...)})
	}
	all := leaves(err)
	for _, leaf := range all[:min(len(all), most)] {
		where := path(root, leaf.InstanceLocation)
		_, rulePointer, _ := strings.Cut(leaf.AbsoluteKeywordLocation, "#")
		ownerPointer := rulePointer[:max(strings.LastIndex(rulePointer, "/"), 0)]
		keyword := strings.TrimPrefix(rulePointer[len(ownerPointer):], "/")
		rule, actual := At(s.source, rulePointer), At(value, leaf.InstanceLocation)
		object, _ := actual.(map[string]any)
		found := len(problems)
		switch keyword {
		case "required":
			for _, name := range texts(rule) {
				if _, ok := object[name]; !ok {
					add(Member(where, name), "It is required, and is missing or blank.")
				}
			}
		case "additionalProperties":
			allowed, _ := At(s.source, ownerPointer+"/properties").(map[string]any)
			for name := range object {
				if _, ok := allowed[name]; !ok {
					add(Member(where, name), noSuchField)
				}
			}
		case "type":
			add(where, "It must be of type %s, but is %s.", text.JSON(rule), Show(actual))
		case "enum":
			name, _ := actual.(string)
			add(where, "It must be one of %s, but is %s.%s", text.JSON(rule), Show(actual), text.Suggest(name, texts(rule)))
		}
		if len(problems) == found {
			add(where, "It must satisfy %q: %s, but is %s.", keyword, Show(rule), Show(actual))
		}
	}
	if problems == nil {
		add(root, "It cannot be checked, because the schema refers to itself without end.")
	}
	slices.SortStableFunc(problems, func(a, b Violation) int { return strings.Compare(a.Where, b.Where) })
	return slices.Compact(problems)
}

func leaves(err error) []*jsonschema.ValidationError {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil
	}
	// Each branch of a choice fails in its own way; the choice is the problem.
	choice := strings.HasSuffix(failure.KeywordLocation, "/anyOf") || strings.HasSuffix(failure.KeywordLocation, "/oneOf")
	if len(failure.Causes) == 0 || choice {
		return []*jsonschema.ValidationError{failure}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range failure.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

// path writes a JSON pointer as steps[2].title.
func path(root, pointer string) string {
	for _, segment := range segments(pointerIn(pointer)) {
		root = child(root, segment)
	}
	return root
}

func child(parent, segment string) string {
	if i, err := strconv.Atoi(segment); err == nil {
		return Item(parent, i)
	}
	return Member(parent, segment)
}

// Member is the path of an object's field.
func Member(parent, field string) string {
	return strings.TrimPrefix(parent+"."+text.Clip(field, 100), ".")
}

// Item is the path of a list's item.
func Item(parent string, i int) string { return fmt.Sprintf("%s[%d]", parent, i) }

// Show quotes a parsed value in a message.
func Show(value any) string { return text.Clip(string(text.JSON(value)), 150) }

func texts(value any) []string {
	list, _ := value.([]any)
	var out []string
	for _, item := range list {
		if s, ok := item.(string); ok {
			out = append(out, s)
		}
	}
	return out
}
