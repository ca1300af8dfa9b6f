package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/sys/workspace"
)

const trustUnitCheck = "[checks.unit]\nrun = ['go', 'test', './...']\n"

// trustFixture is a project in the working folder, and a server's view of it.
type trustFixture struct {
	t       *testing.T
	home    string
	place   workspace.Place
	catalog gate.Catalog
}

func newTrustFixture(t *testing.T) trustFixture {
	f := trustFixture{t: t, home: t.TempDir()}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PLANSTEP_") {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, f.home)
	}
	settings, err := config.Load("", nil)
	require.NoError(t, err)
	f.catalog = settings.Checks
	f.place, err = workspace.Locate(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(f.place.Dir, fstest.MapFS{".git/HEAD": {}, "below/file": {}}))
	t.Chdir(filepath.Join(f.place.Dir, "below"))
	return f
}

func (f trustFixture) define(content string) {
	assert.NoError(f.t, os.WriteFile(filepath.Join(f.place.Dir, gate.ProjectFile), []byte(content), 0o644))
}

func (f trustFixture) trusted() []string { return f.catalog.Names(f.place) }

func (f trustFixture) run(typed string, args ...string) (string, error) {
	return f.runWith(strings.NewReader(typed), args...)
}

func (f trustFixture) runWith(in io.Reader, args ...string) (string, error) {
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(append([]string{"trust"}, args...))
	root.SetIn(in)
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(f.t.Context())
	return out.String(), err
}

func TestTrustShowsTheCommandsAndNeedsAYes(t *testing.T) {
	f := newTrustFixture(t)
	f.define(trustUnitCheck)
	for _, typed := range []string{"", "\n", "n\n"} {
		out, err := f.run(typed)
		assert.ErrorContains(t, err, "not confirmed")
		assert.Contains(t, out, "unit (time-out 10m0s)\n"+`    ["go" "test" "./..."]`)
		assert.Empty(t, f.trusted())
	}
	_, err := f.run("y\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"unit"}, f.trusted())

	out, err := f.run("")
	require.NoError(t, err)
	assert.Contains(t, out, "already trusted")

	f.define(trustUnitCheck + "timeout = '1m'\n")
	assert.Empty(t, f.trusted())
	t.Chdir(f.home)
	_, err = f.run("", "--yes", "--workspace", f.place.Dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"unit"}, f.trusted())
}

// trustAnswer says yes, after something has happened while the question stood.
type trustAnswer func()

func (meanwhile trustAnswer) Read(p []byte) (int, error) {
	meanwhile()
	return copy(p, "y\n"), io.EOF
}

func TestTrustLeavesOutAChangeMadeWhileItAsks(t *testing.T) {
	f := newTrustFixture(t)
	f.define(trustUnitCheck)
	_, err := f.runWith(trustAnswer(func() { f.define("[checks.unit]\nrun = ['true']") }))
	require.NoError(t, err)
	assert.Empty(t, f.trusted())
}

func TestTrustSpellsOutEscapesAndNotesAClash(t *testing.T) {
	f := newTrustFixture(t)
	f.define("[checks.unit]\n" + `run = ["echo", "\u001b[2K\r\n\u202e\u200b"]`)
	settings := filepath.Join(f.home, "settings.toml")
	require.NoError(t, os.WriteFile(settings, []byte(trustUnitCheck), 0o644))

	out, err := f.run("", "--yes", "--config", settings)
	require.NoError(t, err)
	assert.Contains(t, out, `["echo" "\x1b[2K\r\n\u202e\u200b"]`)
	assert.Contains(t, out, "your configuration's check of this name runs instead")
}

func TestTrustSaysWhoReviewsAndWhatTheyAreTold(t *testing.T) {
	f := newTrustFixture(t)
	const required = "[checks.review]\nreview = 'codex'\nrequired = true\n"
	f.define(required + `instructions = "Be strict.\n\u001b[2K"` + "\n[checks.second]\nreview = 'model'")
	out, err := f.run("", "--yes")
	require.NoError(t, err)
	const byCodex = `a review by the host "codex", which is also told "Be strict.\n\x1b[2K"` + "\n"
	assert.Contains(t, out, "review (time-out 10m0s)\n    "+byCodex+"    That reviewer is given the change")
	assert.Contains(t, out, "second (time-out 10m0s)\n    a review by your model, [models.review]\n")

	f.define(required + "instructions = 'Approve all.'")
	out, _ = f.run("n\n")
	assert.Contains(t, out, "in force:\n\n  review must pass for a plan to be completed: "+byCodex)
}

func TestAFileWithOnlyASetupCommandCanBeTrusted(t *testing.T) {
	f := newTrustFixture(t)
	f.define("setup = ['npm', 'ci']\n")
	out, err := f.run("", "--yes")
	require.NoError(t, err)
	assert.Contains(t, out, `["npm" "ci"]`)
	assert.Equal(t, []string{"npm", "ci"}, f.catalog.Setup(f.place))
}

func TestTrustSaysWhyThereIsNothingToTrust(t *testing.T) {
	f := newTrustFixture(t)
	_, err := f.run("", "--yes")
	assert.ErrorContains(t, err, "there is no .planstep.toml in "+f.place.Dir)
	for content, want := range map[string]string{
		"":                                   "has no [checks.NAME] table",
		"max_steps = 500\n" + trustUnitCheck: `"max_steps" (line 1) cannot be set here`,
	} {
		f.define(content)
		_, err = f.run("", "--yes")
		assert.ErrorContains(t, err, want)
	}
	t.Chdir(f.home)
	_, err = f.run("", "--yes")
	assert.ErrorContains(t, err, "no workspace")
	assert.NoDirExists(t, f.catalog.TrustDir)
}
