package hostrun_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withSubmodule commits another repository as lib.
func (p *project) withSubmodule() *project {
	origin := p.t.TempDir()
	p.Write(filepath.Join(origin, "old"), "old\n")
	for _, command := range [][]string{
		{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "Begin"},
	} {
		p.git(append([]string{"-C", origin}, command...)...)
	}
	p.git("config", "--global", "protocol.file.allow", "always")
	p.git("submodule", "add", "-q", origin, "lib")
	p.git("commit", "-qm", "Add lib")
	p.head = p.git("rev-parse", "HEAD")
	return p
}

var fetchSubmodule = act{Exec: []string{"git", "submodule", "update", "-q", "--init"}}

func TestNewFilesInASubmoduleAreNotLost(t *testing.T) {
	write := act{Write: "lib/deep/new"}
	inLib := func(words ...string) act { return act{Exec: append([]string{"git", "-C", "lib"}, words...)} }
	for name, acts := range map[string][]act{
		"not checked out": {write, done},
		"checked out":     {fetchSubmodule, write, done},
		"committed there": {fetchSubmodule, write, inLib("add", "-A"), inLib("commit", "-qm", "Mine"), done},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, script{"a": {acts}}, nil).withSubmodule().steps("a")
			for range 2 {
				said := p.stops()
				assert.Contains(t, said, "lib/deep/new")
				kept := regexp.MustCompile(`stays in (.+) until`).FindStringSubmatch(said)
				require.NotNil(t, kept, said)
				assert.FileExists(t, filepath.Join(kept[1], write.Write))
			}
			assert.Empty(t, p.landed())
		})
	}
}

func TestASubmoduleThatIsOnlyFetchedOrSetUpStopsNothing(t *testing.T) {
	p := newProject(t, script{"a": {{fetchSubmodule, {Write: "tea"}, done}}}, files{
		".planstep.toml": "setup = ['git', '-c', 'alias.up=!git submodule update --init && echo >lib/built', 'up']",
	}).withSubmodule().steps("a", "b: a")
	p.finish()
	assert.Equal(t, []string{"a", "b"}, p.landed())
}
