package markdown

import (
	"strings"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

// statement is the text that follows "depends on" or its like.
type statement struct {
	line sourceLine
	text string
	// reversed says that it names the tasks that wait, and denied that it names what is not waited for.
	reversed, denied bool
	// labelled says that it starts a line or a bracket, and so is surely about the task's order.
	labelled bool
	// weak says that its phrase is also used for other things, as "requires" is.
	weak bool
}

var (
	// phrasePattern finds the words that lead a task's dependencies.
	phrasePattern = text.LazyRegexp(`(?i)(?:\b(?:` + dependsOnWords + `)\b|_(?:` + dependsOnWords + `)\b` +
		`|(?:\b|_)(?:` + dependencyLabels + `)[*_]*` + space + `*[:：]|` + asianDependencyLabels +
		`|(?:[(\[]|^(?:[-*+] )?[*_]*)(?:(?:must |can |should )?(?:only )?(?:run |start |come |be done )?(` +
		afterWords + `)(?: (?:up)?on)?|(` +
		`(?:this (?:task )?)?(?:` + beforeWords + `)|before)(?: by| durch| von)?)\b|\b(must (?:be )?(?:completed?` +
		`|done|finish(?:ed)?) before)\b)` +
		`[*_]*` + space + `*[:：]?[*_\s\p{Zs}]*`)
	// usualLabelPattern is the commonest of those phrases, and far quicker to find.
	usualLabelPattern = text.LazyRegexp(`^(?:- )?\**Depends on\**:[*_\s\p{Zs}]*`)
	// postfixPattern is the Japanese order of words: "T001に依存".
	postfixPattern = text.LazyRegexp(`((?:タスク ?)?` + reference + `(?: ?[,、と・] ?(?:タスク ?)?` + reference +
		`)*) ?(?:に依存(しない|しません)?|の?完了後)`)
	deniedPattern = text.LazyRegexp(`(?i)(?:\b(?:no longer|not|never|nor|no|used to|formerly|previously|was` +
		`|n[ãa]o|nicht(?: mehr)?|keine|ne|sin|sem|sans)` +
		`|n['’]t|不再?|无|無|~~)(?: (?:be|directly|strictly|really|hard|mais))?[\s*_(\[]*$`)
	leadPattern = text.LazyRegexp(`(?:^(?:[-*+|]|\d+[.)])?|[(\[（,;|—–.]| -)[^\pL\pN]*$`)

	dependencyCues = []string{"depend", "deps", "dépend", "block", "bloq", "prer", "pre-r", "pré", "requisitos",
		"must ", "依", "前", "取决",
		"先行", "完了後", "ngt ", "ngig", "voraus"}
	leadingCues = []string{"after", "before", "requ", "needs", "wait", "tigt", "erfordert", "nach", "despu", "depois",
		"apó", "apos", "apr", "cessite"}
)

// mayStateDependency spares most lines phrasePattern, which is slow on long ones.
func mayStateDependency(line string) bool {
	line = strings.ToLower(line)
	for rest := line; ; {
		if draft.ContainsAny(rest[:min(len(rest), 32)], leadingCues) {
			return true
		}
		bracket := strings.IndexAny(rest, "([")
		if bracket < 0 {
			return draft.ContainsAny(line, dependencyCues)
		}
		rest = rest[bracket+1:]
	}
}

// dependencyStatements finds what a task's title and lines say of its order.
func (c *checklist) dependencyStatements(lines []sourceLine) (statements []statement) {
	for at, line := range lines {
		if line.code || !mayStateDependency(line.text) || c.sentences[line.number] {
			continue
		}
		if line.text = line.unrowed(); line.tableHead {
			continue
		}
		if lead := usualLabelPattern().FindString(line.text); lead != "" {
			if rest := line.text[len(lead):]; rest != "" && !mayStateDependency(rest) {
				statements = append(statements, statement{line: line, text: rest, labelled: true})
				continue
			}
		}
		if strings.ContainsAny(line.text, "依完") {
			for _, m := range postfixPattern().FindAllStringSubmatch(line.text, 8) {
				statements = append(statements, statement{line: line, text: m[1], denied: m[2] != ""})
			}
		}
		for _, span := range phrasePattern().FindAllStringSubmatchIndex(line.text, 8) {
			s := newStatement(line, span)
			if s.text != "" || !s.labelled {
				statements = append(statements, s)
				continue
			}
			for _, value := range lines[at+1 : at+1+valueLines(lines, at)] {
				if s.line, s.text = value, trimBullet(value.text); !value.code && !c.sentences[value.number] {
					statements = append(statements, s)
				}
			}
		}
	}
	return statements
}

func newStatement(line sourceLine, span []int) statement {
	before, phrase := line.text[max(span[0]-40, 0):span[0]], strings.ToLower(line.text[span[0]:span[1]])
	passive := draft.ContainsAny(phrase, []string{"durch", "von"})
	return statement{
		line: line, text: line.text[span[1]:],
		reversed: span[4] >= 0 && !passive || span[6] >= 0,
		denied:   deniedPattern().MatchString(before),
		labelled: span[2] >= 0 || span[4] >= 0 || leadPattern().MatchString(before) &&
			(phrase[0] < 0x80 || strings.ContainsAny(phrase, ":：")),
		weak: span[2] >= 0 && !strings.Contains(phrase, "depends") || span[4] >= 0 && !passive || span[6] >= 0,
	}
}
