package e2e

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

func TestAFormStartsWithTheStepAndCarriesAPersonsWords(t *testing.T) {
	everyRoute(t, func(t *testing.T, _ *mcptest.Machine, connect connector) {
		filled, shown := make(chan args, 1), make(chan string, 1)
		p := newPlan(connect(answering(func(question string) (*mcp.ElicitResult, error) {
			shown <- question
			return &mcp.ElicitResult{Action: "accept", Content: <-filled}, nil
		})), gated(with(step("a"), args{"details": "Cut\nthe planks"})), gated(step("b", "a")))

		filled <- args{"approve": true, "reason": "Only oak"}
		assert.Equal(t, []string{"approval a: Only oak"}, p.take().Said())
		assert.Equal(t, []string{"Approve step a: Make part a", "Cut the planks"}, strings.Split(<-shown, "\n")[:2])

		p.send("a", "needs_input", args{"result": "How long?"})
		filled <- args{"answer": strings.Repeat("Long. ", 1000)}
		assert.Contains(t, p.take().Next, "their reply in the form was not stored")
		assert.Equal(t, "The agent asks about step a (Make part a):\nHow long?", <-shown)
		filled <- args{"answer": "2 m"}
		taken := p.take()
		<-shown
		require.NotNil(t, taken.Step, taken.Text)
		assert.Equal(t, []struct{ Question, Answer string }{{"How long?", "2 m"}}, taken.Step.Questions)

		p.complete("a")
		filled <- args{"approve": false, "reason": "Not today"}
		assert.Equal(t, []string{"denial b: Not today"}, p.take().Said())
	})
}

// olderHosts runs a test on each transport, with calls that give up on a form at once.
func olderHosts(t *testing.T, options func() *mcp.ClientOptions, test func(*testing.T, *mcptest.Machine, *mcptest.Client)) {
	flags := []string{"--check-wait", "50ms"}
	t.Run("stdio", func(t *testing.T) {
		m := mcptest.New(t)
		test(t, m, m.StdioHost(mcptest.Host{Era: mcptest.Legacy, Options: options()}, flags...))
	})
	t.Run("http", func(t *testing.T) {
		m := mcptest.New(t)
		test(t, m, mcptest.Connect(t, m.HTTP(flags...).URL, mcptest.Host{Era: mcptest.Legacy, Options: options()}))
	})
}

func TestALateAnswerInAnOlderHostCounts(t *testing.T) {
	t.Parallel()
	late, asked := make(chan struct{}), atomic.Int32{}
	olderHosts(t, func() *mcp.ClientOptions {
		asked.Store(0)
		return answering(func(string) (*mcp.ElicitResult, error) {
			asked.Add(1)
			<-late
			return yes, nil
		})
	}, func(t *testing.T, _ *mcptest.Machine, c *mcptest.Client) {
		p := newPlan(c, gated(step("a")))
		for range 2 {
			p.Refused("approval_required", "execute_step", p.args(args{"step_id": "a"}))
		}
		late <- struct{}{}
		require.Eventually(t, func() bool { return p.step("a").Status == "pending" }, time.Minute, 20*time.Millisecond)
		assert.True(t, p.take().Step.Approved)
		assert.EqualValues(t, 1, asked.Load(), "a form that is showing is not sent again")
	})
}

func TestAFormThatIsSettledElsewhereIsWithdrawn(t *testing.T) {
	t.Parallel()
	events := make(chan string)
	next := func(t *testing.T) string {
		select {
		case event := <-events:
			return event
		case <-time.After(time.Minute):
			t.Fatal("the host heard nothing")
			return ""
		}
	}
	olderHosts(t, func() *mcp.ClientOptions {
		return &mcp.ClientOptions{ElicitationHandler: func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			events <- "shown"
			<-ctx.Done()
			events <- "withdrawn"
			return nil, ctx.Err()
		}}
	}, func(t *testing.T, m *mcptest.Machine, c *mcptest.Client) {
		p := newPlan(c, gated(step("a")), gated(step("b")))
		// The second form shows that requests are numbered as the server takes them to be.
		for _, id := range []string{"a", "b"} {
			p.Refused("approval_required", "execute_step", p.args(args{"step_id": id}))
			require.Equal(t, "shown", next(t))
			m.Run("approve", p.id, id, "--yes")
			require.Equal(t, "withdrawn", next(t))
		}
	})
}
