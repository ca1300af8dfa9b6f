package link

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/plan"
)

func (c *comparison) compareCharter(doc *plan.Document) {
	c.next.Goal = digest(doc.Goal)
	c.next.Constraints, c.next.ConstraintsBytes = digest(doc.Constraints), len(doc.Constraints)
	if c.neverRead() {
		return // this copy may be behind the plan
	}
	last, catalogue := c.last(), c.catalogue()
	changed := func(part string, now *string, was, plans string) bool {
		if *now != was && *now != plans && c.reach == unasked && slices.Contains(catalogue.Former, *now) {
			c.wait(wordedAsBefore, part)
			*now = was
		}
		return *now != was
	}
	if changed("goal", &c.next.Goal, last.Goal, catalogue.Goal) {
		c.edits.Goal = doc.Goal
	}
	if !changed("constraints", &c.next.Constraints, last.Constraints, catalogue.Constraints) {
		return
	}
	c.edits.Constraints = joinParagraphs(doc.Constraints, c.addedConstraints())
	if c.edits.Constraints == "" && c.charter.Constraints != "" {
		c.warnings = append(c.warnings,
			"The file has lost the text that applies to every step, which the plan keeps as its constraints.")
	}
}

// addedConstraints returns what follows the file's own text in the plan's constraints.
func (st *state) addedConstraints() string {
	own := st.catalogue().ConstraintsBytes
	if own > len(st.charter.Constraints) || digest(st.charter.Constraints[:own]) != st.catalogue().Constraints {
		return ""
	}
	return strings.TrimSpace(st.charter.Constraints[own:])
}

func joinParagraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }
