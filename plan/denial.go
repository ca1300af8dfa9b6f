package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/planstep/planstep/internal/sys/text"
)

// deniedReason is the Reason of the Failure that shows a denial, in views and in exported files.
const deniedReason = "denied"

// deny blocks a step on a person's word.
func (p *Plan) deny(call Call, s *Step, reason string) {
	p.interrupt(call, s, Blocked)
	s.set(denied, true)
	words := strings.TrimSpace("Denied by " + call.Caller + ". " + reason)
	p.addFailure(call, s, Failure{Result: words, Reason: deniedReason})
	work := p.editWork(s)
	work.dropCauses(causeDenied)
	work.addCauses(HoldCause{Kind: causeDenied, Subject: []string{call.Caller}, Reason: text.Clip(words, 1000)})
	p.Denied = call.Now
}

// denial says who last denied a step and why, unless a person has approved it since.
func (p *Plan) denial(s *Step) string {
	if s.Status == Completed || !p.awaitsApproval(s) {
		return ""
	}
	cause, _ := p.Work(s).cause(causeDenied)
	return cause.Reason
}

// Denials is what a person has said no to in a plan. It can be kept after the plan's transaction.
type Denials struct {
	goal  string
	steps []deniedStep
}

type deniedStep struct{ title, denial string }

// Denials returns the first few that still stand.
func (p *Plan) Denials() Denials {
	const most = 20
	found := Denials{goal: p.Charter().Goal}
	for _, s := range p.Steps {
		if denial := p.denial(s); denial != "" {
			if found.steps = append(found.steps, deniedStep{p.Spec(s).Title, denial}); len(found.steps) == most {
				break
			}
		}
	}
	return found
}

// Like returns the title of a step that a person denied, and their words, if a
// draft resembles the plan by its goal or has a step that resembles that one.
func (d Denials) Like(draft Draft) (title, denial string) {
	sameGoal := wordsOf(draft.Goal).resemble(wordsOf(d.goal))
	drafted := []words{wordsOf(draft.Goal)}
	for _, s := range draft.Steps {
		drafted = append(drafted, wordsOf(s.Title))
	}
	for _, s := range d.steps {
		if sameGoal || slices.ContainsFunc(drafted, wordsOf(s.title).resemble) {
			return s.title, s.denial
		}
	}
	return "", ""
}

// words are those of a text that say what it is about.
type words map[string]bool

var fillers = strings.Fields("a an and as at by for from in into it of on or our the then this to with")

func wordsOf(text string) words {
	found := words{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if !slices.Contains(fillers, word) {
			found[word] = true
		}
	}
	return found
}

// resemble reports whether more than half of two texts' words, taken together, are in both.
func (w words) resemble(other words) bool {
	shared := 0
	for word := range other {
		if w[word] {
			shared++
		}
	}
	return 4*shared > len(w)+len(other)
}
