package markdown

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/internal/planfile/draft"
)

// boxSurvey is what a file's checkboxes come to before its tasks are known.
type boxSurvey struct {
	*labels
	boxes []*checkbox
	// byID and byTitle find a box by what it starts with, and byGroup by the section that it stands for.
	byID             map[string][]*checkbox
	byTitle, byGroup map[string]*checkbox
	// hasID marks those with an id of their own, and checks those that are no work if anything else is.
	hasID, checks map[*checkbox]bool
}

func surveyBoxes(file outline) boxSurvey {
	s := boxSurvey{
		labels: newLabels(file.boxes), boxes: file.boxes, byID: map[string][]*checkbox{},
		byTitle: map[string]*checkbox{},
		byGroup: map[string]*checkbox{}, hasID: map[*checkbox]bool{}, checks: map[*checkbox]bool{},
	}
	for _, box := range file.boxes {
		id, title, _ := s.cut(box, box.text)
		if m := keyPattern().FindStringSubmatch(title); m != nil && id == "" {
			s.byID[m[1]] = append(s.byID[m[1]], box)
		} else if id != "" {
			s.byID[id], s.hasID[box] = append(s.byID[id], box), !stepLabelPattern().MatchString(box.text)
		}
		if label := box.groupLabel(); label.group != "" && s.byGroup[label.group+label.id] == nil {
			s.byGroup[label.group+label.id] = box
		}
		s.byTitle[draft.Squash(title)] = box
	}
	for _, same := range s.byID {
		for _, box := range same {
			s.hasID[box] = s.hasID[box] && len(same) == 1
		}
	}
	for _, box := range file.boxes {
		s.checks[box] = !s.hasID[box] && box.level == 0 && !stepLabelPattern().MatchString(box.text) &&
			box.checksOnly() ||
			box.parent != draft.NoParent && s.checks[file.boxes[box.parent]] || box.isLegend()
	}
	return s
}

func (box *checkbox) isLegend() bool {
	return legendPattern().MatchString(box.label) || legendPattern().MatchString(box.under.text)
}

func (s boxSurvey) hasWorkUnder(h *heading) bool {
	return slices.ContainsFunc(s.boxes[h.first:h.end], func(box *checkbox) bool { return !s.checks[box] })
}

// describedBy returns the checkbox elsewhere that a heading only tells more of, if there is one.
func (s boxSurvey) describedBy(h *heading) *checkbox {
	if box := s.byGroup[h.label.group+h.label.id]; box != nil && h.label.group != "" &&
		(box.line < h.number || !h.hasTasks()) {
		return box
	}
	box := cmp.Or(s.byTitle[draft.Squash(h.label.title)], s.byTitle[draft.Squash(h.text)])
	if same := s.byID[h.label.id]; box == nil && (h.label.isTask || h.label.isKey) && len(same) == 1 {
		box = same[0]
	}
	if box == nil || h.hasTasks() || box.under.is(namesTask) {
		return nil
	}
	return box
}
