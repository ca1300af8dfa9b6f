package protect

import (
	"path"
	"regexp"
	"slices"

	"github.com/planstep/planstep/internal/sys/text"
)

// pattern is compiled when it is first used. A nil one matches nothing.
type pattern func() *regexp.Regexp

func re(expression string) pattern { return text.LazyRegexp(expression) }

func (p pattern) matches(s string) bool { return p != nil && p().MatchString(s) }

func (p pattern) count(s string) int {
	if p == nil {
		return 0
	}
	return len(p().FindAllStringIndex(s, -1))
}

// language is all that is known of one language's tests. Unless it says otherwise, a pattern is matched against code,
// in which comments and the insides of strings are blank.
type language struct {
	extensions []string
	// testFile matches the name of a file of tests. Any file in a folder that testFolder matches is one too.
	testFile pattern
	// comment starts a comment that ends with its line. blockComments are /* and */.
	comment       string
	blockComments bool
	// longQuotes open and close strings that may span lines, and quotes those that may not.
	longQuotes []string
	quotes     string
	// rawQuote is one within which a backslash escapes nothing.
	rawQuote string
	// annotation matches a line that belongs to the statement after it.
	annotation pattern

	// imports may come and go.
	imports pattern
	// group matches the first line of a statement that holds tests, and so may gain more.
	group pattern
	// addition matches what may be added to a file or a group. Its submatch, if any, is the name that it declares.
	addition pattern
	// hook matches an addition that would act on the tests beside it.
	hook pattern
	// test matches once for each test.
	test pattern
	// bypass matches what keeps tests from running or from failing. directive does so in comments.
	bypass, directive pattern
}

var testFolder = re(`(^|/)(tests?|__tests__|specs?|e2e|__snapshots__)/`)

var languages = []language{
	{
		extensions: []string{".go"}, testFile: re(`_test\.go$`),
		comment: "//", blockComments: true, longQuotes: []string{"`"}, quotes: `"'`, rawQuote: "`",
		imports:  re(`^import\b`),
		addition: re(`^(?:(?:func|type|var|const) +(\w+)|func \(|(?:type|var|const) \()`),
		hook:     re(`^func init\(`),
		test:     re(`(?m)^func (Test|Fuzz|Example)`),
		bypass: re(`\.Skip(f|Now)\b|\.Skip\((""|\))|\b(t|b|f|tb)\.Skip\b|` +
			`\bfunc TestMain\b|\b(os|syscall)\.Exit\b|\bflag\.Set\(`),
		directive: re(`(?m)^\s*//(go:build| *\+build)\b`),
	},
	{
		extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".snap"},
		testFile:   re(`[._-](test|spec)\.|^test[._-]`),
		comment:    "//", blockComments: true, longQuotes: []string{"`"}, quotes: `"'`,
		imports: re(`^import\b[^(]*$|^(const|let|var)\b[^=(]*= *(require|await import)\([^()]*\)[\w.]*;?$`),
		group:   re(`^(await +)?(describe|suite|context|test\.describe)\b`),
		addition: re(`^(?:(?:await +)?(?:it|test|describe|suite|context|specify)\b *[.(]|exports\[|` +
			`(?:export +)?(?:async +)?(?:function\*?|const|let|var|class|type|interface|enum) +([\w$]+))`),
		hook: re(`^test\.(before|after|use\b)`),
		test: re(`\b(it|test|specify)(\.\w+)* *\(`),
		bypass: re(`\b(it|test|describe|suite|context|specify|this|t|ctx)(\.\w+)*\.` +
			`(skip|skipIf|runIf|only|todo|fixme|fails|failing)\b|\btest\.fail\b|` +
			`(^|[^\w$.])[xf](it|test|describe) *[(.]|` +
			`\b(it|test|describe|suite) *\([^(){}]*\{[^(){}]*\b(skip|only|todo)\b|\bprocess\.exit\b`),
	},
	{
		extensions: []string{".py"}, testFile: re(`^test.*\.py$|_test\.py$|^conftest\.py$`),
		comment: "#", longQuotes: []string{`"""`, `'''`}, quotes: `"'`, annotation: re(`^@`),
		imports:  re(`^(import|from) [^;]*$`),
		group:    re(`(?m)^class\b`),
		addition: re(`(?m)^(?:(?:async +)?def|class) +(\w+)|\A(\w+) *(?::[^=\n]+)?=[^=]`),
		hook: re(`\bautouse\b|\A(@.*\n)*(def +(setUp|tearDown|setup|teardown|asyncSetUp|assert[A-Z]|__)|` +
			`def +(fail|run)\(self|pytestmark\b)`),
		test: re(`\bdef +test`),
		bypass: re(`\b(pytest|mark|unittest)\.(skip\w*|xfail|importorskip|exit)\b|@skip|` +
			`\b(skipTest|SkipTest|expectedFailure|__test__|load_tests)\b|\bos\._exit\b|(?m:^(sys\.)?exit\()`),
	},
	{
		extensions: []string{".rs"},
		comment:    "//", blockComments: true, longQuotes: []string{`"`}, annotation: re(`^#\[.*\]$`),
		imports:  re(`^use\b`),
		group:    re(`(?m)^mod\b`),
		addition: re(`(?m)^(?:pub +)?(?:async +)?(?:fn|struct|enum|const|static|mod) +(\w+)`),
		test:     re(`#\[(\w+::)?test\b`),
		bypass:   re(`#\[ignore\b|#!\[cfg\b|\bprocess::exit\b`),
	},
	// A script's last line decides whether it fails, so nothing but a comment may be added to one.
	{
		extensions: []string{".sh", ".bash"}, testFile: re(`test`),
		comment: "#", longQuotes: []string{`"`, `'`}, rawQuote: `'`,
	},
}

// languageOf returns nil for a file that is in none of them.
func languageOf(file string) *language {
	for i := range languages {
		if slices.Contains(languages[i].extensions, path.Ext(file)) {
			return &languages[i]
		}
	}
	return nil
}

// isTestCode reports whether a file's name and place make it the source of tests.
func isTestCode(file string) bool {
	lang := languageOf(file)
	return lang != nil && !dataFolder.matches(file) &&
		(lang.testFile.matches(path.Base(file)) || testFolder.matches(file))
}

// dataFolder holds what tests read, which may look like code.
var dataFolder = re(`(^|/)(testdata|__fixtures__)/`)

// IsDependencyList reports whether a file lists a project's dependencies, or locks their versions.
func IsDependencyList(file string) bool { return dependencyList.matches(file) }

var dependencyList = re(`(^|/)(go\.(mod|sum)|go\.work\.sum|package(-lock)?\.json|npm-shrinkwrap\.json|` +
	`pnpm-lock\.yaml|(yarn|bun|uv|poetry|pdm|Pipfile|Cargo)\.lock|` +
	`requirements[\w.-]*\.(txt|in)|pyproject\.toml|Pipfile|Cargo\.toml)$`)
