package markdown

import (
	"cmp"
	"slices"
	"strings"
)

// promote takes for tasks the headings that do not say so, but have keys or statuses of their own. Where most of
// them hold checkboxes they are sections, and the checkboxes are the tasks.
func (r *roles) promote(file outline, boxes boxSurvey) {
	hasStatus := func(h *heading) bool { return len(h.stated)+len(r.stated[h.number]) > 0 }
	statusesUnder, hasOthers := map[*heading]int{}, boxes.hasWorkUnder(file.headings[0])
	for _, h := range file.headings[1:] {
		statusesUnder[h.parent] += count(len(h.stated) > 0)
		hasOthers = hasOthers || h.label.isTask || h.label.group != ""
	}
	var found []*heading
	holdsOthers := map[*heading]bool{}
	for _, h := range slices.Backward(file.headings[1:]) {
		_, badge := cutHeadingStatus(h.text)
		switch {
		case h.label.isTask || holdsOthers[h]:
		case h.path == "" || h.inTask || h.label.group != "" || h.parent.is(isBackground) || isBackground(h):
			continue
		case h.label.isKey && (hasStatus(h) || badge != "" || !hasOthers || h.parent.is(holdsWork)),
			len(h.stated) > 0 && statusesUnder[h.parent] > 1 && (h.label.id == "" || h.parent.is(holdsWork)):
			found = append(found, h)
		default:
			continue
		}
		holdsOthers[h.parent] = true
	}
	withBoxes, keyed := 0, false
	for _, h := range found {
		withBoxes, keyed = withBoxes+count(boxes.hasWorkUnder(h)), keyed || h.label.isKey
	}
	if 2*withBoxes > len(found) || len(found) == 1 && !hasStatus(found[0]) && !found[0].parent.is(holdsWork) {
		return
	}
	for _, h := range file.headings[1:] {
		// Where some keys are tasks, all are.
		h.label.isTask = h.label.isTask || keyed && h.label.isKey && strings.Contains(h.label.id, "-") &&
			h.path != "" && !holdsOthers[h] && !h.is(isBackground)
	}
	for _, h := range found {
		h.label.isTask = true
	}
}

// sortHeadings returns those that name a task, and those that only have a number.
func (r *roles) sortHeadings(file outline, boxes boxSurvey) (named, numbered []*heading) {
	for _, h := range file.headings {
		if h.label.id == "" && !h.label.isTask || h.path == "" || h.inTask {
			continue
		}
		switch box := boxes.describedBy(h); {
		case box != nil:
			r.describes[h.number] = box.line
		case h.label.isTask:
			named = append(named, h)
		case !h.label.isKey && !isBackground(h):
			numbered = append(numbered, h)
		}
	}
	return named, numbered
}

// isBackground reports whether a heading says that it has no work under it.
func isBackground(h *heading) bool {
	title := cmp.Or(h.label.title, h.text)
	return backgroundPattern().MatchString(title) || criteriaPattern().MatchString(title)
}

func isGuide(h *heading) bool {
	return h.label.group == "" && !h.label.isTask && guidePattern().MatchString(h.text)
}

func holdsWork(h *heading) bool { return h.label.group != "" || workPattern().MatchString(h.text) }

func namesTask(h *heading) bool { return h.label.isTask }

// isBareWork reports whether a heading is in a section such as "Changes" that has no checkbox.
func isBareWork(h *heading) bool {
	return !h.parent.hasTasks() && workPattern().MatchString(h.parent.text)
}
