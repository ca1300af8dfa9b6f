package hooks

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/engine"
)

// The hooks are otherwise tested through the binary, which no known input makes panic.
func TestAPanicWhileAskingTheStoreIsAFault(t *testing.T) {
	h := &hook{engine: &engine.Engine{}}
	_, ok := ask(h, func(*engine.Engine) (int, error) { panic("a bad index") })
	assert.False(t, ok)
	assert.EqualError(t, h.fault, "the hook failed: a bad index")
}

func TestCursorsRootsOnWindowsArePaths(t *testing.T) {
	assert.Equal(t, "c:/my project", nativePath("windows", "/c:/my project"))
	assert.Equal(t, `C:\project`, nativePath("windows", `C:\project`))
	assert.Equal(t, "/c:/project", nativePath("linux", "/c:/project"))
}
