// Package version names this build.
package version

import (
	"runtime/debug"
	"strings"
)

const (
	module = "github.com/planstep/planstep"
	// unknown is for a build that Go knows no version of, such as one from a folder without git.
	unknown = "0.1.0-dev"
)

// stamped is set by the linker in release builds.
var stamped string

// Version is a release's number, or one that Go made from the commit, as 0.0.0-TIME-COMMIT.
var Version = func() string {
	if stamped != "" {
		return stamped
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		return recordedIn(build)
	}
	return unknown
}()

// recordedIn also looks among the dependencies, since the main module may be a program that embeds planstep.
func recordedIn(build *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if m.Path != module {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if number, ok := strings.CutPrefix(m.Version, "v"); ok {
			return number
		}
	}
	return unknown
}
