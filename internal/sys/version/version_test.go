package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheVersionIsPlanstepsOwn(t *testing.T) {
	installed := func(version string) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: module, Version: version}}
	}
	assert.Equal(t, "1.2.3", recordedIn(installed("v1.2.3")))
	assert.Equal(t, "0.0.0-20260102030405-0123456789ab+dirty", recordedIn(installed("v0.0.0-20260102030405-0123456789ab+dirty")))
	assert.Equal(t, unknown, recordedIn(installed("(devel)")))

	ours := &debug.Module{Path: module, Version: "v1.2.3"}
	embedder := &debug.BuildInfo{Main: debug.Module{Path: "example.com/host", Version: "v9.0.0"}, Deps: []*debug.Module{ours}}
	assert.Equal(t, "1.2.3", recordedIn(embedder))
	ours.Replace = &debug.Module{Path: "../planstep", Version: "(devel)"}
	assert.Equal(t, unknown, recordedIn(embedder))
}
