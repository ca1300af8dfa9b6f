package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/sys/workspace"
)

func TestANoBreakSpaceInAProjectsFileIsNamed(t *testing.T) {
	_, err := ParseProject(workspace.Place{Dir: t.TempDir()}, []byte("[checks.unit]\nrun\u00a0= [\"go\"]"))
	assert.ErrorContains(t, err, "line 2, column 4: a no-break space (U+00A0)")
}
