package plan

import (
	"encoding/json"
	"time"
)

// Event is one entry of a plan's append-only history.
type Event struct {
	Seq int       `json:"seq"`
	At  time.Time `json:"at"`
	// Kind is one of the Event constants.
	Kind        string        `json:"kind"`
	Revision    int           `json:"revision"`
	StepID      string        `json:"step_id,omitempty"`
	Agent       string        `json:"agent,omitempty"`
	Caller      string        `json:"caller,omitempty"`
	Explanation string        `json:"explanation,omitempty"`
	Changes     []FieldChange `json:"changes,omitempty"`
	// Imported marks an entry that came in a file. Anyone may have written it, whatever its Caller says.
	Imported bool `json:"imported,omitempty"`
}

// The kinds of event about a plan as a whole.
const (
	EventCreated   = "created"
	EventImported  = "imported"
	EventUpdated   = "updated"
	EventBaseline  = "baseline"
	EventAnswered  = "answered"
	EventAbandoned = "abandoned"
)

// The kinds of event about a plan or one step.
const (
	EventApproved  = "approved"
	EventOverruled = "overruled"
	EventNoted     = "noted"
	EventDenied    = "denied"
	EventCompleted = "completed"
	EventReopened  = "reopened"
	// EventFindingAccepted has the finding's text. That of a skip is an EventSkipAccepted.
	EventFindingAccepted = "finding_accepted"
)

// The kinds of event about one step.
const (
	EventTaken         = "taken"
	EventProgress      = "progress"
	EventFailed        = "failed"
	EventCheckFailed   = "check_failed"
	EventBlocked       = "blocked"
	EventNeedsApproval = "needs_approval"
	EventNeedsInput    = "needs_input"
	EventInputGiven    = "input_given"
	EventAdded         = "added"
	EventEdited        = "edited"
	EventRewired       = "rewired"
	EventSkipped       = "skipped"
	EventSkipAccepted  = "skip_accepted"
	EventReleased      = "released"
	EventHeld          = "held"
)

// FieldChange keeps a value that was replaced. One that is not text is given as JSON.
type FieldChange struct {
	Field string `json:"field"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

type fieldChanges []FieldChange

func (c *fieldChanges) note(field, from, to string) {
	if from != to {
		*c = append(*c, FieldChange{Field: field, From: from, To: to})
	}
}

func asJSON[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	data, _ := json.Marshal(list) // plain data
	return string(data)
}

// record appends to the history. The step is nil for an event of the whole plan.
func (p *Plan) record(call Call, kind string, s *Step, explanation string, changes ...FieldChange) {
	p.Events++
	event := Event{
		Seq: p.Events, At: call.Now, Kind: kind, Revision: p.Revision,
		Agent: call.Agent, Caller: call.Caller, Explanation: explanation, Changes: changes,
	}
	if s != nil {
		event.StepID = s.ID
	}
	p.unsaved.Events = append(p.unsaved.Events, event)
	p.touch(call)
}

func (p *Plan) touch(call Call) { p.Updated, p.changed = call.Now, true }
