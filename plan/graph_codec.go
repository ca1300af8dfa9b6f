package plan

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

// The graph is read and written by every operation, so it has a binary form:
// a count of steps and of edges, then per step its id, status, marks, counters,
// agent, lease and the positions of its prerequisites, all as unsigned varints
// and length-prefixed strings. Any columns in use follow, each as its name and then
// a string per step.

// storedStatuses are all that a step can have, by their numbers on disk. A new one goes last.
var storedStatuses = []Status{Pending, InProgress, Completed, Blocked, NeedsApproval, Skipped, NeedsInput}

var errBadGraph = errors.New("the record of a plan's steps cannot be read")

// Graph returns the steps of a valid plan in the form that Load reads.
func (p *Plan) Graph() []byte {
	edges := 0
	for i, s := range p.Steps {
		s.position = i
		edges += len(s.DependsOn)
	}
	out := make([]byte, 0, 16*len(p.Steps)+2*edges)
	number := func(n int64) { out = binary.AppendUvarint(out, uint64(n)) }
	str := func(s string) { number(int64(len(s))); out = append(out, s...) }
	number(int64(len(p.Steps)))
	number(int64(edges))
	for _, s := range p.Steps {
		str(s.ID)
		number(int64(slices.Index(storedStatuses, s.Status)))
		number(int64(s.marks))
		number(int64(s.FailureCount))
		number(int64(s.Claim))
		number(int64(s.Epoch))
		str(s.Agent)
		if s.LeaseUntil.IsZero() {
			number(0)
		} else {
			number(s.LeaseUntil.UnixMilli())
		}
		number(int64(len(s.DependsOn)))
		for _, id := range s.DependsOn {
			number(int64(p.byID[id].position))
		}
	}
	for _, c := range columns {
		if slices.ContainsFunc(p.Steps, func(s *Step) bool { return c.get(s) != "" }) {
			str(c.name)
			for _, s := range p.Steps {
				str(c.get(s))
			}
		}
	}
	return out
}

// Load rebuilds a stored plan.
func Load(header Header, graph []byte, source Source) (*Plan, error) {
	in := graphReader{data: graph, text: string(graph)}
	steps := make([]Step, in.below(len(graph)))
	edges := make([]string, in.below(len(graph)))
	targets := make([]int, 0, len(edges))
	p := &Plan{
		Header: header, Steps: make([]*Step, len(steps)), byID: make(map[string]*Step, len(steps)),
		source: source, read: newTexts(), unsaved: newTexts(),
	}
	for i := range steps {
		s := &steps[i]
		s.ID = in.str()
		s.Status = storedStatuses[in.below(len(storedStatuses))]
		s.marks = mark(in.number())
		s.FailureCount, s.Claim, s.Epoch = int(in.number()), int(in.number()), int(in.number())
		s.Agent = in.str()
		if lease := in.number(); lease != 0 {
			s.LeaseUntil = time.UnixMilli(int64(lease)).UTC()
		}
		first := len(targets)
		for range in.below(len(edges) - first + 1) {
			targets = append(targets, in.below(len(steps)))
		}
		s.DependsOn = edges[first:len(targets):len(targets)]
		p.Steps[i], p.byID[s.ID] = s, s
	}
	for !in.failed && in.at < len(graph) {
		name := in.str()
		i := slices.IndexFunc(columns, func(c column) bool { return c.name == name })
		if i < 0 {
			return nil, errBadGraph
		}
		for _, s := range p.Steps {
			if value := in.str(); value != "" {
				columns[i].set(s, value)
			}
		}
	}
	if in.failed {
		return nil, errBadGraph
	}
	for i, target := range targets {
		edges[i] = steps[target].ID
	}
	p.link()
	return p, nil
}

type graphReader struct {
	data   []byte
	text   string // the same bytes, so that strings share one allocation
	at     int
	failed bool
}

func (r *graphReader) number() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.at += size
	return n
}

func (r *graphReader) below(limit int) int {
	n := r.number()
	if n >= uint64(limit) {
		r.failed = true
		return 0
	}
	return int(n)
}

func (r *graphReader) str() string {
	size := r.below(len(r.data))
	if size > len(r.data)-r.at {
		r.failed = true
		return ""
	}
	r.at += size
	return r.text[r.at-size : r.at]
}
