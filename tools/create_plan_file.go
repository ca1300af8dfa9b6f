package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/link"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

func (c *call) planFromFile(ctx context.Context, args validate.CreateArgs) ([]byte, error) {
	report, err := c.Links.Sync(ctx, link.Request{Path: args.File, ByAgent: true, Charter: args.Draft})
	if problems := plan.Problems(err); problems != nil {
		return nil, problems
	} else if err != nil {
		return nil, plan.Refuse(plan.InvalidArguments, "file", "%s cannot be used: %v.", text.Quote(args.File), err)
	}
	first := report.Plans[max(0, slices.IndexFunc(report.Plans, func(p link.Synced) bool { return p.Done < p.Total }))]
	created := engine.Created{Rules: c.Engine.DescribeRules(nil)}
	for _, other := range report.Plans {
		if other.PlanID != first.PlanID {
			created.Warnings = append(created.Warnings,
				fmt.Sprintf("The file also has plan %s: %s.", other.PlanID, text.Quote(other.Goal)))
		}
	}
	changed := slices.Concat(first.Added, first.Edited, first.Ticked, first.Skipped, first.Reopened)
	if changed != nil {
		created.Warnings = append(created.Warnings, "The file's edits changed these steps: "+text.List(changed)+".")
	}
	created.Warnings = append(created.Warnings, report.Warnings...)
	if args.Start && !first.State.Closed() {
		created.Turn, err = c.Engine.Take(ctx, validate.ExecuteArgs{PlanID: first.PlanID, Agent: args.Agent})
	} else {
		created.Overview, err = c.Engine.Overview(ctx, first.PlanID)
	}
	if err != nil {
		return nil, err
	}
	created.Repeated = first.Repeated
	return c.writtenReply(ctx, created), nil
}
