// Package realplans finds plan files that other projects wrote. They are outside data, kept beside the checkout.
package realplans

import (
	"path/filepath"
	"testing"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// formats are the folders of the formats that planstep imports. The data has others.
var formats = []string{"beads", "kiro", "speckit", "taskmaster"}

// Paths lists the files, and skips the test where there are none.
func Paths(t testing.TB) (paths []string) {
	t.Helper()
	for _, format := range formats {
		found, _ := filepath.Glob(filepath.Join(mcptest.Root(), "..", "shared", "data", "planfiles", format, "*"))
		paths = append(paths, found...)
	}
	if len(paths) == 0 {
		t.Skip("the real plan files are not here")
	}
	return paths
}
