// Package team is how a person's commands reach a team server. The packages
// below it are the server's side: sign-in, the guard and metrics.
package team

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/team/httpguard"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/internal/view/inspector"
)

// Client calls the API of a server's inspector. Its methods have the signatures
// of the engine's, so that one command works on a store and on a server.
type Client struct {
	base, token string
	http        http.Client
}

// Server is the address of a team server.
type Server struct {
	base string
	// Unencrypted is true where a token would cross the network as it is.
	Unencrypted bool
}

// ParseServer takes the address that a person has: the host's, or the browser's.
func ParseServer(address string) (Server, error) {
	parsed, err := config.WebURL(address)
	if err != nil {
		return Server{}, err
	}
	return Server{
		base:        strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(address, "/"), "/mcp"), "/inspector"),
		Unencrypted: parsed.Scheme == "http" && !httpguard.IsLoopback(parsed.Host),
	}, nil
}

// NewClient follows no redirect, so the token goes to this server alone.
func NewClient(server Server, token string) *Client {
	return &Client{base: server.base, token: token, http: http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// get reads a route under a plan into reply.
func (c *Client) get(ctx context.Context, planID, route string, query url.Values, reply any) error {
	return c.call(ctx, http.MethodGet, planPath(planID, route)+"?"+query.Encode(), nil, reply)
}

// post sends body, as JSON, to a route under a plan.
func (c *Client) post(ctx context.Context, planID, route string, body, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPost, planPath(planID, route), bytes.NewReader(encoded), reply)
}

func planPath(planID, route string) string { return "/" + url.PathEscape(planID) + "/" + route }

// call takes what follows the route of the list of plans.
func (c *Client) call(ctx context.Context, method, rest string, body io.Reader, reply any) error {
	address := c.base + "/inspector/api/plans" + rest
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("User-Agent", inspector.CommandAgent)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("%s cannot be reached: %w", c.base, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	var failure desk.Failure
	decoder := json.NewDecoder(response.Body)
	switch {
	case response.StatusCode == http.StatusOK && decoder.Decode(reply) == nil:
		return nil
	case decoder.Decode(&failure) == nil && failure.Error != "":
		return refused{c.base, failure}
	}
	return fmt.Errorf("%s answered %s; it must be a planstep server with sign-in, at a name that it allows",
		c.base, response.Status)
}
