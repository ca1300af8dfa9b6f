package foreign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Ralph's prd.json and a feature_list.json are one shape: a flat list of stories, each of which passes or not.

var (
	// A loop takes up the stories whose "passes" is false, so it too passes over a skipped one.
	passesMarks = draft.MarkWords{plan.Pending: "false", plan.Completed: "true", plan.Skipped: `"skipped"`}
	statusMarks = draft.MarkWords{
		plan.Pending: `"pending"`, plan.InProgress: `"in_progress"`, plan.Completed: `"done"`,
		plan.Skipped: `"skipped"`, plan.Blocked: `"blocked"`,
	}
	criteriaNames = []string{"acceptancecriteria", "acceptance", "steps"}
)

// Stories is a file's list of stories.
type Stories struct {
	Format draft.Format
	root   jsonvalue.Value
	// name is the member of the root that holds the list. It is empty if the file is just the list.
	name string
}

// FindStories reports whether a file has that shape.
func FindStories(root jsonvalue.Value) (Stories, bool) {
	has := func(list jsonvalue.Value, member string) bool {
		return list.IsList() && list.Holds(func(story jsonvalue.Value) bool { return story.Record().Has(member) })
	}
	switch fields := root.Record(); {
	case has(fields.Get("stories"), "passes"):
		return Stories{draft.FormatRalph, root, "stories"}, true
	case fields.Get("userstories").IsList():
		return Stories{draft.FormatRalph, root, "userstories"}, true
	case has(fields.Get("tasks"), "passes") && !has(fields.Get("tasks"), "subtasks"):
		return Stories{draft.FormatRalph, root, "tasks"}, true
	case has(fields.Get("features"), "passes"), has(fields.Get("features"), "status"):
		return Stories{draft.FormatFeatures, root, "features"}, true
	}
	return Stories{draft.FormatFeatures, root, ""}, has(root, "passes")
}

// Read makes a step of each story.
func (s Stories) Read() (*draft.Draft, error) {
	d, list := &draft.Draft{}, s.root.Elements()
	if s.name != "" {
		fields := s.root.Record()
		d.Goal = cmp.Or(fields.Text("description"), fields.Text("project"), fields.Text("name"), fields.Text("title"))
		d.Constraints, list = otherMembers(s.root, s.name, "description"), fields.Elements(s.name)
	}
	var written []string
	for story := range list {
		if status := story.Record().Get("status"); status.Starts('"') {
			written = append(written, string(status.Raw()))
		}
	}
	words := statusMarks.Like(written)
	var stories []jsonvalue.Record
	for story := range list {
		if !story.IsObject() {
			return nil, story.Errorf("a story must be an object with an id and a title")
		}
		stories = append(stories, story.Record())
		if _, err := d.Add(storyItem(story, words)); err != nil {
			return nil, story.Errorf("%v", err)
		}
	}
	statesOrder := false
	for at, story := range stories {
		for _, name := range dependencyNames {
			statesOrder = statesOrder || story.Has(name)
			for id := range story.Elements(name) {
				d.WantID(at, id.ID())
			}
		}
	}
	if !statesOrder {
		d.ChainByPriority()
	}
	return d, nil
}

func storyItem(story jsonvalue.Value, words draft.MarkWords) *draft.Item {
	fields := story.Record()
	it := &draft.Item{}
	read := slices.Concat([]string{"id", "title", "description", "passes"}, criteriaNames, dependencyNames)
	it.ID, it.Title, it.Details = fields.Get("id").ID(), fields.Text("title"), fields.Text("description")
	if it.Title == "" {
		it.Title, read = fields.Text("name"), append(read, "name")
	}
	if it.Title == "" {
		it.Title, it.Details, _ = strings.Cut(it.Details, "\n")
	}
	if fields.Has("status") && !fields.Has("passes") {
		it.SetStatus(fields.Text("status"))
		it.Marks, read = []draft.Mark{markIn(story, "status", fields.Get("status"), words)}, append(read, "status")
	} else {
		readPasses(it, fields)
		it.Marks = []draft.Mark{markIn(story, "passes", fields.Get("passes"), passesMarks)}
	}
	for _, flag := range []string{"blocked", "skipped"} {
		if fields.Text(flag) == "true" && it.Status == plan.Pending {
			it.SetStatus(flag)
		}
	}
	it.Details = draft.Paragraphs(strings.TrimSpace(it.Details), otherMembers(story, read...))
	it.DoneWhen = fields.Text(criteriaNames...)
	it.Section = draft.Shorten(fields.Text("category"), validate.MaxTitleChars)
	it.SetPriority(fields.Text("priority"))
	it.Marked = it.Status
	it.Obey(it.Title)
	return it
}

// readPasses lets a "status" beside "passes" hold a story back. Only "passes" can finish it.
func readPasses(it *draft.Item, fields jsonvalue.Record) {
	word := fields.Get("passes").Text()
	switch draft.Squash(word) {
	case "true":
		word = "done"
	case "false", "":
		word = ""
		if said := draft.StatusOf(fields.Text("status")); said == plan.Skipped || said == plan.Blocked {
			word = fields.Text("status")
		}
	}
	it.SetStatus(word)
}
