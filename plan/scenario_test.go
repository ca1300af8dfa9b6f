package plan_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/plan/remedy"
)

// TestScenarios plays each file in testdata, whose README.md explains the
// language. With -rewrite it records the outcomes in place of comparing them.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			s := &scene{
				now:      time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC),
				settings: settings{MaxSteps: 10, MaxAttempts: 2},
			}
			datadriven.RunTest(t, path, s.play)
		})
	}
}

// scene is what lasts from one command of a file to the next.
type scene struct {
	now      time.Time
	settings settings
	stored   *storedPlan
	// shown is the question that a person saw last.
	shown *plan.Hold
	// checking is the report that waits for its checks.
	checking *pendingReport
}

type settings struct {
	MaxSteps    int    `json:"max_steps"`
	MaxAttempts int    `json:"max_attempts"`
	Workspace   string `json:"workspace"`
}

// turn is one command under way.
type turn struct {
	*scene
	t    *testing.T
	data *datadriven.TestData
	call plan.Call
	// reader words a refusal.
	reader remedy.Reader
	// plan is freshly loaded, or nil before the file has made one. A command that makes a plan puts it here.
	plan *plan.Plan
}

// command carries out a turn. Its reply is printed; with an error the plan is discarded.
type command func(*turn) (reply any, err error)

// with makes a command of a function whose arguments are read from the JSON under the command's name.
func with[Args any](run func(*turn, Args) (any, error)) command {
	return func(c *turn) (any, error) {
		var args Args
		c.readArguments(&args)
		return run(c, args)
	}
}

// readArguments is strict, so that a misspelt name cannot make a scenario tell something else.
func (c *turn) readArguments(into any) {
	if c.data.Input == "" {
		return
	}
	decoder := json.NewDecoder(strings.NewReader(c.data.Input))
	decoder.DisallowUnknownFields()
	require.NoError(c.t, decoder.Decode(into), c.data.Pos)
	require.False(c.t, decoder.More(), "%s: text follows the arguments", c.data.Pos)
}

func (s *scene) play(t *testing.T, data *datadriven.TestData) string {
	run := commands[data.Cmd]
	require.NotNil(t, run, "%s: there is no command %q", data.Pos, data.Cmd)
	c := &turn{
		scene: s, t: t, data: data, reader: advice.Model,
		call: plan.Call{Now: s.now, Lease: 10 * time.Minute, MaxAttempts: s.settings.MaxAttempts},
	}
	c.readWho()
	if s.stored != nil {
		c.plan = s.stored.load(t)
	}
	loaded := c.plan
	reply, err := run(c)
	if err != nil {
		require.NotEmpty(t, plan.Problems(err), "%s: %v is no refusal", data.Pos, err)
		return plan.Problems(err).For(c.reader).Error()
	}
	lines := describe(reply)
	if c.plan != loaded {
		s.stored = newStoredPlan()
	}
	if c.plan != nil {
		lines = append(lines, c.commit()...)
	}
	if len(lines) == 0 {
		return "nothing"
	}
	return strings.Join(lines, "\n")
}

// readWho reads who acts from the words after a command's name.
func (c *turn) readWho() {
	for _, word := range c.data.CmdArgs {
		switch word.Key {
		case "agent":
			c.call.Agent = word.SingleVal(c.t)
		case "caller":
			c.call.Caller = word.SingleVal(c.t)
		case "terminal":
			c.call.By, c.reader = plan.ByPerson, advice.Terminal
		case "page":
			c.call.By, c.reader = plan.ByPerson, advice.Page
		default:
			c.data.Fatalf(c.t, "%q is none of agent=NAME, caller=NAME, terminal and page", word.Key)
		}
	}
}

// commit saves what the command changed, and returns the lines that tell it.
func (c *turn) commit() (lines []string) {
	if texts, changed := c.plan.Unsaved(); changed {
		for _, event := range texts.Events {
			lines = append(lines, describeEvent(event)...)
		}
		lines = append(lines, describeStanding(c.plan))
	}
	c.stored.save(c.t, c.data.Pos, c.plan)
	return lines
}
