package markdown

import (
	"cmp"
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

var (
	boldIDPattern  = text.LazyRegexp(`\*\*((?:\\.|[^*\\])+)\*\*`)
	listedPattern  = text.LazyRegexp(`(?:\\.|[^,\\])+`)
	escapedPattern = text.LazyRegexp(`\\[[:punct:]]|&[lg]t;`)
)

// isExport recognises what export.Markdown wrote. Its ids may be any text and its
// texts are escaped, so the rules for other checklists would misread it.
func isExport(file outline) bool {
	return len(file.boxes) > 0 && len(file.prose) > 0 && strings.HasPrefix(file.prose[0], export.Byline)
}

func readMarkdownExport(file outline) (*draft.Draft, error) {
	d := &draft.Draft{Document: plan.Document{Goal: cmp.Or(unescape(file.title), draft.Untitled)}, Notes: file.notes}
	d.Notes = append(d.Notes, "From a Markdown export, the plan's constraints, approval, answer and history are not "+
		"imported, nor are tools and output schemas. A JSON export keeps them.")
	prerequisites := map[int][][]string{}
	for at, box := range file.boxes {
		it := &draft.Item{Marks: box.marks}
		title := box.text
		if span := boldIDPattern().FindStringSubmatchIndex(title); span != nil && span[0] == 0 {
			it.ID, title = unescape(title[span[2]:span[3]]), strings.TrimSpace(title[span[1]:])
		}
		title, struck := unwrap(title, "~~")
		it.Title, it.Status = unescape(title), box.status(struck)
		for line := 0; line < len(box.body); line += 1 + valueLines(box.body, line) {
			name, rest, _ := strings.Cut(trimBullet(box.body[line].text), ":")
			if name == export.FieldDependsOn {
				prerequisites[at] = boldIDPattern().FindAllStringSubmatch(rest, -1)
				continue
			}
			if name == export.FieldChecks {
				for _, check := range listedPattern().FindAllString(rest, -1) {
					it.Checks = append(it.Checks, unescape(strings.TrimSpace(check)))
				}
				continue
			}
			for _, quoted := range box.body[line+1 : line+1+valueLines(box.body, line)] {
				unquoted := strings.TrimPrefix(strings.TrimPrefix(quoted.text, ">"), " ")
				rest += "\n" + strings.ReplaceAll(unquoted, "\u00a0", " ")
			}
			setExportedField(it, name, unescape(strings.TrimSpace(rest)))
		}
		if _, err := d.Add(it); err != nil {
			return nil, draft.ErrorAt(box.line, "%w", err)
		}
	}
	d.TreeIsImplied = true
	lastChild := map[int]int{}
	for at, box := range file.boxes {
		if box.parent != draft.NoParent {
			d.Adopt(box.parent, at)
		}
		ids, states := prerequisites[at]
		for _, id := range ids {
			d.WantID(at, unescape(id[1]))
		}
		if sibling, follows := lastChild[box.parent]; follows && !states {
			d.Want(at, sibling, draft.ByOrder)
		}
		lastChild[box.parent] = at
	}
	return d, nil
}

func setExportedField(it *draft.Item, name, text string) {
	switch name {
	case export.FieldStatus:
		// A tick or a strike made since the export outranks this line.
		if it.Status == plan.Pending && text != string(plan.Skipped) {
			it.SetStatus(text)
		}
	case export.FieldQuestion:
		it.Questions = append(it.Questions, plan.Exchange{Question: text})
	case export.FieldProgress:
		it.Notes = append(it.Notes, text)
	case export.FieldResult:
		it.Result = text
	case export.FieldEvidence:
		it.Evidence = text
	case export.FieldDodged:
		it.Dodged = text
	case export.FieldVerified: // a file cannot vouch for itself
	default:
		setSpecField(it, name, text)
	}
}

// setSpecField reads back texts and flags. Markdown does not hold a schema
// exactly, so that stays in the details, as do the tools and any line added by hand.
func setSpecField(it *draft.Item, label, text string) {
	for _, field := range plan.Fields() {
		if field.Label != label || field.Name == "title" {
			continue
		}
		switch value := field.In(&it.Spec).(type) {
		case *string:
			*value = draft.Paragraphs(*value, text)
			return
		case *bool:
			*value = true
			return
		}
	}
	if text != "" {
		label += ": " + text
	}
	it.Details = draft.Paragraphs(it.Details, label)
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
