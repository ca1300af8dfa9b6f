package planfile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// maxNesting bounds subtasks within subtasks. Task Master itself has one level.
const maxNesting = 16

// mostTags bounds the plans of one file, which are stored in one transaction.
const mostTags = 1000

var taskMasterMarks = markWords{
	plan.Pending: `"pending"`, plan.InProgress: `"in-progress"`, plan.Completed: `"done"`,
	plan.Skipped: `"cancelled"`, plan.Blocked: `"blocked"`,
}

// taskMembers are those that readTask places itself.
var taskMembers = append([]string{
	"id", "title", "name", "description", "details", "notes", "teststrategy", "acceptancecriteria", "priority", "status", "subtasks",
}, dependencyNames...)

// readTaskMasterTags reads a tasks.json that holds a plan under each tag. A
// file caught halfway between the two layouts has untagged tasks as well.
func readTaskMasterTags(root value) ([]*draft, error) {
	var drafts []*draft
	if fields := root.record(); fields.has("tasks") && !hasTasks(fields.get("tasks")) {
		d, err := readTaskMaster("", fields)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	for tag, member := range root.members() {
		if fields := member.record(); fields.has("tasks") {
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

func readTaskMaster(tag string, fields record) (*draft, error) {
	r := taskReader{draft: &draft{Document: plan.Document{Goal: taskMasterGoal(tag, fields)}}, siblings: map[sibling]int{}}
	about := fields.get("metadata")
	r.Constraints = about.otherMembers("projectname", "description")
	if description := tagDescription(tag, about.record()); !strings.Contains(r.Goal, description) {
		r.Constraints = paragraphs(description, r.Constraints)
	}
	if tag != "" {
		r.name = fmt.Sprintf("tag %s", text.Quote(tag))
	}
	if err := r.readList(fields, "tasks", noParent, 0); err != nil {
		return nil, err
	}
	for at, task := range r.tasks {
		for _, name := range dependencyNames {
			for dependency := range task.elements(name) {
				r.depend(at, dependency.id())
			}
		}
	}
	return r.draft, nil
}

func tagDescription(tag string, about record) string {
	description := about.text("description")
	// Task Master writes these two when nobody describes the tag.
	if description == "Tasks for "+tag+" context" || strings.HasPrefix(description, "Tag created on ") {
		return ""
	}
	return description
}

func taskMasterGoal(tag string, fields record) string {
	about := fields.get("metadata").record()
	goal := cmp.Or(about.text("projectname"), fields.get("meta").record().text("projectname"),
		fields.text("projectname"), tagDescription(tag, about), "Task Master tasks")
	if tag == "" {
		return goal
	}
	return goal + " (" + tag + ")"
}

type taskReader struct {
	*draft
	tasks    []record
	siblings map[sibling]int
}

type sibling struct {
	parent int
	id     string
}

func (r *taskReader) readList(owner record, name string, parent, depth int) error {
	for _, list := range owner[name] {
		if !list.isList() && !list.absent() {
			return list.errorf("%q must be a list", name)
		}
	}
	position := 0
	for task := range owner.elements(name) {
		position++
		if depth == maxNesting {
			return task.errorf("subtasks are nested more than %d deep", maxNesting)
		}
		if err := r.readTask(task, position, parent, depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *taskReader) readTask(task value, position, parent, depth int) error {
	var fields record
	switch {
	case task.isObject():
		fields = task.record()
	case task.starts('"'):
		fields = record{"title": {task}}
	default:
		return task.errorf("a task must be an object with an id and a title")
	}
	it := &item{parent: noParent}
	it.ID, it.Spec = fields.get("id").id(), plan.Spec{
		Title:    cmp.Or(fields.text("title"), fields.text("name")),
		Details:  fields.text("description", "details", "notes"),
		DoneWhen: fields.text("teststrategy", "acceptancecriteria"),
	}
	if it.ID == "" {
		it.ID, it.madeUpID = strconv.Itoa(position), true
	}
	if parent != noParent {
		prefix := r.items[parent].ID + "."
		it.ID = prefix + strings.TrimPrefix(it.ID, prefix)
	}
	it.addDetail("Priority", fields.text("priority"))
	it.setPriority(fields.text("priority"))
	it.setStatus(fields.get("status").text())
	if task.isObject() {
		it.Details = paragraphs(it.Details, task.otherMembers(taskMembers...))
		it.marks = []mark{task.markIn("status", fields.get("status"), taskMasterMarks)}
	}

	at, err := r.add(it)
	if err != nil {
		return task.errorf("%v", err)
	}
	r.tasks = append(r.tasks, fields)
	if parent != noParent {
		r.adopt(parent, at)
		if _, taken := r.siblings[sibling{parent, it.ID}]; !taken {
			r.siblings[sibling{parent, it.ID}] = at
		}
	}
	return r.readList(fields, "subtasks", at, depth+1)
}

// depend resolves a dependency. To a subtask, "2" is its sibling 2 if it has
// one, and otherwise task 2.
func (r *taskReader) depend(from int, id string) {
	if parent := r.items[from].parent; parent != noParent {
		for _, candidate := range []string{id, r.items[parent].ID + "." + id} {
			if to, ok := r.siblings[sibling{parent, candidate}]; ok && to != from {
				r.want(from, to, stated)
				return
			}
		}
	}
	r.wantID(from, id)
}
