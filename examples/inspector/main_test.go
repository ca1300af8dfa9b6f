package main

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/inspectortest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// TestMain lets the test binary stand in for the example's.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_EXAMPLE") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func start(t *testing.T, m *mcptest.Machine, args ...string) (*exec.Cmd, inspectortest.Page) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd, log := exec.Command(self, args...), &mcptest.Log{}
	cmd.Dir, cmd.Env = m.Dir, append([]string{"RUN_EXAMPLE=1", "PLANSTEP_STORE=" + m.Store, "TMPDIR=" + m.Home, "TMP=" + m.Home}, m.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	address := regexp.MustCompile(`(http://\S+)\n`)
	require.Eventually(t, func() bool { return address.MatchString(log.String()) }, time.Minute, 10*time.Millisecond, "it printed: %s", log)
	return cmd, inspectortest.At(t, address.FindStringSubmatch(log.String())[1])
}

func TestItShowsThePersistedPlans(t *testing.T) {
	m := mcptest.New(t)
	id := m.Stdio().Create("Mend the gate", "Mend")
	_, page := start(t, m)
	assert.Contains(t, page.Get("").Body, "<title>planstep</title>")
	assert.Contains(t, page.Get("api/plans").Body, id)
}

func TestTheDemoFinishesOnceApproved(t *testing.T) {
	m := mcptest.New(t)
	cmd, page := start(t, m, "-demo")
	var list struct{ Plans []struct{ State string } }
	require.NoError(t, json.Unmarshal([]byte(page.Get("api/plans").Body), &list))
	var states []string
	for _, p := range list.Plans {
		states = append(states, p.State)
	}
	assert.ElementsMatch(t, []string{"active", "active", "needs_replan", "completed"}, states)

	require.Equal(t, http.StatusOK, page.Decide(page.Hold(page.PlanID, ""), true, "").Status)
	require.Eventually(t, func() bool {
		return strings.Contains(page.Get("api/plans/"+page.PlanID).Body, `"state":"completed"`)
	}, 2*time.Minute, 200*time.Millisecond)
	assert.NoFileExists(t, m.Store, "the user's store is left alone")

	if runtime.GOOS != "windows" { // which cannot send an interrupt
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.NoError(t, cmd.Wait())
		left, err := filepath.Glob(filepath.Join(m.Home, "planstep-*"))
		require.NoError(t, err)
		assert.Empty(t, left, "the scratch store is removed")
	}
}

func TestTheDemoGoesOnOnceDenied(t *testing.T) {
	_, page := start(t, mcptest.New(t), "-demo")
	require.Equal(t, http.StatusOK, page.Decide(page.Hold(page.PlanID, ""), false, "Not on a Friday").Status)
	read := func() string { return page.Get("api/plans/" + page.PlanID).Body }
	require.Eventually(t, func() bool { return strings.Contains(read(), `"state":"partial"`) },
		2*time.Minute, 200*time.Millisecond)
	for _, done := range []string{"Both reports give", "Added failover", "production stays on MySQL"} {
		assert.Contains(t, read(), done)
	}
}
