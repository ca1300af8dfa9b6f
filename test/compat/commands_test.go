package compat

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// With --help a command reads its flags, refuses any that it does not know, and does nothing.
func TestEveryReleasedCommandAndFlagIsAccepted(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	require.NotZero(t, m.Try("", "list", "--no-such-flag", "--help").Code)
	commands, err := os.ReadFile("testdata/commands.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(commands)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		outcome := m.Try("", append(words, "--help")...)
		name := slices.DeleteFunc(words, func(word string) bool { return word[0] == '-' })
		assert.Zero(t, outcome.Code, "%s%s", line, outcome.Stderr)
		assert.Contains(t, outcome.Stdout, "Usage:\n  planstep "+strings.Join(name, " "))
	}
}
