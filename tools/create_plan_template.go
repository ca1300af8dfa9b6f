package tools

import (
	"context"

	"github.com/planstep/planstep/internal/planfile/template"
	"github.com/planstep/planstep/validate"
)

func (c *call) planFromTemplate(ctx context.Context, args validate.CreateArgs) ([]byte, error) {
	values, err := template.Values(args.Vars)
	if err != nil {
		return nil, err
	}
	created, err := c.CreateFromTemplate(ctx, args, values)
	if err != nil {
		return nil, err
	}
	return c.writtenReply(ctx, created), nil
}
