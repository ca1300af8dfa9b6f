package markdown

import (
	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/sys/text"
)

// The words by which people name the parts of a plan, in the languages that are read.
const (
	space      = `[\s\p{Zs}]`
	stepWords  = `steps?|pasos?|passos?|schritte?|[ée]tapes?|步骤|步驟|ステップ|手順`
	taskWords  = `(?:sub-?)?tasks?|story|tareas?|tarefas?|aufgaben?|t[âa]ches?|任务|任務|タスク|` + stepWords
	phaseWords = `phases?|fases?|phasen|etapas?|阶段|階段|フェーズ`
	groupWords = phaseWords + `|stages?|waves?|milestones?|sprints?|parts?|chunks?|sections?|user stor(?:y|ies)`
	// key is an id such as JOB-HW-001 or P1.2.
	key = `[A-Z][A-Z0-9]{0,11}(?:[-_][A-Z0-9]{1,12}){0,3}[-_]\d{1,6}(?:\.\d{1,4})*[a-z]?` +
		`|[A-Z]{1,4}\d{1,4}(?:\.\d{1,4})*[a-z]?`
	andWords = `and|plus|y|e|und|et`
	// dependsOnWords need no colon, and dependencyLabels do.
	dependsOnWords = `depend(?:s|ed)? (?:up)?on|dependent (?:up)?on|blocked by` +
		`|depende[nm]? d(?:el|as|os|[eao])|bloquead[oa] por` +
		`|h[äa]ngt (?:ab )?von|abh[äa]ngig von|blockiert (?:durch|von)|d[ée]pend(?:ent)? d(?:es|[eu])|bloqu[ée]e? par`
	dependencyLabels = `depends|depends_?on|depends-on|blocked[-_]by|dependency|dependencies|deps` +
		`|pre-?requisites?|prereqs?|depende|depend[eê]ncias?|pr[eé]-?r?requisitos?|requisitos previos` +
		`|abh[äa]ngigkeit(?:en)?|voraussetzung(?:en)?|d[ée]pendances?|pr[ée]-?requis`
	asianDependencyLabels = `(?:前置)?依[赖賴](?:于|於|关系|项|任务)?|取决于|前置(?:任务|任務|条件)|依存(?:関係|タスク|先)?|前提(?:条件|タスク)?|先行タスク`
	// afterWords are too common to count unless they start a line or a bracket.
	afterWords = `after|requires|needs|wait(?:s|ing) (?:for|on)|depends|requiere|despu[ée]s de|requer|depois de` +
		`|ap[óo]s|ben[öo]tigt|erfordert|nach|n[ée]cessite|apr[èe]s`
	// beforeWords lead the tasks that wait for this one.
	beforeWords = `blocks|required by|bloquea|bloqueia|blockiert|bloque` +
		`|(?:must |should |needs to |has to )(?:be )?(?:completed?|done|finish(?:ed)?|run|come|land|happen) before`
)

var (
	// criteriaPattern names a list of things to check, and testingPattern one that may also be work.
	criteriaPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:(?:final|manual|automated|overall) )?` +
		`(?:(?:success|acceptance|completion|exit|done) criteria|acceptance|ac|definition of done|done when` +
		`|verif(?:y|ication)|validation|already \w+|pre-?requisites|preconditions|open questions` +
		`|criterios de aceptaci[óo]n|crit[ée]rios de aceita[çc][ãa]o|akzeptanzkriterien|crit[èe]res d.acceptation` +
		`|验收标准|完了条件|受け入れ基準)(?: (?:checklist|steps|plan))?[^\pL]*$`)
	testingPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:manual )?test(?:s|ing)?(?: (?:checklist|plan|strategy))?[^\pL]*$`)
	// workPattern names the section that has the work, and backgroundPattern one that has none.
	workPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:(?:implementation|proposed|execution|detailed) )?` +
		`(?:implementation|plan|changes|order|phases|to-?dos?|` + taskWords + `)(?: ?[/&] ?(?:` + taskWords +
		`)| (?:list|breakdown|board|queue))?[^\pL]*$`)
	// guidePattern names a section that tells its reader how to use something, and legendPattern one that explains
	// marks.
	guidePattern = text.LazyRegexp(`(?i)^[^\pL]*(?:quick ?-?start|getting started|usage` +
		`|how to (?:use|run|start|install)` +
		`|examples?|tutorial|walk-?through|troubleshooting|install(?:ation|ing)(?: guide| instructions)?$)(?:\b|$)`)
	legendPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:(?:task |status |progress )*legend|status key)[^\pL]*$`)
	// notTaskKeyPattern has the keys of requirements, decisions, standards and their like.
	notTaskKeyPattern = text.LazyRegexp(`^(?:N?FR|REQ|AC|SC|BR|UC|TC|ADR|DEC|RISK|O?Q` +
		`|CVE|RFC|ISO|UTF|SHA|V)(?:[-_]|\d)`)
	backgroundPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:overview|description|context|background|summary|introduction` +
		`|(?:non-)?goals?|risks?|notes?|references|scope|problem|motivation|constraints|assumptions|dependencies` +
		`|requirements|architecture)[^\pL]*$`)

	// toComePattern starts the name of a section of open work.
	toComePattern = text.LazyRegexp(`(?i)^[^\pL]*(?:later|planned|to[- ]?dos?|in progress|pending|remaining|next` +
		`|upcoming|future|backlog)\b`)

	// These are whole headings.
	finishedPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:completed|finished) (?:work|items|` + taskWords + `|` + groupWords +
		`)[^\pL]*$`)
	rollbackPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:(?:emergency )?roll-?back|back-?out|contingency` +
		`|回滚(?:方案|计划|步骤)?|ロールバック(?:手順)?|plano? de (?:reversi[óo]n|revers[ãa]o|rollback|retour arri[èe]re))` +
		`(?:[ -]?(?:plan|procedure|steps|strategy))?[^\pL]*$`)
	laterPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:later|someday|not now|icebox` +
		`|(?:future|deferred) (?:work|tasks|items|ideas|enhancements|improvements|considerations))[^\pL]*(?:\(.*\))?$`)
	ruledOutPattern = text.LazyRegexp(`(?i)^[^\pL]*(?:non-goals|(?:what we(?:['’]re| are) )?not doing` +
		`|not in scope)[^\pL]*$`)
)

// doneWhenNames are the squashed names of the fields that say when a task is done.
var doneWhenNames = draft.WordsBy(map[bool]string{true: `ac acceptance acceptancecriteria acceptancetest donewhen
	definitionofdone dod successcriteria completioncriteria exitcriteria donecriteria teststrategy independenttest
	verify verification validation automatedverification manualverification
	criteriosdeaceptación critériosdeaceitação akzeptanzkriterien 完了条件 受け入れ基準 验收标准`})
