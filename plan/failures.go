package plan

import "strconv"

// A step's Work is rewritten by every report, so it has only the latest failures.
// When they pass mostFailures, all but keptFailures move to a page that is written once.
const mostFailures, keptFailures = 20, 10

// shelf sums up a step's pages of earlier failures.
type shelf struct {
	Pages    int   `json:"pages"`
	Failures int   `json:"failures"`
	CheckMS  int64 `json:"check_ms,omitempty"`
}

var (
	shelves      = recordKind[shelf]{name: "shelf"}
	failurePages = recordKind[[]Failure]{name: "failures"}
)

func pageID(s *Step, page int) string { return strconv.Itoa(page) + ":" + s.ID }

func (p *Plan) addFailure(call Call, s *Step, failure Failure) {
	work := p.editWork(s)
	work.Failures = append(work.Failures, failure)
	p.shelveFailures(call, s)
}

func (p *Plan) shelveFailures(call Call, s *Step) {
	work := p.editWork(s)
	if len(work.Failures) <= mostFailures {
		return
	}
	moved := len(work.Failures) - keptFailures
	earlier := shelves.edit(p, call, s.ID)
	*failurePages.edit(p, call, pageID(s, earlier.Pages)) = work.Failures[:moved]
	earlier.Pages++
	earlier.Failures += moved
	earlier.CheckMS += checkTime(work.Failures[:moved])
	work.Failures = work.Failures[moved:]
}

// shelf reads nothing for a step that has seldom failed.
func (p *Plan) shelf(s *Step) shelf {
	if len(p.Work(s).Failures) < keptFailures {
		return shelf{}
	}
	return shelves.read(p, s.ID)
}

func (p *Plan) allFailures(s *Step) []Failure {
	var earlier []Failure
	for page := range p.shelf(s).Pages {
		earlier = append(earlier, failurePages.read(p, pageID(s, page))...)
	}
	return append(earlier, p.Work(s).Failures...)
}

// lastFailure is the zero value for a step that has had none.
func (w Work) lastFailure() Failure {
	if len(w.Failures) == 0 {
		return Failure{}
	}
	return w.Failures[len(w.Failures)-1]
}

func checkTime(attempts []Failure) (ms int64) {
	for _, attempt := range attempts {
		for _, run := range attempt.CheckRuns {
			ms += max(run.DurationMS, 0)
		}
	}
	return ms
}
