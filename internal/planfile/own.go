package planfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// readOwn reads one of our two formats. An export has fields that create_plan does not take.
func readOwn(root jsonvalue.Value) (draft.Format, *draft.Draft, error) {
	fields := root.Record()
	isExport := slices.ContainsFunc([]string{"planid", "state", "revision", "history", "answer"}, fields.Has)
	for step := range fields.Elements("steps") {
		isExport = isExport || step.IsObject() && step.Record().Has("status")
	}
	format, read := draft.FormatCreatePlan, readCreatePlan
	if isExport {
		format, read = draft.FormatExport, readExport
	}
	doc, err := read(root)
	if err != nil {
		return format, nil, err
	}
	d, err := draftOf(doc)
	if err != nil {
		return format, nil, fields.Get("steps").Errorf("%w", err)
	}
	d.Locator = func(refusal error) error { return withLines(root, refusal) }
	return format, d, nil
}

func readCreatePlan(root jsonvalue.Value) (*plan.Document, error) {
	args, err := validate.CreatePlan(root.Raw())
	if err != nil {
		return nil, withLines(root, err)
	}
	doc := &plan.Document{Goal: args.Goal, Constraints: args.Constraints, Approval: args.Approval}
	for _, step := range args.Steps {
		doc.Steps = append(doc.Steps, plan.DocumentStep{ID: step.ID, Parent: step.Parent, Spec: step.Spec,
			DependsOn: step.DependsOn})
	}
	return doc, nil
}

func readExport(root jsonvalue.Value) (*plan.Document, error) {
	doc := &plan.Document{}
	return doc, decodeObject(root, doc, func(name string, member jsonvalue.Value) (bool, error) {
		if name != "steps" {
			return false, nil
		}
		for element := range member.Elements() {
			step, err := readExportedStep(element)
			if err != nil {
				return true, err
			}
			if doc.Steps = append(doc.Steps, step); len(doc.Steps) > validate.MaxSteps {
				return true, element.Errorf("%w", draft.ErrTooManyItems)
			}
		}
		return true, nil
	})
}

func readExportedStep(v jsonvalue.Value) (plan.DocumentStep, error) {
	var step plan.DocumentStep
	if v.Starts('"') {
		step.Title = v.Text()
		return step, nil
	}
	err := decodeObject(v, &step, func(name string, member jsonvalue.Value) (bool, error) {
		switch name {
		case "id":
			step.ID = member.ID()
		case "parent":
			step.Parent = member.ID()
		case "depends_on":
			step.DependsOn = []string{}
			for id := range member.Elements() {
				step.DependsOn = append(step.DependsOn, id.ID())
			}
		case "status":
			var known bool
			if step.Status, known = draft.StatusWords[draft.Squash(member.Text())]; !known {
				return true, member.Errorf("%s is not a status; use pending, in_progress, completed, "+
					"blocked, needs_approval, needs_input or skipped", text.Quote(member.Text()))
			}
		default:
			return false, nil
		}
		return true, nil
	})
	return step, err
}

// decodeObject fills a struct member by member, so that a fault has a line.
// special may take a member itself. A misspelt name is refused, since it could
// leave a step without its prerequisites or its gates.
func decodeObject(
	v jsonvalue.Value, target any, special func(name string, member jsonvalue.Value) (bool, error),
) error {
	if !v.IsObject() {
		return v.Errorf("expected an object here")
	}
	fields := map[string]reflect.Value{}
	object := reflect.ValueOf(target).Elem()
	for _, field := range reflect.VisibleFields(object.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = object.FieldByIndex(field.Index)
		}
	}
	for name, member := range v.Members() {
		field, known := fields[name]
		if !known {
			return member.Errorf("a plan has no field %s.%s", text.Quote(name),
				text.Suggest(name, slices.Sorted(maps.Keys(fields))))
		}
		if member.Absent() {
			continue
		}
		if taken, err := special(name, member); err != nil {
			return err
		} else if !taken && !decodeCompact(member, field.Addr().Interface()) {
			return member.Errorf("%q has a value of the wrong type or form; it must be %s", name, expected(field))
		}
	}
	return nil
}

func expected(field reflect.Value) string {
	switch {
	case field.Type() == reflect.TypeFor[time.Time]():
		return `a time such as "2026-01-31T09:30:00Z"`
	case field.CanInt():
		return "a whole number such as 3, without quotes"
	case field.Kind() == reflect.Bool:
		return "true or false"
	case field.Kind() == reflect.String:
		return "a text in quotes"
	}
	return "as planstep export writes it"
}

func decodeCompact(v jsonvalue.Value, target any) bool {
	compact, err := export.Compact(v.Raw())
	return err == nil && json.Unmarshal(compact.Bytes(), target) == nil
}

func noteVerified(doc *plan.Document) []string {
	if !slices.ContainsFunc(doc.Steps, func(step plan.DocumentStep) bool { return step.Verified }) {
		return nil
	}
	return []string{"The file marks results as verified. An import keeps the results, but not those marks."}
}

// draftOf opens a document to repair, giving ids and dependencies their defaults.
func draftOf(doc *plan.Document) (*draft.Draft, error) {
	d := &draft.Draft{Document: *doc}
	d.Steps = nil
	for at, step := range doc.Steps {
		step.ID, step.Status = cmp.Or(step.ID, strconv.Itoa(at+1)), cmp.Or(step.Status, plan.Pending)
		if _, err := d.Add(&draft.Item{DocumentStep: step}); err != nil {
			return nil, err
		}
	}
	lastChild := map[string]int{}
	for at, step := range doc.Steps {
		if sibling, follows := lastChild[step.Parent]; follows && step.DependsOn == nil {
			d.Want(at, sibling, draft.Stated)
		}
		lastChild[step.Parent] = at
		for _, id := range step.DependsOn {
			d.WantID(at, id)
		}
	}
	d.Notes = append(d.Notes, noteVerified(doc)...)
	return d, nil
}

// withLines adds to each problem of a refusal the line of the place that it names.
func withLines(root jsonvalue.Value, err error) error {
	problems := plan.Problems(err)
	// A refusal shows only its first problems, and each look-up walks the file.
	for i := range problems[:min(len(problems), 20)] {
		at := root
		for part := range strings.FieldsFuncSeq(problems[i].Where,
			func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
			position := 0
			for name, member := range at.Members() {
				if name == part || at.IsList() && strconv.Itoa(position) == part {
					at = member
					break
				}
				position++
			}
		}
		problems[i].Where = strings.TrimSuffix("line "+strconv.Itoa(draft.LineAt(at.File,
			at.Start))+", "+problems[i].Where, ", ")
	}
	return err
}
