package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// This file holds an agent to a person's goal and constraints, as finding_wording.go does to their steps.

// AskedCharter is what a person has written or approved of a plan's goal and constraints. An agent's own are empty.
type AskedCharter struct {
	Goal        string `json:"goal,omitempty"`
	Constraints string `json:"constraints,omitempty"`
	// Revision is the latest that changed them without a person, and InFile says that the linked file did.
	Revision int  `json:"revision,omitempty"`
	InFile   bool `json:"in_file,omitempty"`
}

// charterPart is the goal or the constraints, as they were asked for and as they are.
type charterPart struct {
	label  string
	asked  *string
	now    string
	isGoal bool
}

func (c *Charter) parts() []charterPart {
	return []charterPart{
		{"goal", &c.Asked.Goal, c.Goal, true}, {"constraints", &c.Asked.Constraints, c.Constraints, false},
	}
}

// progressLine is one by which a plan file tells how far the work is, such as "**Status:** in progress".
var progressLine = text.LazyRegexp(`(?im)^[^\pL\n]*(?:(?:current|overall|last|next) )?` +
	`(?:status|state|progress|updated?|modified|date|completed|phase|step|next)[*_ ]*:.*$`)

// lost returns the first line that was asked for and is gone. Whoever does the work may keep a file's progress lines.
func (part charterPart) lost() string {
	if part.isGoal {
		return lostLine(*part.asked, part.now)
	}
	return lostLine(progressLine().ReplaceAllString(*part.asked, ""), part.now)
}

// confirmCharter makes the goal and the constraints a person's, as they now read.
func (p *Plan) confirmCharter() {
	charter := p.editCharter()
	charter.Asked = AskedCharter{Goal: charter.Goal, Constraints: charter.Constraints}
}

// NoteTask is for a plan that was just written for a person's task. Its goal is theirs, and so are its constraints
// if they gave any. What is theirs already stays.
func (p *Plan) NoteTask(call Call, withConstraints bool) {
	charter := p.editCharter()
	charter.Asked.Goal = cmp.Or(charter.Asked.Goal, charter.Goal)
	if withConstraints {
		charter.Asked.Constraints = cmp.Or(charter.Asked.Constraints, charter.Constraints)
	}
	p.touch(call)
}

// noteRestating follows a revision that has changed the goal or the constraints from how they were.
func (r *revision) noteRestating(was Charter) {
	charter := r.editCharter()
	for i, part := range charter.parts() {
		switch before := was.parts()[i]; {
		case r.call.By == ByPerson && before.now != part.now:
			*part.asked = part.now
		case was.Asked.InFile && !r.call.FromFile && before.lost() == "":
			// What the file gained may be the owner's, or an agent's notes. So only the file can take it back.
			*part.asked = before.now
		}
	}
	if r.call.By != ByPerson {
		charter.Asked.Revision, charter.Asked.InFile = r.Revision, r.call.FromFile
	}
}

func (p *Plan) charterFindings() Findings {
	charter := p.Charter()
	if charter.Asked.Revision == 0 {
		return nil
	}
	var losses []string
	for _, part := range charter.parts() {
		if line := part.lost(); line != "" {
			losses = append(losses, fmt.Sprintf("%s is gone from its %s", excerpt(line), part.label))
		}
	}
	if losses == nil {
		return nil
	}
	kind, lead := FindingReworded, "The plan has lost a person's words: "
	if charter.Asked.InFile {
		kind, lead = FindingEditedInFile, "The plan was edited in the file: "
	}
	return Findings{{Kind: kind, Counts: true, Text: lead + strings.Join(losses, ", and ") + "."}}
}

// charterAsAsked shows a person, whole, the texts that have lost something.
func (p *Plan) charterAsAsked() (lines []string) {
	charter := p.Charter()
	for _, part := range charter.parts() {
		if part.lost() != "" {
			lines = append(lines, "  The "+part.label+" asked for: "+text.Line(*part.asked))
		}
	}
	return lines
}

// charterToRestore returns the person's goal and constraints, or "" for one that has lost nothing.
func (p *Plan) charterToRestore() (goal, constraints string) {
	charter := p.Charter()
	for _, part := range charter.parts() {
		switch {
		case part.lost() == "":
		case part.isGoal:
			goal = *part.asked
		default:
			constraints = *part.asked
		}
	}
	return goal, constraints
}
