package pddl

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var everyOptimum = flag.Bool("every-optimum", false, "also match the optimal lengths of PlanBench's longest plans")

// quickOptimum is the longest optimal plan that is looked for without -every-optimum.
const quickOptimum = 20

func TestAtLengthPlanBench(t *testing.T) {
	folder := filepath.Join("..", "..", "..", "..", "shared", "data", "planbench")
	lines, err := os.ReadFile(filepath.Join(folder, "problems.jsonl"))
	if err != nil {
		t.Skip("the PlanBench data is not here")
	}
	var solved, optimal, unsolvable, verdicts int
	for line := range bytes.Lines(lines) {
		var c struct {
			Domain, Problem string
			ID              any
			Unsolvable      bool
			OptimalLength   int      `json:"optimal_length"`
			ModelPlan       []string `json:"model_plan"`
			ModelPlanValid  *bool    `json:"model_plan_valid"`
		}
		require.NoError(t, json.Unmarshal(line, &c))
		domain, err := os.ReadFile(filepath.Join(folder, c.Domain+".pddl"))
		require.NoError(t, err)
		p, which := read(t, string(domain), c.Problem), []any{"%s %v", c.Domain, c.ID}
		_, err = Planner{Timeout: patient}.Solve(t.Context(), p)
		if c.Unsolvable {
			require.ErrorAs(t, err, new(*Unsolvable), which...)
			unsolvable++
			continue
		}
		require.NoError(t, err, which...)
		solved++
		if c.OptimalLength > 0 && (c.OptimalLength <= quickOptimum || *everyOptimum) {
			plan, err := Planner{Optimal: true, Timeout: patient}.Solve(t.Context(), p)
			require.NoError(t, err, which...)
			require.Len(t, plan, c.OptimalLength, which...)
			optimal++
		}
		if c.ModelPlanValid != nil {
			plan, err := ReadPlan("plan", strings.Join(c.ModelPlan, "\n"))
			require.NoError(t, err, which...)
			_, err = p.Check(plan)
			require.Equal(t, *c.ModelPlanValid, err == nil, which...)
			verdicts++
		}
	}
	t.Logf("%d optimal lengths match", optimal)
	require.Equal(t, []int{1285, 101, 500}, []int{solved, unsolvable, verdicts})
}
