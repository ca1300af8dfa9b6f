package planfile

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/planstep/planstep/plan"
)

// Ralph takes up the stories whose "passes" is false, so it too passes over a skipped one.
var ralphMarks = markWords{plan.Pending: "false", plan.Completed: "true", plan.Skipped: `"skipped"`}

// ralphStories returns the name of the list of stories in a prd.json.
func ralphStories(fields record) (string, bool) {
	if fields.get("stories").holds(func(story value) bool { return story.record().has("passes") }) {
		return "stories", true
	}
	return "userstories", fields.get("userstories").isList()
}

func readRalph(root value, list string) (*draft, error) {
	fields := root.record()
	d := &draft{}
	d.Goal = cmp.Or(fields.text("description"), fields.text("project"), fields.text("name"), fields.text("title"))
	d.Constraints = root.otherMembers(list, "description")
	var stories []record
	for story := range fields.elements(list) {
		if !story.isObject() {
			return nil, story.errorf("a story must be an object with an id and a title")
		}
		stories = append(stories, story.record())
		if _, err := d.add(ralphItem(story, len(stories))); err != nil {
			return nil, story.errorf("%v", err)
		}
	}
	for at, story := range stories {
		for _, name := range dependencyNames {
			for id := range story.elements(name) {
				d.wantID(at, id.id())
			}
		}
	}
	if !slices.ContainsFunc(stories, func(story record) bool {
		return slices.ContainsFunc(dependencyNames,
			story.has)
	}) {
		d.chainByPriority()
	}
	return d, nil
}

func ralphItem(story value, position int) *item {
	fields := story.record()
	it := &item{parent: noParent}
	it.ID, it.Spec = fields.get("id").id(), plan.Spec{
		Title: fields.text("title"), DoneWhen: fields.text("acceptancecriteria"),
		Details: paragraphs(fields.text("description"),
			story.otherMembers(append([]string{"id", "title", "description", "acceptancecriteria", "passes"},
				dependencyNames...)...)),
	}
	if it.ID == "" {
		it.ID, it.madeUpID = strconv.Itoa(position), true
	}
	it.setPriority(fields.text("priority"))
	switch word := fields.get("passes").text(); squash(word) {
	case "true":
		it.setStatus("done")
	case "false":
		it.setStatus("")
	default:
		it.setStatus(word)
	}
	// Ralph's forks add these. They can hold a story back, but only "passes" can finish one that has it.
	said := fields.text("status")
	for _, flag := range []string{"blocked", "skipped"} {
		if fields.text(flag) == "true" {
			said = flag
		}
	}
	if status := statusOf(said); it.Status == plan.Pending && said != "" &&
		(status == plan.Skipped || status == plan.Blocked || !fields.has("passes")) {
		it.setStatus(said)
	}
	it.marked = it.Status
	it.obey(it.Title)
	it.marks = []mark{story.markIn("passes", fields.get("passes"), ralphMarks)}
	return it
}

// chainByPriority orders stories as Ralph runs them: each builds on those before it.
func (d *draft) chainByPriority() {
	order := d.positions()
	if !slices.ContainsFunc(d.items, func(it *item) bool { return it.priority == nil }) {
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Compare(*d.items[a].priority,
				*d.items[b].priority)
		})
	}
	d.chain(order)
}

func (d *draft) positions() []int {
	all := make([]int, len(d.items))
	for at := range all {
		all[at] = at
	}
	return all
}

// chain makes each item wait for the one before it, passing over those that hold nothing up.
func (d *draft) chain(order []int) {
	previous := noParent
	for _, at := range order {
		if previous != noParent {
			d.want(at, previous, byOrder)
		}
		if !d.items[at].aside {
			previous = at
		}
	}
}
