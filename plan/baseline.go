package plan

import "github.com/planstep/planstep/internal/sys/lists"

// ChecksFreeToRun names the checks of the steps that wait for no approval, their own or the plan's.
func (p *Plan) ChecksFreeToRun() (names []string) {
	for _, s := range p.Steps {
		if s.has(checked) && !s.finished() && !p.awaitsApproval(s) && s.ancestor(p.awaitsApproval) == nil {
			names = append(names, p.Spec(s).Checks...)
		}
	}
	if names == nil {
		return nil
	}
	return lists.Distinct(names)
}

// Untouched reports whether no step has been taken or reported yet.
func (p *Plan) Untouched() bool {
	return !p.Reported && p.first(func(s *Step) bool { return s.Claim > 0 }) == nil
}
