//go:build hosts && linux

package hosts_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var ourTools = []string{"create_plan", "execute_step", "update_plan", "aggregate", "get_plan"}

func TestAHostFinishesAPlan(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) { h.seat(t).carryOutPlan() })
}

func TestMovedSettingsAndStore(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		u := newUser(t)
		elsewhere := filepath.Join(u.home, "elsewhere")
		u.env = append(u.env, h.variable+"="+elsewhere)
		h.seatWithSettingsAt(u, filepath.Join(elsewhere, h.moved)).carryOutPlan("--store", "../my plans.db")
		assert.FileExists(t, filepath.Join(u.project, "../my plans.db"))
	})
}

func (s *seat) carryOutPlan(flags ...string) {
	t := s.t
	s.run("planstep", append([]string{"install", s.host.name}, flags...)...)

	report, _ := s.run("planstep", "doctor")
	assert.Regexp(t, `(?m)^ok +`+s.host.name, report)

	stdout, _ := s.converse("Make tea.")
	assert.Contains(t, stdout, lastWord)
	shown := s.model.shown()
	require.ElementsMatch(t, ourTools, shown.tools)
	checkStored(t, s.connect("planstep", append([]string{"serve"}, flags...)...), checkReplies(t, shown.replies))

	s.run("planstep", "uninstall", s.host.name)
	assert.Contains(t, s.read(s.settingsPath), "My own settings.")
	assert.NotContains(t, s.read(s.settingsPath), `"serve"`)
}

func TestASecondConversationFindsTheWorkOfTheFirst(t *testing.T) {
	inEachHost(t, func(t *testing.T, h realHost) {
		s := h.seat(t)
		s.run("planstep", "install", h.name)
		s.model.follow(use(script[0].tool, script[0].arguments), h.write(filepath.Join(s.project, "kettle"), "It  is full.\n"))
		s.converse("Start the tea.")

		s.model.follow(use("get_plan", `{}`), h.shell("cat kettle"))
		_, turns := s.converse("Where were we?")
		assert.Contains(t, turns[0].text, "Where were we?")
		assert.NotContains(t, turns[0].text, "Start the tea.")
		replies := s.model.shown().replies
		require.Len(t, replies, 2)
		assert.Contains(t, replies[0], "Boil a litre of water")
		assert.Contains(t, replies[1], "It  is full.")
	})
}
