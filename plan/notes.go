package plan

import (
	"strings"
)

// A step keeps its newest notes within these limits, and always the last. The history has them all.
const (
	mostNotes     = 50
	mostNoteBytes = 64 << 10
)

// noteProgress applies a report of in_progress. A step that the agent does not hold is taken by it.
func (p *Plan) noteProgress(call Call, s *Step, r Report) Move {
	move := Move{Status: InProgress, Noted: true}
	claimed, resumed := s.claimedBy(call.Agent), s.Status == InProgress
	note := r.Result
	if !showsNothing(r.Evidence) {
		note += "\n" + r.Evidence
	}
	if !showsNothing(string(r.Output)) {
		note += "\n" + string(r.Output)
	}
	if !claimed {
		p.putInHand(call, s, false)
	}
	p.joinAttempt(call, s)
	if !claimed {
		move.Next = p.brief(s)
		move.Next.Resumed = resumed
	}
	s.LeaseUntil = call.Now.Add(call.Lease)
	p.touch(call)
	if notes := p.Work(s).Notes; len(notes) > 0 && notes[len(notes)-1] == note || strings.TrimSpace(note) == "" {
		move.Repeated = claimed
		return move
	}
	p.keepNotes(s, append(p.Work(s).Notes, note))
	p.record(call, EventProgress, s, note)
	return move
}

func (p *Plan) keepNotes(s *Step, notes []string) {
	if len(notes) == 0 {
		return
	}
	first := len(notes) - 1
	for size := len(notes[first]); first > 0 && len(notes)-first < mostNotes; first-- {
		if size += len(notes[first-1]); size > mostNoteBytes {
			break
		}
	}
	p.editWork(s).Notes = notes[first:]
}
