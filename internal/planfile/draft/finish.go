package draft

import (
	"fmt"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

// Finish repairs the graph, and returns a plan that can be stored as it is. A strict reading refuses a cycle or an
// unknown id, and takes no tick on trust.
func (d *Draft) Finish(format Format, strict bool) (*plan.Document, error) {
	d.noteStatusWords()
	if !format.Own() {
		d.withhold()
	}
	if strict {
		d.distrustTicks()
	}
	if !format.Own() {
		d.explainStatuses()
	}
	if err := d.repairGraph(); err != nil {
		return nil, err
	}
	if faults := d.graphFaults(); strict && faults != nil {
		return nil, faults
	}
	doc := d.document()
	if err := validate.Document(doc); err != nil {
		return nil, d.locate(err)
	}
	d.sortByPriority(doc.Steps)
	return doc, nil
}

// document returns the plan, once it is repaired.
func (d *Draft) document() *plan.Document {
	doc := d.Document
	for _, it := range d.Items {
		it.DependsOn = make([]string, len(it.kept))
		for i, to := range it.kept {
			it.DependsOn[i] = d.Items[to].ID
		}
		doc.Steps = append(doc.Steps, it.DocumentStep)
	}
	d.nest(doc.Steps)
	return &doc
}

// locate rewords the places in a refusal of the document as places in the file.
func (d *Draft) locate(err error) error {
	if d.Locator != nil {
		return d.Locator(err)
	}
	problems := plan.Problems(err)
	for i, problem := range problems {
		var at int
		var field string
		if _, err := fmt.Sscanf(problem.Where, "steps[%d].%s", &at, &field); err == nil {
			problems[i].Where = fmt.Sprintf("step %s, %s", d.quoteIDs(at), field)
		}
	}
	return err
}
