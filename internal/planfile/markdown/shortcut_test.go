package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShortcutsMatchTheirPatterns(t *testing.T) {
	parts := []string{"", " ", ", ", "T1", "T", "T02a", "t3", ")", " → ", " -> ", "-", "4", " depends on ", " to ",
		".", ":"}
	for n := range len(parts) * len(parts) * len(parts) {
		var s strings.Builder
		for rest := n; rest > 0; rest /= len(parts) {
			s.WriteString(parts[rest%len(parts)])
		}
		assert.Equal(t, nextReferencePattern().FindStringSubmatch(s.String()), nextReference(s.String()), s.String())
		assert.Equal(t, verbPattern().FindStringSubmatch(s.String()), verbOf(s.String()), s.String())
	}
}
