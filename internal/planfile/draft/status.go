package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

// StatusWords mean just what one of our statuses does.
var StatusWords = map[string]plan.Status{
	"": plan.Pending, "pending": plan.Pending, "open": plan.Pending, "todo": plan.Pending, "notstarted": plan.Pending,
	"done": plan.Completed, "completed": plan.Completed, "complete": plan.Completed, "closed": plan.Completed,
	"inprogress": plan.InProgress, "started": plan.InProgress, "doing": plan.InProgress,
	"cancelled": plan.Skipped, "canceled": plan.Skipped, "skipped": plan.Skipped,
	"blocked": plan.Blocked, "needsapproval": plan.NeedsApproval, "needsinput": plan.NeedsInput,
}

// nearStatusWords say more than one of our statuses does, or say it in another way.
var nearStatusWords = WordsBy(map[plan.Status]string{
	plan.Pending: `backlog new planned planning proposed queued ready draft failing notdone incomplete unstarted
		pendiente pendente offen àfaire 待办 未开始 未着手`,
	plan.InProgress: `review inreview hooked wip active ongoing partial underway indevelopment
		encurso emandamento inarbeit encours 进行中 進行中`,
	plan.Completed: `finished fixed resolved implemented merged shipped delivered landed released passing
		hecho hecha completado completada feito concluído concluída
		fertig fait terminé terminée 完成 已完成 完了`,
	plan.Skipped: `tombstone deleted wontdo wontfix obsolete skip dropped removed abandoned superseded notneeded na
		cancelado cancelada abgebrochen entfällt annulé annulée 已取消 中止`,
	plan.Blocked: deferredStatusWords + " waiting pinned bloqueado bloqueada blockiert bloqué bloquée",
})

const deferredStatusWords = `deferred postponed onhold hold paused parked later someday icebox aplazado aplazada
	adiado adiada zurückgestellt reporté reportée 延期 暂缓 保留中`

// WordsBy turns lists of words round, to look up by the word.
func WordsBy[Meaning comparable](lists map[Meaning]string) map[string]Meaning {
	meanings := map[string]Meaning{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			meanings[word] = meaning
		}
	}
	return meanings
}

func IsStatusWord(word string) bool { return Squash(word) != "" && StatusOf(word) != "" }

// StatusOf is empty for an unknown word.
func StatusOf(word string) plan.Status {
	return cmp.Or(StatusWords[Squash(word)], nearStatusWords[Squash(word)])
}

// SetStatus reads another tool's word for a status.
func (it *Item) SetStatus(word string) {
	var exact bool
	if it.Status, exact = StatusWords[Squash(word)]; exact && (word == "" || Squash(word) != "") {
		return
	}
	near, known := nearStatusWords[Squash(word)]
	it.Status, it.statusWord, it.unknownStatus = cmp.Or(near, plan.Pending), word, !known
	if near == plan.Blocked {
		it.BlockedFor = fmt.Sprintf("The file marks it %s.", text.Quote(word))
		if slices.Contains(strings.Fields(deferredStatusWords), Squash(word)) {
			it.Aside = plan.Deferred
		}
	}
}

// AllFinished reports whether no item is left to do, as in a draft that has none.
func (d *Draft) AllFinished() bool {
	return !slices.ContainsFunc(d.Items, func(it *Item) bool { return !it.Finished() })
}

// CompleteUnmarked is for a plan that is said to be done as a whole. A task keeps any status of its own, and one
// that is set aside stays open.
func (d *Draft) CompleteUnmarked() {
	for _, it := range d.Items {
		if len(it.Marks) == 0 && it.Status == plan.Pending && !it.Detached {
			it.Status, it.Marked = plan.Completed, plan.Completed
		}
	}
}

// KeepStatusWord has a status go into the details as it is written, without making it a part of the item's wording.
func (it *Item) KeepStatusWord(written string) { it.statusWord = written }

// noteStatusWords keeps in the details a word that says more than ours, and
// warns once of each that could have meant "done".
func (d *Draft) noteStatusWords() {
	var words []string
	bearers := map[string][]int{}
	for at, it := range d.Items {
		word := it.statusWord
		if it.AddDetail("Original status", word); it.unknownStatus {
			if bearers[word] == nil {
				words = append(words, word)
			}
			bearers[word] = append(bearers[word], at)
		}
	}
	for _, word := range words {
		d.Notes = append(d.Notes, fmt.Sprintf("%s %s has the unknown status %s (%s in all), which is read as pending.",
			d.stepSubject(), d.quoteIDs(bearers[word][0]), text.Quote(word), text.Count(len(bearers[word]), "step")))
	}
}

// explainStatuses says why a step that nobody reported on is not pending.
func (d *Draft) explainStatuses() {
	for _, it := range d.Items {
		switch it.Status {
		case plan.Completed:
			it.Result = cmp.Or(it.Result, "Done before the import.")
		case plan.Skipped:
			it.Explanation = cmp.Or(it.Explanation, "Cancelled before the import.")
		case plan.Blocked:
			it.Failures = []plan.Failure{{Result: cmp.Or(it.BlockedFor, "Blocked before the import.")}}
		}
	}
}
