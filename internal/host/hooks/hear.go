package hooks

import (
	"maps"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
)

const (
	// newsBytes is the room for messages in one answer. The rest come after the next tool call.
	newsBytes     = 4000
	mostListeners = 64
)

// hear returns the messages that the calling agent has yet to get. A subagent's
// hearing one does not keep it from the agent that started it.
func (h *hook) hear(plans []standing) (news []string) {
	room := newsBytes
	for _, s := range plans {
		for _, message := range s.unheard {
			line := wordMessage(s.header.ID, message)
			if room -= len(line); room < 0 && news != nil {
				return news
			}
			news = append(news, line)
			s.owned.noteHeard(h.subagent, message.Seq)
		}
	}
	return news
}

func wordMessage(planID string, m plan.Message) string {
	return advice.MessageFromPerson(planID, m.StepID, m.Kind, m.From, m.Text)
}

func (p *ownedPlan) heardBy(subagent string) int { return max(p.Heard[subagent], p.Heard[""]) }

func (p *ownedPlan) noteHeard(subagent string, seq int) {
	if p.Heard == nil {
		p.Heard = map[string]int{}
	}
	if len(p.Heard) >= mostListeners {
		maps.DeleteFunc(p.Heard, func(name string, _ int) bool { return name != "" })
	}
	p.Heard[subagent] = max(p.Heard[subagent], seq)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n")
}
