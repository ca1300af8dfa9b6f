package main

import (
	"fmt"
	"os/exec"
	"time"
)

func planstep(binary string) contender {
	return contender{
		name: "planstep",
		prepare: func(dir string) (*exec.Cmd, error) {
			return command(dir, binary, "serve", "--max-steps", "2000"), nil
		},
		drive: func(s *session, _ string) driver { return &planstepDriver{session: s} },
	}
}

type planstepDriver struct {
	*session
	plans, steps, done int
	latest             struct {
		PlanID string `json:"plan_id"`
		Step   struct {
			ID    string
			Claim int
		}
	}
}

func (d *planstepDriver) begin(steps int) {
	// The same arguments would return the open plan that they made before.
	d.plans, d.steps, d.done = d.plans+1, steps, 0
	create := args{"goal": fmt.Sprint(goal, " ", d.plans), "steps": titledSteps(steps, "details"), "start": true}
	d.decode(d.call("create_plan", create, title(1)), &d.latest)
}

func (d *planstepDriver) advance(result string) time.Duration {
	d.done++
	want := title(d.done + 1)
	if d.done == d.steps {
		want = "ready_to_aggregate"
	}
	report := args{"plan_id": d.latest.PlanID, "step_id": d.latest.Step.ID, "claim": d.latest.Step.Claim, "status": "completed", "result": result}
	d.decode(d.call("execute_step", report, want), &d.latest)
	return d.took
}

func (d *planstepDriver) finish() {
	d.call("aggregate", args{"plan_id": d.latest.PlanID, "answer": answer}, `"state":"completed"`)
}

func floor(binary string) contender {
	return contender{
		name:    "floor",
		prepare: func(dir string) (*exec.Cmd, error) { return command(dir, binary), nil },
		drive:   func(s *session, _ string) driver { return floorDriver{s} },
	}
}

type floorDriver struct{ *session }

func (floorDriver) begin(int) {}
func (floorDriver) finish()   {}

func (d floorDriver) advance(result string) time.Duration {
	d.call("report", args{"plan_id": "abcdefghij", "step_id": "1", "claim": 1, "status": "completed", "result": result}, "stored")
	return d.took
}
