package foreign

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// ReadBeads reads the issues of a beads tracker as one plan.
func ReadBeads(values iter.Seq2[jsonvalue.Value, error]) (*draft.Draft, error) {
	d := &draft.Draft{}
	var issues []jsonvalue.Record
	others := 0
	for v, err := range values {
		if err != nil {
			return nil, err
		}
		if !v.IsObject() {
			return nil, v.Errorf("a beads issue must be an object with an id and a title")
		}
		issue := v.Record()
		if !issue.Has("id") && !issue.Has("title") {
			// beads keeps other records, such as memories, in the same file.
			if !issue.Has("type") && !issue.Has("schema") {
				return nil, v.Errorf("this is not a beads issue: it has no id and no title")
			}
			others++
			continue
		}
		if _, err := d.Add(beadsItem(v)); err != nil {
			return nil, v.Errorf("%v", err)
		}
		issues = append(issues, issue)
	}
	if others > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("Records that are not issues were left out: %d.", others))
	}
	for at, issue := range issues {
		linkIssue(d, at, issue)
	}
	for at := range issues {
		adoptByNumber(d, at)
	}
	waitForChildren(d, issues)
	d.Goal = beadsGoal(d)
	return d, nil
}

func beadsItem(v jsonvalue.Value) *draft.Item {
	issue := v.Record()
	it := &draft.Item{}
	it.ID, it.Spec = issue.Get("id").ID(), plan.Spec{
		Title:    issue.Text("title"),
		Details:  issue.Text("description"),
		DoneWhen: issue.Text("acceptancecriteria"),
	}
	it.AddDetail("Design", issue.Text("design"))
	it.AddDetail("Notes", issue.Text("notes"))
	var comments []string
	for comment := range issue.Elements("comments") {
		comments = append(comments, cmp.Or(comment.Record().Text("text"), comment.Text()))
	}
	it.AddDetail("Comments", draft.Paragraphs(comments...))
	it.AddDetail("Type", issue.Text("issuetype"))
	it.AddDetail("Priority", issue.Text("priority"))
	it.AddDetail("Labels", strings.ReplaceAll(issue.Text("labels"), "\n", ", "))
	it.Details = draft.Paragraphs(it.Details, otherMembers(v, "id", "title", "description", "acceptancecriteria",
		"design", "notes",
		"comments", "issuetype", "priority", "labels", "status", "closereason", "deletereason", "dependencies", "type",
		"parent"))
	it.SetPriority(issue.Text("priority"))
	it.SetStatus(issue.Get("status").Text())
	holdIssue(it, issue)
	switch reason := issue.Text("closereason", "deletereason"); it.Status {
	case plan.Completed:
		it.Result = reason
	case plan.Skipped:
		it.Explanation = reason
	}
	return it
}

// linkIssue reads the links that hold work back. The others, such as "related"
// and "discovered-from", only inform, and so go into the details.
func linkIssue(d *draft.Draft, at int, issue jsonvalue.Record) {
	var informing []string
	for dependency := range issue.Elements("dependencies") {
		if !dependency.IsObject() {
			d.WantID(at, dependency.ID())
			continue
		}
		kind, id := readLink(dependency.Record())
		switch draft.Squash(kind) {
		case "", "blocks", "blockedby":
			d.WantID(at, id)
		case "waitsfor": // once every issue has its children
		case "conditionalblocks":
			d.WantID(at, id)
			other := &draft.Item{DocumentStep: plan.DocumentStep{ID: id}}
			if found, ok := d.Find(id, at); ok {
				other = d.Items[found]
			}
			runOnlyIfFailed(d.Items[at], other)
		case "parentchild", "parent":
			if parent, ok := d.Find(id, at); ok {
				d.Adopt(parent, at)
			} else {
				d.RepairedGraph(at, plan.UnknownDependency,
					"is a child of %s, which is not in the plan", "dropped that link", text.Quote(id))
			}
		default:
			informing = append(informing, kind+" "+id)
		}
	}
	// bd list names the parent in a member of its own.
	if parent, ok := d.Find(issue.Get("parent").ID(), at); ok && d.Items[at].Outer == draft.NoParent {
		d.Adopt(parent, at)
	}
	d.Items[at].AddDetail("Links", strings.Join(informing, ", "))
}

func readLink(link jsonvalue.Record) (kind, id string) {
	return cmp.Or(link.Text("type"), link.Text("dependencytype")),
		cmp.Or(link.Get("dependsonid").ID(), link.Get("id").ID())
}

// adoptByNumber makes "app-4f.2" a child of "app-4f" where no link names a parent.
func adoptByNumber(d *draft.Draft, at int) {
	it := d.Items[at]
	if id, ok := draft.ParentID(it.ID); ok && it.Outer == draft.NoParent {
		if parent, ok := d.Find(id, at); ok && !d.Within(parent, at) {
			d.Adopt(parent, at)
		}
	}
}

// beadsGoal names the plan for its project, which starts every id.
func beadsGoal(d *draft.Draft) string {
	if len(d.Items) > 0 {
		id := d.Items[0].ID
		if dash := strings.LastIndexByte(id, '-'); dash > 0 {
			return "Issues of " + id[:dash]
		}
	}
	return "beads issues"
}

// IsBeads recognises one issue, or a list with a field that only beads has.
func IsBeads(root jsonvalue.Value) bool {
	if root.IsList() {
		return root.Holds(func(issue jsonvalue.Value) bool {
			fields := issue.Record()
			return fields.Has("issuetype") || fields.Get("dependencies").Holds(func(link jsonvalue.Value) bool {
				return link.Record().Has("dependsonid")
			})
		})
	}
	fields := root.Record()
	return fields.Has("issuetype") || fields.Has("id") && fields.Has("title") && !fields.Has("subtasks")
}
