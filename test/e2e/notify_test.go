//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestNotifyIsToldOnceOfEachThingThatNeedsAPerson(t *testing.T) {
	t.Parallel()
	m, log := mcptest.New(t), filepath.Join(t.TempDir(), "told")
	m.Configure(fmt.Sprintf(`notify = ["sh", "-c", 'cat >> "$0"', %q]`, log))
	c := m.Stdio()
	p := newPlan(c, step("a"), with(step("b", "a"), args{"approval": true}), step("c"), step("d"))
	p.complete("a")
	p.send("c", "needs_input", args{"result": "Oak or $(touch pine)?\nSay."})
	p.Refused("unknown_step", "execute_step", p.report("e", "blocked"))
	p.send("d", "blocked")
	p.update(args{"op": "edit", "id": "c", "details": "Quickly"}, args{"op": "skip", "id": "d"})
	require.NoError(t, c.Session.Close()) // the server sends what is due before it ends

	written, err := os.ReadFile(log)
	require.NoError(t, err)
	var told []string
	for line := range strings.Lines(string(written)) {
		var event map[string]string
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		assert.Equal(t, p.id, event["plan_id"])
		told = append(told, event["event"]+" "+event["step_id"]+": "+event["text"])
	}
	require.Len(t, told, 3, told)
	assert.Contains(t, told[0], `needs_person b: Step "b" waits for approval`)
	assert.Equal(t, `needs_person c: Step "c" asks: Oak or $(touch pine)? Say.`, told[1])
	assert.Contains(t, told[2], `needs_person d: Step "d" is blocked`)
}

func TestAFailingNotifyHarmsNothing(t *testing.T) {
	t.Parallel()
	m := mcptest.New(t)
	m.Configure(`notify = ["no-such-program"]`)
	c := m.Stdio()
	p := newPlan(c, step("a"))
	p.send("a", "needs_input")
	assert.Equal(t, "needs_input", p.step("a").Status)
	require.NoError(t, c.Session.Close())
	assert.Contains(t, c.Cmd.Stderr.(*mcptest.Log).String(), "the notify command failed")
}
