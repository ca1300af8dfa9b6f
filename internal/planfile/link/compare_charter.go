package link

import (
	"strings"

	"github.com/planstep/planstep/plan"
)

func (c *comparison) compareCharter(doc *plan.Document) {
	c.next.Goal = digest(doc.Goal)
	c.next.Constraints, c.next.ConstraintsBytes = digest(doc.Constraints), len(doc.Constraints)
	if c.neverRead() {
		return // this copy may be behind the plan
	}
	if c.next.Goal != c.last().Goal {
		c.edits.Goal = doc.Goal
	}
	if c.next.Constraints == c.last().Constraints {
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
