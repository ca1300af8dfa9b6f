package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	// remarkStart is what sets a remark off from a title.
	remarkStart   = `(?:^[^\pL]*|[(\[（]|\s[-–—] |\*\*)`
	deferredWords = `deferred|postponed|on hold|parked` +
		`|aplazad[oa]|pospuest[oa]|adiad[oa]|zurückgestellt|verschoben|reportée?|延期|推迟|暂缓|保留中`
	cancelledWords = `cancell?ed|skipped|won['’]?t (?:do|fix)|out of scope|(?:no longer|not) needed` +
		`|do not (?:run|do|implement)|n/a|cancelad[oa]|abgebrochen|entfällt|annulée?|已取消|中止`
	failsWords = `(?:fails?|failed|goes wrong|breaks)`
	undoWords  = `(?:roll ?back|revert|restore)`
)

var (
	// These are tried on a task's title, and on the headings above it.
	optionalPattern = text.LazyRegexp(`(?i)(?:^[*_]*|[(\[（]|\s[-–—] )(?:optional|opcional|optionnel(?:le)?` +
		`|facultatif|stretch(?: goals?)?|nice[- ]to[- ]have|可选|任意)` +
		`[*_]*(?:[)\]）:：,;]| [-–—] |$)|^optional (?:tasks|steps|extras|enhancements|improvements)$`)
	// adjectivePattern finds the "(optional)" of "Add an (optional) name", which is not said of the task.
	adjectivePattern = text.LazyRegexp(`\pL \(optional\) \p{Ll}`)
	deferredPattern  = text.LazyRegexp(`(?i)` + remarkStart + `(?:(?:` + deferredWords + `|blocked)` +
		`[*_]*(?:[)\]）:：,;]| [-–—] |$| (?:to|until|for|pending) )|moved to (?:v\d|backlog|(?:the )?(?:next|later) ))`)
	cancelledPattern = text.LazyRegexp(`(?i)` + remarkStart + `(?:` + cancelledWords + `)` +
		`(?:\*\*|[)\]）:：]| [-–—] |$| \([^()]*\)$)`)
	onFailurePattern = text.LazyRegexp(`(?i)(?:^[^\pL]*|[(\[])(?:only )?` +
		`(?:if [^,()]{0,50}\b` + failsWords + `|on failure|in case of (?:failure|errors?|problems?))` +
		`(?:[*_]*[)\]:]|$|, [^.]{0,30}\b` + undoWords + `\b)` +
		`|^[^\pL]*` + undoWords + `\b[^.]{0,60}\b(?:if\b[^.]{0,50}\b` + failsWords + `|on failure)\b` +
		`|^[^\pL]*(?:roll ?back|revert|restore\b[^.]{0,30}\b(?:backup|snapshot|database))` +
		`\b[^.]{0,60}\bif (?:needed|necessary)`)
	// humanCheckPattern finds a check that only a person can make, and not work on one: "Write the user manual".
	humanCheckPattern = text.LazyRegexp(`(?i)(?:^[^\pL]*(?:task: *)?|[(\[]|\s[-–—] )(?:(?:final|perform|run|do) )?` +
		`(?:(?:(?:user )?manual|human|user acceptance) ` +
		`(?:verification|validation|check|review|qa|test(?:s|ing)?)` +
		`(?: required)?[*_]*(?:[)\]:.]| [-–—('"‘“]|$| (?:of|on|in|by|with|that) )|manually (?:verify|test|check) )`)
	humanGatePattern = text.LazyRegexp(`(?i)\[(?:human|approval|gate)\]|checkpoint: ?(?:human|decision)` +
		`|(?:^[^\pL]*|[(\[]|\s[-–—] )(?:(?:human|manual) (?:gate|approval|sign-?off|checkpoint)|human review` +
		`|approval (?:gate|required|needed)|(?:requires|needs) (?:human |manual |user )?(?:approval|sign-?off))` +
		`(?: required)?[*_]*(?:[)\]:]| [-–—] |$| (?:from|by|before) )`)
	priorityTagPattern = text.LazyRegexp(`(?i)[(\[](?:priority:? *(\w+)|(P\d)|(\w+) priority)[)\]]`)
	// cueWords spare most titles the slow patterns.
	cueWords = strings.Fields(`option opcional facultatif stretch nice 可选 任意 defer postpone hold parked blocked moved
		aplazad pospuest adiad gestellt verschoben reporté 延期 推迟 暂缓 保留 cancel skipped won scope
		needed necessary not n/a abgebrochen entfällt annulé 取消 中止 fail wrong breaks case
		human manual acceptance approval gate sign checkpoint priority [p (p`)
)

// Obey follows a remark in a title, such as "(optional)" or "(only if the deploy fails)".
func (it *Item) Obey(title string) {
	if title = text.Clip(title, 600); !ContainsAny(strings.ToLower(title), cueWords) {
		return
	}
	if m := priorityTagPattern().FindStringSubmatch(title); m != nil && it.Priority == nil {
		it.SetPriority(m[1] + m[2] + m[3])
	}
	it.Approval = it.Approval || NeedsPerson(title)
	if optionalPattern().MatchString(adjectivePattern().ReplaceAllString(title, "")) {
		it.SetAside(plan.Optional)
	}
	switch {
	case onFailurePattern().MatchString(title):
		it.SetAside(plan.OnFailure)
		it.Block(fmt.Sprintf("To be run only after a failure: %s.", text.Quote(title)))
	case deferredPattern().MatchString(title):
		// What follows blocked work needs it, and what follows deferred work is meant to go on without.
		if !strings.Contains(strings.ToLower(title), "blocked") {
			it.SetAside(plan.Deferred)
		}
		it.Block(fmt.Sprintf("The file puts it off: %s.", text.Quote(title)))
	case cancelledPattern().MatchString(title) && !it.Finished():
		it.RuleOut(title)
	}
}

func (it *Item) RuleOut(title string) {
	it.Status, it.Explanation = plan.Skipped, fmt.Sprintf("The file rules it out: %s.", text.Quote(title))
}

func ContainsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// NeedsPerson reports whether a title names an approval, or a check that a person must make.
func NeedsPerson(title string) bool {
	return humanGatePattern().MatchString(title) || humanCheckPattern().MatchString(title)
}
