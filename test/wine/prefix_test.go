//go:build wine && linux

// Package wine_test runs the Windows build under Wine.
package wine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

const planstep = `C:\Program Files\planstep\planstep.exe`

// windows is a scratch Wine prefix with planstep in it. Its machine starts that build, with a store in the default place.
type windows struct {
	*mcptest.Machine
	// drive is C:, and profile the user's folder on it.
	drive, profile string
}

func newWindows(t *testing.T) *windows {
	m := mcptest.New(t)
	prefix := filepath.Join(m.Home, "prefix")
	w := &windows{Machine: m, drive: filepath.Join(prefix, "drive_c")}
	m.Store = ""
	m.Env = []string{
		"HOME=" + m.Home, "PATH=/usr/bin:/bin", "USER=tester", "LANG=C.UTF-8", "PLANSTEP_OPEN_BROWSER=false",
		"WINEPREFIX=" + prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}
	run := func(env []string, dir string, command ...string) {
		t.Helper()
		// Wine's services inherit its output, so a pipe would never close.
		log, err := os.CreateTemp(m.Home, "log")
		require.NoError(t, err)
		defer log.Close()
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = env, dir, log, log
		err = cmd.Run()
		output, _ := os.ReadFile(log.Name())
		require.NoError(t, err, "%q\n%s", command, output)
	}

	require.NoError(t, os.Mkdir(prefix, 0o755))
	// One server for all commands saves starting Windows for each. Only this prefix's is ended.
	run(m.Env, m.Home, "wineserver", "--persistent")
	t.Cleanup(func() {
		run(m.Env, m.Home, "wineserver", "--kill")
		run(m.Env, m.Home, "wineserver", "--wait")
	})
	run(m.Env, m.Home, "wine", "wineboot", "--init")

	// Go's runtime takes random numbers from a library that Wine 8 lacks.
	library := filepath.Join(w.drive, "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		exports := m.Write("random.def", "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n")
		run(m.Env, m.Dir, "x86_64-w64-mingw32-as", "-o", "empty.o", os.DevNull)
		run(m.Env, m.Dir, "x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, "empty.o", exports)
	}
	run(append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"), mcptest.Root(),
		"go", "build", "-o", filepath.Join(w.drive, "Program Files", "planstep", "planstep.exe"), ".")

	m.Program = m.Write(filepath.Join(m.Home, "planstep"), "#!/bin/sh\nexec wine '"+planstep+"' \"$@\"\n")
	require.NoError(t, os.Chmod(m.Program, 0o755))
	profiles, err := filepath.Glob(filepath.Join(w.drive, "users", "*", "AppData"))
	require.NoError(t, err)
	require.Len(t, profiles, 1)
	w.profile, m.Dir = filepath.Dir(profiles[0]), filepath.Join(w.drive, "my project")
	require.NoError(t, os.Mkdir(m.Dir, 0o755))
	return w
}
