package team

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

func TestAServersRefusalComesBackAsAValue(t *testing.T) {
	refusal := plan.Refuse(plan.UnknownStep, "step_id", "It is 100%% unknown.")
	const listed = "unknown_step at step_id: It is 100% unknown."
	for name, c := range map[string]struct {
		reply    any
		reason   string
		problems plan.Refusal
	}{
		"with problems":  {desk.FailureOf(refusal, advice.Terminal), listed, refusal},
		"with text only": {map[string]string{"error": refusal.Error()}, listed, nil},
		"at the door": {
			desk.PlainFailure(desk.SignInRequired, "Sign in."), "Sign in.", plan.Refuse(desk.SignInRequired, "", "Sign in."),
		},
	} {
		t.Run(name, func(t *testing.T) {
			listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusNotFound)
				assert.NoError(t, json.NewEncoder(w).Encode(c.reply))
			}))
			defer listener.Close()
			server, err := ParseServer(listener.URL + "/inspector/")
			require.NoError(t, err)
			_, err = NewClient(server, "token").Hold(t.Context(), "p", "a")
			assert.EqualError(t, err, listener.URL+" refused: "+c.reason)
			assert.Equal(t, c.problems, plan.Problems(err))
		})
	}
}
