package foreign

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/plan"
)

// Ralph takes up the stories whose "passes" is false, so it too passes over a skipped one.
var ralphMarks = draft.MarkWords{plan.Pending: "false", plan.Completed: "true", plan.Skipped: `"skipped"`}

// RalphStories returns the name of the list of stories in a prd.json.
func RalphStories(fields jsonvalue.Record) (string, bool) {
	if fields.Get("stories").Holds(func(story jsonvalue.Value) bool { return story.Record().Has("passes") }) {
		return "stories", true
	}
	return "userstories", fields.Get("userstories").IsList()
}

func ReadRalph(root jsonvalue.Value, list string) (*draft.Draft, error) {
	fields := root.Record()
	d := &draft.Draft{}
	d.Goal = cmp.Or(fields.Text("description"), fields.Text("project"), fields.Text("name"), fields.Text("title"))
	d.Constraints = otherMembers(root, list, "description")
	var stories []jsonvalue.Record
	for story := range fields.Elements(list) {
		if !story.IsObject() {
			return nil, story.Errorf("a story must be an object with an id and a title")
		}
		stories = append(stories, story.Record())
		if _, err := d.Add(ralphItem(story, len(stories))); err != nil {
			return nil, story.Errorf("%v", err)
		}
	}
	for at, story := range stories {
		for _, name := range dependencyNames {
			for id := range story.Elements(name) {
				d.WantID(at, id.ID())
			}
		}
	}
	if !slices.ContainsFunc(stories, func(story jsonvalue.Record) bool {
		return slices.ContainsFunc(dependencyNames,
			story.Has)
	}) {
		d.ChainByPriority()
	}
	return d, nil
}

func ralphItem(story jsonvalue.Value, position int) *draft.Item {
	fields := story.Record()
	it := &draft.Item{Outer: draft.NoParent}
	it.ID, it.Spec = fields.Get("id").ID(), plan.Spec{
		Title: fields.Text("title"), DoneWhen: fields.Text("acceptancecriteria"),
		Details: draft.Paragraphs(fields.Text("description"),
			otherMembers(story, append([]string{"id", "title", "description", "acceptancecriteria", "passes"},
				dependencyNames...)...)),
	}
	if it.ID == "" {
		it.ID, it.MadeUpID = strconv.Itoa(position), true
	}
	it.SetPriority(fields.Text("priority"))
	switch word := fields.Get("passes").Text(); draft.Squash(word) {
	case "true":
		it.SetStatus("done")
	case "false":
		it.SetStatus("")
	default:
		it.SetStatus(word)
	}
	// Ralph's forks add these. They can hold a story back, but only "passes" can finish one that has it.
	said := fields.Text("status")
	for _, flag := range []string{"blocked", "skipped"} {
		if fields.Text(flag) == "true" {
			said = flag
		}
	}
	if status := draft.StatusOf(said); it.Status == plan.Pending && said != "" &&
		(status == plan.Skipped || status == plan.Blocked || !fields.Has("passes")) {
		it.SetStatus(said)
	}
	it.Marked = it.Status
	it.Obey(it.Title)
	it.Marks = []draft.Mark{markIn(story, "passes", fields.Get("passes"), ralphMarks)}
	return it
}
