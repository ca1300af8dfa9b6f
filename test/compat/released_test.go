//go:build compat

package compat

import (
	"encoding/json"
	"go/build"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/released"
)

// suites are the release's tests that drive the built binary and need only Go: each package, by its
// path in the release, with the files that hold them. The slow fault tests are left to today's copies.
var suites = []struct{ pkg, files string }{
	{"test/e2e", "*"},
	{"test/models", "*"},
	{"test/formats", "*"},
	{"test/faults", "unusable_test.go"},
	{"server", "*"},
	{"examples/hosts", "*"},
	{"internal/cli", "backup* plans* team* terminal* watch*"},
	{"internal/doctor", "*"},
	{"internal/hostsetup", "command_test.go"},
	{"internal/inspector", "api_test.go"},
	{"internal/planfile", "command_test.go"},
}

// TestReleased runs each of those tests against today's binary, as TestReleased/e2e/TestName.
func TestReleased(t *testing.T) {
	t.Parallel()
	excused := readExcuses(t)
	for _, suite := range suites {
		t.Run(path.Base(suite.pkg), func(t *testing.T) {
			t.Parallel()
			names := testsIn(t, suite.pkg, strings.Fields(suite.files)...)
			require.NotEmpty(t, names)
			for _, name := range names {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					if reason, whole := excused.reason(suite.pkg, name); whole {
						t.Skip("excused: ", reason)
					}
					output, err := runReleased(t, mcptest.Binary(t), suite.pkg, name, excused.subtests(suite.pkg, name)...)
					require.NoError(t, err, "in %s\n%s", filepath.Join(released.Source(t), suite.pkg), output)
					if strings.Contains(output, "--- SKIP: "+name+" (") {
						t.Skip(output)
					}
					require.Contains(t, output, "--- PASS: "+name+" (")
				})
			}
		})
	}
}

// Left to themselves, the release's tests would build the release's binary, and always pass.
func TestTheReleasedTestsRunTheBinaryThatTheyAreGiven(t *testing.T) {
	t.Parallel()
	absent := filepath.Join(t.TempDir(), "absent")
	output, err := runReleased(t, absent, "test/e2e", "TestPathsMayHaveSpaces")
	assert.Error(t, err)
	assert.Contains(t, output, absent)
}

var testFunction = regexp.MustCompile(`(?m)^func (Test\w+)\(\w+ \*testing\.T\)`)

// testsIn names the tests in a released package's files that match a pattern and build on this system.
func testsIn(t *testing.T, pkg string, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		files, err := filepath.Glob(filepath.Join(released.Source(t), pkg, pattern))
		require.NoError(t, err)
		for _, file := range files {
			if builds, _ := build.Default.MatchFile(filepath.Split(file)); !builds || !strings.HasSuffix(file, "_test.go") {
				continue
			}
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, match := range testFunction.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
		}
	}
	return names
}

// runReleased runs one released test or subtest against a planstep binary, without some subtests.
func runReleased(t *testing.T, planstep, pkg, name string, without ...string) (output string, err error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), compiled(t, pkg),
		"-test.v", "-test.timeout=10m", "-test.run="+exactly(name), "-test.skip="+exactly(without...))
	cmd.Dir = filepath.Join(released.Source(t), pkg)
	cmd.Env = append(os.Environ(), "COMPAT_ROOT="+released.Source(t), "COMPAT_BINARY="+planstep)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

// exactly is the pattern by which `go test` selects these tests and no others.
func exactly(names ...string) string {
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	return strings.Join(patterns, "|")
}

// givenBinary replaces the file of the release's test kit that builds planstep. Nothing else is changed.
const givenBinary = `package mcptest

import (
	"os"
	"testing"
)

var root, binary = os.Getenv("COMPAT_ROOT"), os.Getenv("COMPAT_BINARY")

func Root() string { return root }

func Binary(testing.TB) string { return binary }
`

var (
	compiling sync.Mutex
	programs  = map[string]string{}
)

// compiled returns the program of a released package's tests. It stays in .tools, to be linked once.
func compiled(t *testing.T, pkg string) string {
	t.Helper()
	compiling.Lock()
	defer compiling.Unlock()
	if programs[pkg] != "" {
		return programs[pkg]
	}
	source, scratch := released.Source(t), mcptest.New(t)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{
		filepath.Join(source, "internal", "mcptest", "binary.go"): scratch.Write("binary.go", givenBinary),
	}})
	require.NoError(t, err)
	program := filepath.Join(source, "..", "tests", path.Base(pkg)+".exe")
	run(t, source, "go", "test", "-c", "-vet=off", "-overlay", scratch.Write("overlay.json", string(overlay)),
		"-o", program, "./"+pkg)
	programs[pkg] = program
	return program
}
