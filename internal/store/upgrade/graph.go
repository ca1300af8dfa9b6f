package upgrade

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// Step is a node of a stored graph.
type Step struct {
	ID, Status, Agent          string
	Marks                      Mark
	FailureCount, Claim, Epoch uint64
	// LeaseUntil is in milliseconds since 1970, or 0.
	LeaseUntil uint64
	// DependsOn has the positions of the step's prerequisites.
	DependsOn []uint64
	// Columns has the step's value in each column of the graph where it has one, such as "parent".
	Columns map[string]string
}

// Mark is a set of facts about a step.
type Mark uint64

// The marks of formats 1 and 2.
const (
	TakenByName Mark = 1 << iota
	Released
	Revised
	Checked
	Gated
	Approved
	Amended
	Twin
	Refers
	Resolved
	Denied
	DeniedWithPlan
	Watched
	Agreed
	Excused
	Elsewhere
)

// statuses are by their numbers in format 3. Format 2 had no number for the last, and named it in a column.
var statuses = []string{"pending", "in_progress", "completed", "blocked", "needs_approval", "skipped", "needs_input"}

var errBadGraph = errors.New("the record of its steps is damaged")

// decodeGraph reads a graph of format 1 or 2.
func decodeGraph(graph []byte) ([]*Step, error) {
	in := graphReader{rest: graph}
	steps := make([]*Step, in.below(len(graph)))
	in.number() // the count of edges
	for i := range steps {
		s := &Step{Columns: map[string]string{}}
		s.ID, s.Status, s.Marks = in.str(), statuses[in.below(len(statuses))], Mark(in.number())
		s.FailureCount, s.Claim, s.Epoch = in.number(), in.number(), in.number()
		s.Agent, s.LeaseUntil = in.str(), in.number()
		for range in.below(len(in.rest)) {
			s.DependsOn = append(s.DependsOn, in.below(len(steps)))
		}
		steps[i] = s
	}
	for len(in.rest) > 0 {
		column := in.str()
		for _, s := range steps {
			switch value := in.str(); {
			case value == "":
			case column != "status":
				s.Columns[column] = value
			case slices.Contains(statuses, value):
				s.Status = value
			default:
				in.fail()
			}
		}
	}
	if in.failed {
		return nil, errBadGraph
	}
	return steps, nil
}

// encodeGraph writes a graph of format 3.
func encodeGraph(steps []*Step) (out []byte) {
	number := func(numbers ...uint64) {
		for _, n := range numbers {
			out = binary.AppendUvarint(out, n)
		}
	}
	str := func(s string) { number(uint64(len(s))); out = append(out, s...) }
	edges, columns := 0, map[string]string{}
	for _, s := range steps {
		edges += len(s.DependsOn)
		maps.Copy(columns, s.Columns)
	}
	number(uint64(len(steps)), uint64(edges))
	for _, s := range steps {
		str(s.ID)
		number(uint64(slices.Index(statuses, s.Status)), uint64(s.Marks), s.FailureCount, s.Claim, s.Epoch)
		str(s.Agent)
		number(s.LeaseUntil, uint64(len(s.DependsOn)))
		number(s.DependsOn...)
	}
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		str(column)
		for _, s := range steps {
			str(s.Columns[column])
		}
	}
	return out
}

type graphReader struct {
	rest   []byte
	failed bool
}

func (r *graphReader) fail() { r.rest, r.failed = nil, true }

func (r *graphReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *graphReader) below(limit int) uint64 {
	n := r.number()
	if n >= uint64(limit) {
		r.fail()
		return 0
	}
	return n
}

func (r *graphReader) str() string {
	size := r.number()
	if size > uint64(len(r.rest)) {
		r.fail()
		return ""
	}
	s := string(r.rest[:size])
	r.rest = r.rest[size:]
	return s
}
