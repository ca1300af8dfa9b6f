package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
)

// This file has the rules of tool steps: those with a call, whose arguments may refer to other steps' outputs.

// noteCall is for a step that has just been given this call, or none.
func (p *Plan) noteCall(s *Step, call json.RawMessage) {
	s.set(refers|resolved, false)
	if call != nil {
		p.HasCalls = true
		s.set(refers, len(parseCall(call).References) > 0)
	}
}

// parseCall takes a malformed call, which package validate refuses, for one with no references.
func parseCall(call json.RawMessage) toolcall.Template {
	template, _ := toolcall.Parse(call)
	return template
}

// sources returns the steps that a step's call refers to.
func (p *Plan) sources(s *Step) []string {
	if !s.has(refers) {
		return nil
	}
	return parseCall(p.Spec(s).Call).Sources()
}

// keepReferences makes each step that the revision touched wait for those that
// it refers to. It comes after the changes, so that their order does not matter.
func (r *revision) keepReferences() {
	seen := map[*Step]bool{}
	for _, event := range r.unsaved.Events {
		if s := r.byID[event.StepID]; s != nil && s.has(refers) && !seen[s] {
			seen[s] = true
			r.rewire(s, slices.Concat(s.DependsOn, r.sources(s)))
		}
	}
}

// brokenReference says why a step cannot refer to a prerequisite, if it does so and cannot.
func (p *Plan) brokenReference(s *Step, id string) Refusal {
	source := p.byID[id]
	switch {
	case source != nil && (source.Status != Skipped || s.Status == Skipped), !slices.Contains(p.sources(s), id):
		return nil
	case source == nil:
		return Refuse(UnknownDependency, at(s), "Its call refers to %s, which is no step's id.%s",
			text.Quote(id), text.Suggest(id, idsOf(p.Steps)))
	}
	return Refuse(PrerequisiteUnmet, at(s), "Its call takes a value from step %s, which would be skipped. "+
		"Give it another call, or skip it too.", text.Quote(id))
}

// ResolvedCall returns a step's call with its references filled in. It is nil
// if the step has no call, or a value that it refers to is not there.
func (p *Plan) ResolvedCall(s *Step) json.RawMessage {
	if p.Spec(s).Call == nil || slices.ContainsFunc(p.sources(s), func(id string) bool { return !p.completed(id) }) {
		return nil
	}
	call, err := p.resolve(s, toolcall.Parsed{})
	if err != nil {
		return nil
	}
	return text.JSON(call)
}

// MissingValue names the reference for want of whose value a step is blocked, if it is.
func (p *Plan) MissingValue(s *Step) string {
	if s.Status != Blocked || !s.has(refers) || s.has(resolved) || !p.unlocked(s) {
		return ""
	}
	_, err := p.resolve(s, toolcall.Parsed{})
	if missing, ok := errors.AsType[toolcall.Missing](err); ok {
		return missing.Reference.String()
	}
	return ""
}

func (p *Plan) resolve(s *Step, values toolcall.Parsed) (toolcall.Call, error) {
	template, err := toolcall.Parse(p.Spec(s).Call)
	if err != nil {
		return toolcall.Call{}, err
	}
	return template.Resolve(values, func(id string) json.RawMessage {
		work := p.Work(p.byID[id])
		if work.Output != nil {
			return work.Output
		}
		return text.JSON(work.Result)
	})
}

// callToApprove shows a person the very call that their approval of a step lets be made.
func (p *Plan) callToApprove(stepID string) []Exhibit {
	if s := p.byID[stepID]; s != nil && s.has(refers) {
		return []Exhibit{{Title: "The call that will be made", Text: string(p.ResolvedCall(s))}}
	}
	return nil
}

// resolving is what one settling of the plan has spent on trying calls.
type resolving struct {
	values toolcall.Parsed
	bytes  int
}

// One settling tries calls up to mostResolved bytes of arguments, and leaves the others to the next.
const mostResolved, bytesToMiss = 16 << 20, 16 << 10

// blockIfUnresolved blocks a step whose turn has come and whose call lacks a
// value. The mark saves trying again until the call or its inputs change.
func (p *Plan) blockIfUnresolved(s *Step, tried *resolving) {
	switch {
	case !s.has(refers):
	case !p.unlocked(s):
		s.set(resolved, false)
	case !s.has(resolved) && (s.Status == Pending || s.Status == InProgress) && tried.bytes < mostResolved:
		call, err := p.resolve(s, tried.values)
		if s.set(resolved, err == nil); err == nil {
			tried.bytes += len(call.Arguments)
			return
		}
		tried.bytes += bytesToMiss
		report := Report{
			Status: Blocked, Reason: toolcall.ReasonMissingValue,
			Result: fmt.Sprintf("Its call cannot be made: %v.", err),
		}
		if errors.Is(err, toolcall.ErrTooLarge) {
			report.Reason = toolcall.ReasonValuesTooLarge
			tried.bytes += toolcall.MaxResolvedBytes
		}
		p.fail(Call{Now: p.Updated}, s, report, EventBlocked, nil)
	}
}

// replanAfter is replan, and else names a step that this one's output has left without a value.
func (p *Plan) replanAfter(s *Step) *Replan {
	if replan := p.replan(s); replan != nil || s.Status != Completed {
		return replan
	}
	if starved := p.first(func(d *Step) bool {
		return d.Status == Blocked && d.has(refers) && !d.has(resolved) && slices.Contains(d.DependsOn, s.ID)
	}); starved != nil {
		return p.replan(starved)
	}
	return nil
}

// noteCallReported lets a tool step's call that a report has accounted for be told from one that a crash cut off.
func (p *Plan) noteCallReported(s *Step, work *Work) {
	if last := len(work.Trajectory) - 1; last >= 0 && p.Spec(s).Call != nil {
		work.Trajectory[last].Reported = true
	}
}

// refuseLargeOutput holds any other step to the smaller of the two limits.
func (p *Plan) refuseLargeOutput(s *Step, output json.RawMessage) Refusal {
	if len(output) <= toolcall.MaxPlainOutputBytes || p.Spec(s).Call != nil {
		return nil
	}
	return Refuse(TooLarge, "output", "It has %d bytes, and the limit is %d. Shorten it; "+
		"long material belongs in a file that the text names.", len(output), toolcall.MaxPlainOutputBytes)
}
