package plan

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/internal/sys/lists"
	"github.com/planstep/planstep/internal/sys/text"
)

// ReviewCase is what a reviewer is told of a plan.
type ReviewCase struct {
	Goal        string `json:"goal"`
	Constraints string `json:"constraints,omitempty"`
	// Steps are those to judge. Others has the rest, so that their work is not missed in these.
	Steps  []ReviewedStep `json:"steps"`
	Others []OtherStep    `json:"other_steps,omitempty"`
	// Messages are the person's, and Overruled the objections that they have set aside.
	Messages  []Message `json:"messages_from_the_person,omitempty"`
	Overruled []string  `json:"objections_that_the_person_overruled,omitempty"`
	Findings  []string  `json:"findings,omitempty"`
}

// ReviewedStep is a step as it was asked for, whatever an agent has made of its wording since.
type ReviewedStep struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	Wording
	DependsOn []string `json:"depends_on,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	Persons   bool     `json:"asked_for_by_the_person,omitempty"`
	Skipped   bool     `json:"skipped_by_an_agent,omitempty"`
	Claim     string   `json:"executors_claim,omitempty"`
}

// OtherStep is a step that is not being judged.
type OtherStep struct {
	ID     string `json:"id"`
	Parent string `json:"parent,omitempty"`
	Title  string `json:"title"`
	Status Status `json:"status"`
}

// ReviewOfReport is the case of the steps that a report would complete.
func (p *Plan) ReviewOfReport(r Report) ReviewCase {
	const mostOthers, longestClaim = 100, 8000
	c, judged := p.newReviewCase(), lists.Set(r.Steps())
	for _, s := range p.Steps {
		if judged[s.ID] {
			step := p.reviewed(s)
			step.Claim = claimOf(r.Result, r.Evidence, longestClaim)
			c.Steps = append(c.Steps, step)
			c.Messages = append(c.Messages, p.MessagesOn(s.ID)...)
			c.Overruled = append(c.Overruled, p.overruledFeedback(s.ID)...)
			c.Findings = append(c.Findings, p.stepFindings([]*Step{s}).Texts(5)...)
		} else if len(c.Others) < mostOthers {
			c.Others = append(c.Others, OtherStep{s.ID, s.Parent, text.Clip(p.Spec(s).Title, 200), s.Status})
		}
	}
	c.Messages = append(p.MessagesOn(""), c.Messages...)
	return c
}

// ReviewOfWhole is the case of all the steps, but for those that the person is content to do without.
func (p *Plan) ReviewOfWhole() ReviewCase {
	const longestClaim = 1000
	c := p.newReviewCase()
	for _, s := range p.Steps {
		if s.skipped() && (s.has(excused) || p.dispensable(s)) {
			continue
		}
		step, work := p.reviewed(s), p.Work(s)
		if step.Claim = claimOf(work.Result, work.Evidence, longestClaim); s.skipped() {
			step.Skipped, step.Claim = true, text.Clip(work.Explanation, longestClaim)
		}
		c.Steps, c.Overruled = append(c.Steps, step), append(c.Overruled, p.overruledFeedback(s.ID)...)
	}
	c.Messages, c.Overruled = p.MessagesAfter(0), append(c.Overruled, p.overruledFeedback("")...)
	c.Findings = slices.Concat(p.stepFindings(p.Steps), p.notedFindings(), p.checkFindings(), p.noChangeFindings()).
		Texts(10)
	return c
}

// newReviewCase has the person's goal and constraints, if an agent has since taken something from them.
func (p *Plan) newReviewCase() ReviewCase {
	charter := p.Charter()
	goal, constraints := p.charterToRestore()
	return ReviewCase{Goal: cmp.Or(goal, charter.Goal), Constraints: cmp.Or(constraints, charter.Constraints)}
}

func (p *Plan) reviewed(s *Step) ReviewedStep {
	return ReviewedStep{
		ID: s.ID, Parent: s.Parent, Wording: p.askedWording(s), DependsOn: s.DependsOn, Checks: p.Spec(s).Checks,
		Persons: s.has(persons | agreed),
	}
}

func claimOf(result, evidence string, longest int) string {
	if evidence == "" {
		return text.Clip(result, longest)
	}
	return text.Clip(result, longest) + "\nEvidence: " + text.Clip(evidence, longest)
}

// Asked is the part of the case that the person decides. A verdict stands until that changes, or the files do.
func (c ReviewCase) Asked() ReviewCase {
	c.Steps, c.Others, c.Findings = slices.Clone(c.Steps), nil, nil
	for i := range c.Steps {
		c.Steps[i].Claim = ""
	}
	return c
}
