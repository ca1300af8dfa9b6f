package upgrade

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

// Object is a JSON object whose members stay as they were stored, so that a user's own JSON is never reworded.
type Object map[string]json.RawMessage

// Set adds or replaces a member.
func (o Object) Set(name string, value any) { o[name] = text.JSON(value) }

// Plan is a plan that is being migrated. Its methods return no error: the first that cannot read something fails the
// whole migration. Its records have these keys:
//
//	c            the charter
//	sSTEP        a step's spec
//	wSTEP        a step's work, if it has any
//	x0000000001  an event, by its number
//	kKIND:ID     a record of another kind
type Plan struct {
	Header Object
	Steps  []*Step
	// Records are JSON, by key. A step may add, replace and delete them.
	Records map[string][]byte
	failure error
}

func readPlan(old store.Write) *Plan {
	p := &Plan{Records: maps.Clone(old.Records)}
	if p.Decode(old.Header, &p.Header); p.failure == nil {
		p.Steps, p.failure = decodeGraph(old.Graph)
	}
	return p
}

// Decode reads JSON into a pointer. With nil, as for a missing record or member, it leaves that alone.
func (p *Plan) Decode(stored []byte, into any) {
	if stored == nil || p.failure != nil {
		return
	}
	if err := json.Unmarshal(stored, into); err != nil {
		p.failure = fmt.Errorf("a record is damaged: %w", err)
	}
}

// Put adds or replaces a record.
func (p *Plan) Put(key string, value any) { p.Records[key] = text.JSON(value) }

// Edit changes the members of a record. One that does not exist is made, if change gives it a member.
func (p *Plan) Edit(key string, change func(Object)) {
	record := Object{}
	p.Decode(p.Records[key], &record)
	if change(record); len(record) > 0 || p.Records[key] != nil {
		p.Put(key, record)
	}
}
