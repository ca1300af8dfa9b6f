package team

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/planstep/planstep/internal/view/desk"
)

// Prunable is desk.Desk.Prunable on the server.
func (c *Client) Prunable(ctx context.Context, before time.Time) (reply desk.ListReply, err error) {
	query := url.Values{"closed_before": {before.Format(time.RFC3339Nano)}, "limit": {strconv.Itoa(desk.MostListed)}}
	err = c.call(ctx, http.MethodGet, "?"+query.Encode(), nil, &reply)
	return reply, err
}

// Prune is desk.Desk.Prune on the server.
func (c *Client) Prune(ctx context.Context, planID string, prune desk.Prune) (reply desk.Pruned, err error) {
	err = c.post(ctx, planID, "prune", prune, &reply)
	return reply, err
}
