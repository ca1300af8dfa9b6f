package tools

import (
	"context"
	"errors"

	"github.com/planstep/planstep/internal/engine/jobs"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/validate"
)

func (c *call) planFromProblem(ctx context.Context, args validate.CreateArgs) ([]byte, error) {
	created, err := c.Formal.Create(ctx, args)
	if errors.Is(err, jobs.ErrRunning) {
		return stillWorking(head{}, advice.WaitForPlanner), nil
	} else if err != nil {
		return nil, err
	}
	return c.writtenReply(ctx, created), nil
}
