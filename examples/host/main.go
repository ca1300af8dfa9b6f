// Host is a small MCP client that carries a plan to its end. It does the work
// itself, as every host does: it totals a sales file that turns out to be untidy.
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if err := demo(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func demo(ctx context.Context, out io.Writer) error {
	folder, err := os.MkdirTemp("", "planstep-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "sales.csv"), []byte(sales), 0o644); err != nil {
		return err
	}
	planstep, err := connect(ctx, folder, out)
	if err != nil {
		return err
	}
	defer planstep.close()
	return carryOut(ctx, planstep, folder)
}

func carryOut(ctx context.Context, planstep *connection, folder string) error {
	r, err := planstep.call(ctx, "create_plan", request{Goal: "Find the best-selling fruit in sales.csv", Start: true, Steps: []step{
		{ID: "read", Title: "Read sales.csv"},
		{ID: "total", Title: "Total the sales of each fruit"},
		{ID: "report", Title: "Write the totals to report.txt", Checks: []string{"file:report.txt"}},
	}})
	if err != nil {
		return err
	}
	id := r.PlanID

	// An impatient agent tries to skip to the end.
	_, err = planstep.call(ctx, "execute_step", request{PlanID: id, StepID: "report", Status: "completed", Result: "Probably apples"})
	if err == nil {
		return errors.New("the skip was not refused")
	}

	for r.Step != nil {
		report := request{PlanID: id, StepID: r.Step.ID, Claim: r.Step.Claim, Status: "completed"}
		if report.Result, err = work[r.Step.ID](folder, r.Step.input()); err != nil {
			report.Status, report.Result = "blocked", err.Error()
		}
		if r, err = planstep.call(ctx, "execute_step", report); err == nil && r.State == "needs_replan" {
			r, err = replan(ctx, planstep, id)
		}
		if err != nil {
			return err
		}
	}

	if r, err = planstep.call(ctx, "aggregate", request{PlanID: id}); err != nil {
		return err
	}
	_, err = planstep.call(ctx, "aggregate", request{PlanID: id, Answer: r.Results[len(r.Results)-1].Result})
	return err
}

// replan puts a step in front of the one that is blocked, and takes it.
func replan(ctx context.Context, planstep *connection, id string) (reply, error) {
	_, err := planstep.call(ctx, "update_plan", request{PlanID: id, Explanation: "Some amounts are not plain numbers", Changes: []step{
		{Op: "add", ID: "clean", Title: "Strip the units from the amounts", Before: []string{"total"}},
	}})
	if err != nil {
		return reply{}, err
	}
	return planstep.call(ctx, "execute_step", request{PlanID: id})
}
