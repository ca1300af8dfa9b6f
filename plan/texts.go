package plan

// Source gives a loaded plan its texts one at a time, so that an operation
// costs what it touches. One that fails returns a zero value and keeps the
// error for its owner, who must then discard the plan.
type Source interface {
	Charter() Charter
	Spec(stepID string) Spec
	Work(stepID string) Work
	Event(seq int) Event
	// Record decodes one of any other kind into a pointer, and leaves that alone if there is none.
	Record(key string, into any)
}

// Texts is some of a plan's texts, with those of steps by id.
type Texts struct {
	Charter *Charter
	Specs   map[string]*Spec
	Works   map[string]*Work
	Events  []Event
	// Records are those of any other kind, by key, as pointers to what is stored as JSON.
	Records map[string]any
}

func newTexts() Texts {
	return Texts{Specs: map[string]*Spec{}, Works: map[string]*Work{}, Records: map[string]any{}}
}

// Unsaved returns the texts written since the plan was loaded, and whether
// anything at all has changed.
func (p *Plan) Unsaved() (Texts, bool) { return p.unsaved, p.changed }

// Charter returns the plan's own texts.
func (p *Plan) Charter() Charter {
	if p.read.Charter == nil {
		charter := p.source.Charter()
		p.read.Charter = &charter
	}
	return *p.read.Charter
}

// Spec returns a step as its author wrote it.
func (p *Plan) Spec(s *Step) Spec {
	if p.read.Specs[s.ID] == nil {
		spec := p.source.Spec(s.ID)
		p.read.Specs[s.ID] = &spec
	}
	return *p.read.Specs[s.ID]
}

// Work returns what has come of a step.
func (p *Plan) Work(s *Step) Work {
	if p.read.Works[s.ID] == nil {
		work := p.source.Work(s.ID)
		p.read.Works[s.ID] = &work
	}
	return *p.read.Works[s.ID]
}

// Event returns an entry of the history, counted from 1 to Header.Events.
func (p *Plan) Event(seq int) Event {
	if saved := p.Events - len(p.unsaved.Events); seq > saved {
		return p.unsaved.Events[seq-saved-1]
	}
	return p.source.Event(seq)
}

func (p *Plan) editCharter() *Charter {
	p.Charter()
	p.unsaved.Charter = p.read.Charter
	return p.read.Charter
}

func (p *Plan) editWork(s *Step) *Work {
	p.Work(s)
	p.unsaved.Works[s.ID] = p.read.Works[s.ID]
	return p.read.Works[s.ID]
}

func (p *Plan) setSpec(s *Step, spec Spec) {
	p.read.Specs[s.ID], p.unsaved.Specs[s.ID] = &spec, &spec
	s.set(checked, len(spec.Checks) > 0)
	p.noteCall(s, spec.Call)
	if spec.Approval {
		s.set(gated, true)
	}
}
