package cli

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
	"os"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/team/httpguard"
	"github.com/planstep/planstep/internal/view/inspector"
	"github.com/planstep/planstep/plan"
)

// teamServer is a decider that uses the API of a server's inspector.
type teamServer struct {
	base, token string
}

// newTeamServer takes no token as a flag, which other users could see in the list of processes.
func newTeamServer(address, tokenFile string, warnings io.Writer) (*teamServer, error) {
	parsed, err := config.WebURL(address)
	if err != nil {
		return nil, fmt.Errorf("--server %w", err)
	}
	token := os.Getenv("PLANSTEP_TOKEN")
	if tokenFile != "" {
		content, err := os.ReadFile(tokenFile)
		if fault, ok := errors.AsType[*os.PathError](err); ok {
			return nil, fmt.Errorf("--token-file cannot be read: %w", fault.Err) // without the path, which may be the token itself
		}
		token = string(content)
	}
	words := strings.Fields(token)
	if len(words) != 1 {
		return nil, errors.New("give an approver's token, and nothing else, in PLANSTEP_TOKEN or in the file named by --token-file")
	}
	if parsed.Scheme == "http" && !httpguard.IsLoopback(parsed.Host) {
		fmt.Fprintln(warnings, "Warning: the token crosses the network unencrypted; use an https:// address.")
	}
	// People paste the address that they have: the host's, or the browser's.
	base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(address, "/"), "/mcp"), "/inspector")
	return &teamServer{base: base, token: words[0]}, nil
}

func (s *teamServer) Hold(ctx context.Context, planID, stepID string) (hold *plan.Hold, err error) {
	err = s.call(ctx, http.MethodGet, url.PathEscape(planID)+"/hold?step="+url.QueryEscape(stepID), nil, &hold)
	return hold, err
}

// Decide leaves it to the server to say how the decision came.
func (s *teamServer) Decide(ctx context.Context, planID string, decision plan.Decision, _ string) (bool, error) {
	body, err := json.Marshal(inspector.Decision(decision))
	if err != nil {
		return false, err
	}
	var decided inspector.Decided
	err = s.call(ctx, http.MethodPost, url.PathEscape(planID)+"/decision", body, &decided)
	return decided.Applied, err
}

func (s *teamServer) call(ctx context.Context, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, s.base+"/inspector/api/plans/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("User-Agent", inspector.CommandAgent)
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout:       30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%s cannot be reached: %w", s.base, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	var failure inspector.Failure
	decoder := json.NewDecoder(response.Body)
	switch {
	case response.StatusCode == http.StatusOK && decoder.Decode(reply) == nil:
		return nil
	case decoder.Decode(&failure) == nil && failure.Error != "":
		return fmt.Errorf("%s refused: %s", s.base, strings.TrimPrefix(failure.Error, "Error "))
	}
	return fmt.Errorf("%s answered %s; it must be a planstep server with sign-in, at a name that it allows", s.base, response.Status)
}
