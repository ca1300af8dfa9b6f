package planfile

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// readBeads reads the issues of a beads tracker as one plan.
func readBeads(values iter.Seq2[value, error]) (*draft, error) {
	d := &draft{}
	var issues []record
	others := 0
	for v, err := range values {
		if err != nil {
			return nil, err
		}
		if !v.isObject() {
			return nil, v.errorf("a beads issue must be an object with an id and a title")
		}
		issue := v.record()
		if !issue.has("id") && !issue.has("title") {
			// beads keeps other records, such as memories, in the same file.
			if !issue.has("type") && !issue.has("schema") {
				return nil, v.errorf("this is not a beads issue: it has no id and no title")
			}
			others++
			continue
		}
		if _, err := d.add(beadsItem(v, len(issues)+1)); err != nil {
			return nil, v.errorf("%v", err)
		}
		issues = append(issues, issue)
	}
	if others > 0 {
		d.notes = append(d.notes, fmt.Sprintf("Records that are not issues were left out: %d.", others))
	}
	for at, issue := range issues {
		linkIssue(d, at, issue)
	}
	for at := range issues {
		adoptByNumber(d, at)
	}
	d.Goal = beadsGoal(d)
	return d, nil
}

func beadsItem(v value, position int) *item {
	issue := v.record()
	it := &item{parent: noParent}
	it.ID, it.Spec = issue.get("id").id(), plan.Spec{
		Title:    issue.text("title"),
		Details:  issue.text("description"),
		DoneWhen: issue.text("acceptancecriteria"),
	}
	if it.ID == "" {
		it.ID, it.madeUpID = strconv.Itoa(position), true
	}
	it.addDetail("Design", issue.text("design"))
	it.addDetail("Notes", issue.text("notes"))
	var comments []string
	for comment := range issue.elements("comments") {
		comments = append(comments, cmp.Or(comment.record().text("text"), comment.text()))
	}
	it.addDetail("Comments", paragraphs(comments...))
	it.addDetail("Type", issue.text("issuetype"))
	it.addDetail("Priority", issue.text("priority"))
	it.addDetail("Labels", strings.ReplaceAll(issue.text("labels"), "\n", ", "))
	it.Details = paragraphs(it.Details, v.otherMembers("id", "title", "description", "acceptancecriteria", "design", "notes",
		"comments", "issuetype", "priority", "labels", "status", "closereason", "deletereason", "dependencies", "type", "parent"))
	it.setPriority(issue.text("priority"))
	it.setStatus(issue.get("status").text())
	holdIssue(it, issue)
	switch reason := issue.text("closereason", "deletereason"); it.Status {
	case plan.Completed:
		it.Result = reason
	case plan.Skipped:
		it.Explanation = reason
	}
	return it
}

// linkIssue reads the links that hold work back. The others, such as "related"
// and "discovered-from", only inform, and so go into the details.
func linkIssue(d *draft, at int, issue record) {
	var informing []string
	for dependency := range issue.elements("dependencies") {
		if !dependency.isObject() {
			d.wantID(at, dependency.id())
			continue
		}
		link := dependency.record()
		id := cmp.Or(link.get("dependsonid").id(), link.get("id").id())
		switch kind := cmp.Or(link.text("type"), link.text("dependencytype")); squash(kind) {
		case "", "blocks", "blockedby", "waitsfor":
			d.wantID(at, id)
		case "conditionalblocks":
			d.wantID(at, id)
			other := &item{DocumentStep: plan.DocumentStep{ID: id}}
			if found, ok := d.find(id, at); ok {
				other = d.items[found]
			}
			runOnlyIfFailed(d.items[at], other)
		case "parentchild", "parent":
			if parent, ok := d.find(id, at); ok {
				d.adopt(parent, at)
			} else {
				d.repairedGraph(at, plan.UnknownDependency,
					"is a child of %s, which is not in the plan", "dropped that link", text.Quote(id))
			}
		default:
			informing = append(informing, kind+" "+id)
		}
	}
	// bd list names the parent in a member of its own.
	if parent, ok := d.find(issue.get("parent").id(), at); ok && d.items[at].parent == noParent {
		d.adopt(parent, at)
	}
	d.items[at].addDetail("Links", strings.Join(informing, ", "))
}

// adoptByNumber makes "app-4f.2" a child of "app-4f" where no link names a parent.
func adoptByNumber(d *draft, at int) {
	it := d.items[at]
	if id, ok := parentID(it.ID); ok && it.parent == noParent {
		if parent, ok := d.find(id, at); ok && !d.within(parent, at) {
			d.adopt(parent, at)
		}
	}
}

// parentID returns "2.1" for "2.1.3".
func parentID(id string) (string, bool) {
	dot := strings.LastIndexByte(id, '.')
	if dot < 1 || dot == len(id)-1 || id[dot+1] < '0' || id[dot+1] > '9' {
		return "", false
	}
	return id[:dot], true
}

// beadsGoal names the plan for its project, which starts every id.
func beadsGoal(d *draft) string {
	if len(d.items) > 0 {
		id := d.items[0].ID
		if dash := strings.LastIndexByte(id, '-'); dash > 0 {
			return "Issues of " + id[:dash]
		}
	}
	return "beads issues"
}
