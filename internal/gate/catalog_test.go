package gate

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/workspace"
)

func projectText(name string, command Command) string {
	return fmt.Sprintf("[checks.%s]\nrun = ['%s']\n", name, strings.Join(command.Run, "', '"))
}

func trust(t *testing.T, catalog Catalog, place workspace.Place) {
	project, err := ReadProject(place)
	require.NoError(t, err)
	require.NoError(t, catalog.Trust(project))
}

func TestAnUnusableCheckSaysWhyAndFails(t *testing.T) {
	place := newPlace(t)
	catalog := Catalog{Commands: map[string]Command{
		"unit":   acting("echo"),
		"absent": {Run: []string{"no-such-program"}},
		"line":   {Run: []string{"go test ./..."}},
		"script": {Run: []string{"./absent.sh"}},
	}}
	require.NoError(t, catalog.Usable(place, "unit"))
	assert.Empty(t, catalog.Names(workspace.Place{}))

	for _, c := range []struct {
		place      workspace.Place
		name, want string
	}{
		{place, "go test", "The checks here are: absent, line, script, unit and file:PATH"},
		{place, "", `no check named ""`},
		{place, "absent", `cannot start: the program "no-such-program" is not on planstep's PATH`},
		{place, "line", "each argument is an item of its own"},
		{place, "script", "absent.sh does not exist"},
		{place, "file: ", "names no file"},
		{workspace.Place{}, "unit", "no workspace"},
		{workspace.Place{}, "file:a", "no workspace"},
	} {
		assert.ErrorContains(t, catalog.Usable(c.place, c.name), c.want)
		got := catalog.Run(t.Context(), c.place, c.place.Dir, c.name)
		assert.False(t, got.Passed, c.name)
		assert.Equal(t, -1, got.ExitCode, c.name)
		assert.Contains(t, got.Output, c.want)
	}
}

func TestProjectChecksCountOnlyWhileTrusted(t *testing.T) {
	place, catalog := newPlace(t), Catalog{TrustDir: t.TempDir()}
	text := projectText("unit", acting("echo", "ran"))
	assertUntrusted := func(catalog Catalog, place workspace.Place) {
		t.Helper()
		assert.Empty(t, catalog.Names(place))
		assert.ErrorContains(t, catalog.Usable(place, "unit"), "a person must run `planstep trust")
		assert.False(t, catalog.Run(t.Context(), place, place.Dir, "unit").Passed)
	}
	write(t, place.Dir, ProjectFile, text)
	assertUntrusted(catalog, place)

	trust(t, catalog, place)
	assert.Equal(t, []string{"unit"}, catalog.Names(place))
	assert.NoError(t, catalog.Usable(place, "unit"))
	assert.Equal(t, "ran", catalog.Run(t.Context(), place, place.Dir, "unit").Output)
	assertUntrusted(Catalog{}, place)

	other := newPlace(t)
	write(t, other.Dir, ProjectFile, text)
	assertUntrusted(catalog, other)
	assert.NoError(t, catalog.Usable(workspace.Place{Workspace: place.Workspace, Dir: other.Dir}, "unit"), "a worktree with the same content")

	write(t, place.Dir, ProjectFile, text+"\n")
	assertUntrusted(catalog, place)
}

func TestTrustCoversOnlyWhatWasRead(t *testing.T) {
	place, catalog := newPlace(t), Catalog{TrustDir: t.TempDir()}
	write(t, place.Dir, ProjectFile, projectText("unit", acting("fail")))
	shown, err := ReadProject(place)
	require.NoError(t, err)
	write(t, place.Dir, ProjectFile, projectText("unit", acting("echo")))

	require.NoError(t, catalog.Trust(shown))
	assert.ErrorContains(t, catalog.Usable(place, "unit"), "not trusted")
	assert.ErrorContains(t, Catalog{}.Trust(shown), "no folder")
	assert.ErrorContains(t, Catalog{TrustDir: shown.Path}.Trust(shown), "cannot record trust")
}

func TestTheOperatorsCommandWins(t *testing.T) {
	place := newPlace(t)
	catalog := Catalog{TrustDir: t.TempDir(), Commands: map[string]Command{"unit": acting("echo", "operator")}}
	write(t, place.Dir, ProjectFile, projectText("unit", acting("echo", "project"))+projectText("lint", acting("echo")))
	trust(t, catalog, place)

	assert.Equal(t, []string{"lint", "unit"}, catalog.Names(place))
	assert.Equal(t, "operator", catalog.Run(t.Context(), place, place.Dir, "unit").Output)
}

func TestAWorktreeIsCheckedByThePlansDefinitions(t *testing.T) {
	place, catalog := newPlace(t), Catalog{TrustDir: t.TempDir()}
	worktree := workspace.Place{Workspace: place.Workspace, Dir: newPlace(t).Dir}
	write(t, place.Dir, ProjectFile, projectText("unit", acting("cat", "name")))
	write(t, worktree.Dir, ProjectFile, projectText("unit", acting("echo", "redefined")))
	write(t, worktree.Dir, "name", "worktree")
	trust(t, catalog, place)
	trust(t, catalog, worktree)

	assert.Equal(t, "worktree", catalog.Run(t.Context(), place, worktree.Dir, "unit").Output)
}

func TestReadProject(t *testing.T) {
	place := newPlace(t)
	_, err := ReadProject(place)
	require.ErrorIs(t, err, fs.ErrNotExist)

	write(t, place.Dir, ProjectFile, "\ufeff[checks.\"test:unit\"]\r\nrun = ['go', 'test']\r\ntimeout = '90s'\r\n")
	project, err := ReadProject(place)
	require.NoError(t, err)
	assert.Equal(t, map[string]Command{"test:unit": {Run: []string{"go", "test"}, Timeout: 90 * time.Second}}, project.Commands)

	for text, want := range map[string]string{
		"max_steps = 500":                        `"max_steps" (line 1) cannot be set here`,
		"[model]":                                `"model" (line 1) cannot be set here`,
		"[checks.a]\nrun = ['a']\nenv = 'b'":     `"checks.a.env" (line 3)`,
		"[checks.a]\nrun = 'go test'":            "line 2, column 7 is not valid",
		"[checks.a]\nrun = ['a']\ntimeout = 5":   "line 3",
		"[checks.a]\nrun = ['a']\nrun = ['b']":   "line 3",
		"[checks.a":                              "line 1",
		"checks = 1":                             "line 1",
		"[checks.a]":                             `check "a": run must list`,
		"[checks.a]\nrun = [' ']":                `check "a": run must list`,
		"[checks.a]\nrun = ['a']\ntimeout = '5'": `timeout "5" is not a duration`,
		"[checks.a]\nrun = ['a']\ntimeout = '0'": `timeout "0" is not a duration above zero`,
		strings.Repeat("#", 1<<17):               "larger than 64 KiB",
	} {
		write(t, place.Dir, ProjectFile, text)
		_, err := ReadProject(place)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, Catalog{}.Usable(place, "a"), want)
	}
}

func TestATableReportsEveryProblem(t *testing.T) {
	_, err := Table{
		"":                      {Run: []string{"a"}},
		"two words":             {Run: []string{"a"}},
		"file:a":                {Run: []string{"a"}},
		strings.Repeat("n", 65): {Run: []string{"a"}},
		"unit":                  {Timeout: "-1s"},
		"Fine_name-1.2":         {Run: []string{"a"}},
	}.Commands()
	require.Error(t, err)
	assert.Len(t, strings.Split(err.Error(), "\n"), 6)
	assert.NotContains(t, err.Error(), "Fine")
}
