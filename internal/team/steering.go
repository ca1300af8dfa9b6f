package team

import (
	"context"

	"github.com/planstep/planstep/internal/view/desk"
)

// Note is desk.Desk.Note on the server.
func (c *Client) Note(ctx context.Context, planID string, note desk.Note) (desk.Steered, error) {
	return c.steer(ctx, planID, "note", note)
}

// Answer is desk.Desk.Answer on the server.
func (c *Client) Answer(ctx context.Context, planID string, answer desk.Answer) (desk.Steered, error) {
	return c.steer(ctx, planID, "answer", answer)
}

// Edit is desk.Desk.Edit on the server.
func (c *Client) Edit(ctx context.Context, planID string, edit desk.Edit) (desk.Steered, error) {
	return c.steer(ctx, planID, "edit", edit)
}

// Done is desk.Desk.Done on the server.
func (c *Client) Done(ctx context.Context, planID string, done desk.Done) (desk.Steered, error) {
	return c.steer(ctx, planID, "done", done)
}

func (c *Client) steer(ctx context.Context, planID, route string, request any) (reply desk.Steered, err error) {
	err = c.post(ctx, planID, route, request, &reply)
	return reply, err
}
