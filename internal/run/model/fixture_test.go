package model

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/toolstep"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/sys/workspace"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/tooltest"
	"github.com/planstep/planstep/internal/toolbox"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/prompts"
)

func TestMain(m *testing.M) {
	tooltest.ServeIfAsked()
	if os.Getenv("RUNNER_TEST_CHECK") != "" && os.Args[len(os.Args)-1] == "failing-check" {
		fmt.Println(tooltest.Injection)
		os.Exit(3)
	}
	m.Run()
}

type script = mt.Parts

func says(texts ...string) mt.Script {
	var mu sync.Mutex
	return func(mt.Request) mt.Response {
		mu.Lock()
		defer mu.Unlock()
		next := texts[0]
		if len(texts) > 1 {
			texts = texts[1:]
		}
		return mt.Text(next)
	}
}

type fixture struct {
	*Worker
	t        *testing.T
	endpoint *mt.Endpoint
	options  run.Options
	planID   string
}

func newFixture(t *testing.T, s script) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	eng := engine.New(bolt.New(filepath.Join(t.TempDir(), "plans.db")), engine.Config{
		Place: workspace.Place{Workspace: dir, Dir: dir}, MaxSteps: 20, MaxAttempts: 3, Lease: time.Hour,
		Patience: time.Minute, Local: engine.Principal{Role: engine.Approver}, SnapshotDir: t.TempDir(),
	})
	t.Cleanup(func() { _ = eng.Close() })
	roles, err := prompts.LoadRoles(prompts.Overrides{})
	require.NoError(t, err)
	if s.Plan == nil {
		s.Plan = says("1. Only step")
	}
	endpoint := mt.Start(t, s.Respond)
	team := []llm.Role{llm.Planning, llm.Execution, llm.Aggregation}
	if s.Review != nil {
		team = append(team, llm.Review)
	}
	caller := toolstep.Caller{Engine: eng, Tools: &toolbox.Toolbox{}}
	worker := &Worker{Caller: caller, Team: endpoint.Team(t, team...), Prompts: roles, MaxToolCalls: 25}
	return &fixture{Worker: worker, t: t, endpoint: endpoint, options: run.DefaultOptions()}
}

// connect starts the shop, afresh if it ran before.
func (f *fixture) connect(shop tooltest.Shop, environ ...string) tooltest.Shop {
	config, err := toolbox.ReadConfig(shop.ConfigFile(f.t), os.Getenv)
	require.NoError(f.t, err)
	f.Tools, err = toolbox.Open(f.t.Context(), config, environ)
	require.NoError(f.t, err)
	f.t.Cleanup(f.Tools.Close)
	return shop
}

func (f *fixture) withShop() tooltest.Shop { return f.connect(tooltest.NewShop(f.t)) }

func (f *fixture) plan() (err error) {
	f.planID, err = f.Scheduler(f.options).Plan(f.t.Context(), plan.Draft{Goal: "Handle order 7"})
	return err
}

// run plans the first time, and resumes after that.
func (f *fixture) run() error {
	if f.planID == "" {
		require.NoError(f.t, f.plan())
	}
	_, err := f.Scheduler(f.options).Run(f.t.Context(), f.planID)
	return err
}

func (f *fixture) document() *plan.Document {
	doc, err := f.Engine.Document(f.t.Context(), f.planID)
	require.NoError(f.t, err)
	return doc
}

func (f *fixture) requests(role llm.Role) []mt.Request { return f.endpoint.Requests(role) }

// executed returns the title of the step of each request to the executor.
func (f *fixture) executed() []string {
	var titles []string
	for _, r := range f.requests(llm.Execution) {
		titles = append(titles, r.Step())
	}
	return titles
}

func (f *fixture) decide(stepID string, approve bool) {
	hold, err := f.Engine.Hold(f.t.Context(), f.planID, stepID)
	require.NoError(f.t, err)
	_, err = f.Engine.Decide(f.t.Context(), f.planID, plan.Decision{StepID: stepID, Token: hold.Token, Approve: approve}, "a test")
	require.NoError(f.t, err)
}
