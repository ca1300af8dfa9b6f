package reviewer

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFeedbackNamesFilesAsTheProjectDoes(t *testing.T) {
	t.Parallel()
	f := Folder{Dir: filepath.FromSlash("/my tmp/planstep-review-12")}
	for said, want := range map[string]string{
		"See " + filepath.Join(f.Dir, "files", "a.go") + ":3.":     "See a.go:3.",
		"[a](/private/tmp/planstep-review-12/files/src/a.go) lies": "[a](src/a.go) lies",
		"files/a.go and /srv/files/b.go":                           "files/a.go and /srv/files/b.go",
	} {
		assert.Equal(t, want, f.InProject(said))
	}
}
