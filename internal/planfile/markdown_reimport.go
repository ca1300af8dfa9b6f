package planfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var (
	boldIDPattern  = text.LazyRegexp(`\*\*((?:\\.|[^*\\])+)\*\*`)
	escapedPattern = text.LazyRegexp(`\\[[:punct:]]|&[lg]t;`)
)

// isExport recognises what Markdown wrote. Its ids may be any text and its
// texts are escaped, so the rules for other checklists would misread it.
func isExport(file outline) bool {
	return len(file.prose) > 0 && strings.HasPrefix(file.prose[0], exportByline)
}

func readMarkdownExport(file outline) (*draft, error) {
	d := &draft{Document: plan.Document{Goal: cmp.Or(unescape(file.title), untitledChecklist)}, notes: file.notes}
	d.notes = append(d.notes, "From a Markdown export, the plan's constraints, approval, answer and history are not imported, "+
		"nor are checks and output schemas. A JSON export keeps them.")
	prerequisites := map[int][][]string{}
	for at, box := range file.boxes {
		it := &item{parent: noParent}
		title := box.text
		if span := boldIDPattern().FindStringSubmatchIndex(title); span != nil && span[0] == 0 {
			it.ID, title = unescape(title[span[2]:span[3]]), strings.TrimSpace(title[span[1]:])
		}
		if it.ID == "" {
			it.ID, it.madeUpID = strconv.Itoa(at+1), true
		}
		title, struck := unwrap(title, "~~")
		it.Title, it.Status = unescape(title), box.status(struck)
		for line := 0; line < len(box.body); line += 1 + valueLines(box.body, line) {
			name, rest, _ := strings.Cut(trimBullet(box.body[line].text), ":")
			if name == fieldDependsOn {
				prerequisites[at] = boldIDPattern().FindAllStringSubmatch(rest, -1)
				continue
			}
			for _, quoted := range box.body[line+1 : line+1+valueLines(box.body, line)] {
				rest += "\n" + strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(quoted.text, ">"), " "), "\u00a0", " ")
			}
			it.setExportedField(name, unescape(strings.TrimSpace(rest)))
		}
		if _, err := d.add(it); err != nil {
			return nil, errorAt(box.line, "%w", err)
		}
	}
	d.treeIsImplied = true
	lastChild := map[int]int{}
	for at, box := range file.boxes {
		if box.parent != noParent {
			d.adopt(box.parent, at)
		}
		ids, states := prerequisites[at]
		for _, id := range ids {
			d.wantID(at, unescape(id[1]))
		}
		if sibling, follows := lastChild[box.parent]; follows && !states {
			d.want(at, sibling, byOrder)
		}
		lastChild[box.parent] = at
	}
	return d, nil
}

func (it *item) setExportedField(name, text string) {
	switch name {
	case fieldStatus:
		// A tick or a strike made since the export outranks this line.
		if it.Status == plan.Pending && text != string(plan.Skipped) {
			it.setStatus(text)
		}
	case fieldQuestion:
		it.Questions = append(it.Questions, plan.Exchange{Question: text})
	case fieldProgress:
		it.Notes = append(it.Notes, text)
	case fieldResult:
		it.Result = text
	case fieldEvidence:
		it.Evidence = text
	case fieldDodged:
		it.Dodged = text
	case fieldVerified: // a file cannot vouch for itself
	default:
		it.setSpecField(name, text)
	}
}

// setSpecField reads back texts and flags. Markdown does not hold a list or a
// schema exactly, so these stay in the details, as does any line added by hand.
func (it *item) setSpecField(label, text string) {
	for _, field := range plan.Fields() {
		if field.Label != label || field.Name == "title" {
			continue
		}
		switch value := field.In(&it.Spec).(type) {
		case *string:
			*value = paragraphs(*value, text)
			return
		case *bool:
			*value = true
			return
		}
	}
	if text != "" {
		label += ": " + text
	}
	it.Details = paragraphs(it.Details, label)
}

func unescape(text string) string {
	return escapedPattern().ReplaceAllStringFunc(text, func(escaped string) string {
		switch escaped {
		case "&lt;":
			return "<"
		case "&gt;":
			return ">"
		}
		return escaped[1:]
	})
}
