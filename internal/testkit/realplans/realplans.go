// Package realplans finds plan files that other projects wrote. They are outside data, kept beside the checkout.
package realplans

import (
	"path/filepath"
	"testing"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// Paths lists the files, and skips the test where there are none.
func Paths(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(mcptest.Root(), "..", "shared", "data", "planfiles", "*", "*"))
	if len(paths) == 0 {
		t.Skip("the real plan files are not here")
	}
	return paths
}
