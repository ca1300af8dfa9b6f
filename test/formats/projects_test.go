package formats

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// projectsRoot holds a home and some projects. It cannot move, since plans and trust go by a project's path.
const projectsRoot = "/tmp/planstep-fixture"

// projects is a fixture's second store, whose plans need their repositories and the data folder.
type projects struct {
	*mcptest.Machine
	t     *testing.T
	plans exports
}

func (f fixture) projectsFolder() string { return filepath.Join(f.folder(), "projects") }

// takeProjectsRoot gives a machine an empty projectsRoot, which no other test uses until this one ends.
func takeProjectsRoot(t *testing.T, m *mcptest.Machine) projects {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS != "linux" {
		t.Skip("these plans need git, and Linux's paths")
	}
	lock := flock.New(projectsRoot+".lock", flock.SetPermissions(0o644))
	require.NoError(t, lock.Lock())
	t.Cleanup(func() {
		_ = os.RemoveAll(projectsRoot)
		_ = lock.Close()
	})
	require.NoError(t, os.RemoveAll(projectsRoot))
	require.NoError(t, os.Mkdir(projectsRoot, 0o700))
	m.Home = filepath.Join(projectsRoot, "home")
	m.Dir, m.Env = m.Home, append(m.Env, "HOME="+m.Home)
	require.NoError(t, os.Mkdir(m.Home, 0o700))
	return projects{Machine: m, t: t}
}

func (f fixture) packProjects(t *testing.T, m *mcptest.Machine) {
	p := takeProjectsRoot(t, m)
	p.fill()
	if f.format >= 3 {
		p.fillRun()
	}
	f.packIn(t, f.projectsFolder(), m)
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	require.NoError(t, writer.AddFS(os.DirFS(projectsRoot)))
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(filepath.Join(f.projectsFolder(), "files.zip"), packed.Bytes(), 0o644))
}

// forProjects gives a test the projects of each fixture that has some.
func forProjects(t *testing.T, test func(t *testing.T, p projects)) { forProjectsSince(t, 2, test) }

func forProjectsSince(t *testing.T, format int, test func(t *testing.T, p projects)) {
	t.Parallel()
	for _, f := range fixtures {
		if f.format < format {
			continue
		}
		t.Run(f.String(), func(t *testing.T) {
			m, plans := f.unpackFrom(t, f.projectsFolder())
			p := takeProjectsRoot(t, m)
			p.plans = plans
			files, err := zip.OpenReader(filepath.Join(f.projectsFolder(), "files.zip"))
			require.NoError(t, err)
			defer files.Close()
			require.NoError(t, os.CopyFS(projectsRoot, files))
			if f.name != file.name {
				m.Run("migrate", "--upgrade")
			}
			test(t, p)
		})
	}
}

// in returns the machine as it works in one project.
func (p projects) in(name string) projects {
	m := *p.Machine
	m.Dir, p.Machine = filepath.Join(projectsRoot, name), &m
	return p
}

func (p projects) git(arguments ...string) {
	if _, err := exec.LookPath("git"); err != nil {
		p.t.Skip("git is not installed")
	}
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	git := exec.Command("git", append(identity, arguments...)...)
	git.Dir, git.Env = p.Dir, p.Env
	output, err := git.CombinedOutput()
	require.NoError(p.t, err, string(output))
}

func (p projects) commitAll() {
	p.git("init", "-q", "--template=")
	p.git("add", "-A")
	p.git("commit", "-q", "-m", "Start")
}
