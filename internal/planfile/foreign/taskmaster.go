package foreign

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// maxNesting bounds subtasks within subtasks. Task Master itself has one level.
const maxNesting = 16

// mostTags bounds the plans of one file, which are stored in one transaction.
const mostTags = 1000

var taskMasterMarks = draft.MarkWords{
	plan.Pending: `"pending"`, plan.InProgress: `"in-progress"`, plan.Completed: `"done"`,
	plan.Skipped: `"cancelled"`, plan.Blocked: `"blocked"`,
}

// taskMembers are those that readTask places itself.
var taskMembers = append([]string{
	"id", "title", "name", "description", "details", "notes", "teststrategy", "acceptancecriteria", "priority",
	"status", "subtasks",
}, dependencyNames...)

// ReadTaskMasterTags reads a tasks.json that holds a plan under each tag. A
// file caught halfway between the two layouts has untagged tasks as well.
func ReadTaskMasterTags(root jsonvalue.Value) ([]*draft.Draft, error) {
	var drafts []*draft.Draft
	if fields := root.Record(); fields.Has("tasks") && !HasTasks(fields.Get("tasks")) {
		d, err := readTaskMaster("", fields)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	for tag, member := range root.Members() {
		if fields := member.Record(); fields.Has("tasks") {
			if len(drafts) == mostTags {
				return nil, fmt.Errorf("it has more than %d tags, which is the limit for one file: split it", mostTags)
			}
			d, err := readTaskMaster(tag, fields)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, d)
		}
	}
	return drafts, nil
}

func readTaskMaster(tag string, fields jsonvalue.Record) (*draft.Draft, error) {
	r := taskReader{Draft: &draft.Draft{Document: plan.Document{Goal: taskMasterGoal(tag, fields)}},
		siblings: map[sibling]int{}}
	about := fields.Get("metadata")
	r.Constraints = otherMembers(about, "projectname", "description")
	if description := tagDescription(tag, about.Record()); !strings.Contains(r.Goal, description) {
		r.Constraints = draft.Paragraphs(description, r.Constraints)
	}
	if tag != "" {
		r.Name = fmt.Sprintf("tag %s", text.Quote(tag))
	}
	if err := r.readList(fields, "tasks", draft.NoParent, 0); err != nil {
		return nil, err
	}
	for at, task := range r.tasks {
		for _, name := range dependencyNames {
			for dependency := range task.Elements(name) {
				r.depend(at, dependency.ID())
			}
		}
	}
	return r.Draft, nil
}

func tagDescription(tag string, about jsonvalue.Record) string {
	description := about.Text("description")
	// Task Master writes these two when nobody describes the tag.
	if description == "Tasks for "+tag+" context" || strings.HasPrefix(description, "Tag created on ") {
		return ""
	}
	return description
}

func taskMasterGoal(tag string, fields jsonvalue.Record) string {
	about := fields.Get("metadata").Record()
	goal := cmp.Or(about.Text("projectname"), fields.Get("meta").Record().Text("projectname"),
		fields.Text("projectname"), tagDescription(tag, about), "Task Master tasks")
	if tag == "" {
		return goal
	}
	return goal + " (" + tag + ")"
}

type taskReader struct {
	*draft.Draft
	tasks    []jsonvalue.Record
	siblings map[sibling]int
}

type sibling struct {
	parent int
	id     string
}

func (r *taskReader) readList(owner jsonvalue.Record, name string, parent, depth int) error {
	for _, list := range owner[name] {
		if !list.IsList() && !list.Absent() {
			return list.Errorf("%q must be a list", name)
		}
	}
	position := 0
	for task := range owner.Elements(name) {
		position++
		if depth == maxNesting {
			return task.Errorf("subtasks are nested more than %d deep", maxNesting)
		}
		if err := r.readTask(task, position, parent, depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *taskReader) readTask(task jsonvalue.Value, position, parent, depth int) error {
	var fields jsonvalue.Record
	switch {
	case task.IsObject():
		fields = task.Record()
	case task.Starts('"'):
		fields = jsonvalue.Record{"title": {task}}
	default:
		return task.Errorf("a task must be an object with an id and a title")
	}
	it := &draft.Item{}
	it.ID, it.Spec = fields.Get("id").ID(), plan.Spec{
		Title:    cmp.Or(fields.Text("title"), fields.Text("name")),
		Details:  fields.Text("description", "details", "notes"),
		DoneWhen: fields.Text("teststrategy", "acceptancecriteria"),
	}
	if it.ID == "" {
		it.ID, it.MadeUpID = strconv.Itoa(position), true
	}
	if parent != draft.NoParent {
		prefix := r.Items[parent].ID + "."
		it.ID = prefix + strings.TrimPrefix(it.ID, prefix)
	}
	it.AddDetail("Priority", fields.Text("priority"))
	it.SetPriority(fields.Text("priority"))
	it.SetStatus(fields.Get("status").Text())
	if task.IsObject() {
		it.Details = draft.Paragraphs(it.Details, otherMembers(task, taskMembers...))
		it.Marks = []draft.Mark{markIn(task, "status", fields.Get("status"), taskMasterMarks)}
	}

	at, err := r.Add(it)
	if err != nil {
		return task.Errorf("%v", err)
	}
	r.tasks = append(r.tasks, fields)
	if parent != draft.NoParent {
		r.Adopt(parent, at)
		if _, taken := r.siblings[sibling{parent, it.ID}]; !taken {
			r.siblings[sibling{parent, it.ID}] = at
		}
	}
	return r.readList(fields, "subtasks", at, depth+1)
}

// depend resolves a dependency. To a subtask, "2" is its sibling 2 if it has
// one, and otherwise task 2.
func (r *taskReader) depend(from int, id string) {
	if parent := r.Items[from].Outer; parent != draft.NoParent {
		for _, candidate := range []string{id, r.Items[parent].ID + "." + id} {
			if to, ok := r.siblings[sibling{parent, candidate}]; ok && to != from {
				r.Want(from, to, draft.Stated)
				return
			}
		}
	}
	r.WantID(from, id)
}

func IsTaskMaster(root jsonvalue.Value) bool {
	return HasTasks(root) || root.IsObject() && root.Holds(HasTasks)
}

func HasTasks(v jsonvalue.Value) bool { return v.IsObject() && v.Record().Has("tasks") }

// ReadTaskList reads a bare list of tasks.
func ReadTaskList(list jsonvalue.Value) (*draft.Draft, error) {
	return readTaskMaster("", jsonvalue.Record{"tasks": {list}})
}
