package gate

import (
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// These are how unittest, Go, Cargo, node, Mocha, Jest and Vitest say that they ran no test, and that they ran some.
var (
	ranNone = text.LazyRegexp(`(?m)^Ran 0 tests|\[no test files\]|\[no tests to run\]|^running 0 tests|` +
		`^[#ℹ] tests 0|^\s*0 passing|^No tests? (?:files )?found`)
	ranSome = text.LazyRegexp(`(?m)^Ran [1-9]|^ok\s[^[\n]*$|^running [1-9]|^[#ℹ] tests [1-9]|` +
		`\b[1-9]\d* pass(?:ing|ed)`)
)

// RanNoTests reports whether a test command's output says so. It is false for output whose start was cut.
func RanNoTests(output string) bool {
	return !strings.HasPrefix(output, "…") && ranNone().MatchString(output) && !ranSome().MatchString(output)
}
