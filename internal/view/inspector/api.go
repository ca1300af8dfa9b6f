package inspector

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

const (
	defaultListed = 100
	mostListed    = 5000
	// mostBodyBytes keeps a reason within the limit on any text of a plan.
	mostBodyBytes = validate.MaxTextBytes
)

type api struct {
	engine       *engine.Engine
	authenticate func(*http.Request) (engine.Principal, error)
}

// Failure is the body of every reply of the API that is not a success.
type Failure struct {
	Error string `json:"error"`
}

// Fail answers with a Failure, which the page and `planstep approve --server` show.
func Fail(w http.ResponseWriter, status int, message string) { writeJSON(w, status, Failure{message}) }

// notModified is the reply to a request for what the browser already has.
type notModified struct{}

// route makes a handler that signs the caller in and writes the reply as JSON.
func (a *api) route(handle func(http.ResponseWriter, *http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := a.authenticate(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			Fail(w, http.StatusUnauthorized, err.Error())
			return
		}
		reply, err := handle(w, r.WithContext(engine.WithPrincipal(r.Context(), who)))
		if err != nil {
			Fail(w, statusOf(err), err.Error())
		} else if _, same := reply.(notModified); same {
			w.WriteHeader(http.StatusNotModified)
		} else {
			writeJSON(w, http.StatusOK, reply)
		}
	})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the browser has gone
}

func statusOf(err error) int {
	problems := plan.Problems(err)
	if problems == nil {
		return http.StatusInternalServerError
	}
	switch problems[0].Code {
	case plan.Forbidden:
		return http.StatusForbidden
	case plan.UnknownPlan, plan.UnknownStep:
		return http.StatusNotFound
	case plan.StoreUnavailable:
		return http.StatusServiceUnavailable
	case plan.InvalidArguments:
		return http.StatusBadRequest
	default:
		return http.StatusConflict
	}
}

type listReply struct {
	Caller    string           `json:"caller,omitempty"`
	Role      string           `json:"role"`
	Workspace string           `json:"workspace,omitempty"`
	Plans     []engine.Summary `json:"plans"`
	More      bool             `json:"more,omitempty"`
}

func (a *api) list(_ http.ResponseWriter, r *http.Request) (_ any, err error) {
	query := engine.Query{Text: r.FormValue("q"), Limit: defaultListed}
	if limit := r.FormValue("limit"); limit != "" {
		if query.Limit, err = strconv.Atoi(limit); err != nil || query.Limit < 1 || query.Limit > mostListed {
			return nil, plan.Refuse(plan.InvalidArguments, "limit", "It must be a number from 1 to %d.", mostListed)
		}
	}
	who := a.engine.Principal(r.Context())
	plans, more, err := a.engine.Summaries(r.Context(), query)
	return listReply{Caller: who.Name, Role: who.Role.String(), Workspace: a.engine.Place.Workspace, Plans: plans, More: more}, err
}

type planReply struct {
	*engine.Snapshot
	AnswerHTML string `json:"answer_html,omitempty"`
	MayDecide  bool   `json:"may_decide"`
}

func (a *api) plan(w http.ResponseWriter, r *http.Request) (any, error) {
	id, err := a.planID(r)
	if err != nil {
		return nil, err
	}
	// A proxy that compresses the reply marks its tag as weak.
	seen := strings.Trim(strings.TrimPrefix(r.Header.Get("If-None-Match"), "W/"), `"`)
	snapshot, err := a.engine.Snapshot(r.Context(), id, seen)
	if err != nil || snapshot == nil {
		return notModified{}, err
	}
	w.Header().Set("ETag", `"`+snapshot.Version+`"`)
	return planReply{
		Snapshot: snapshot, AnswerHTML: renderMarkdown(snapshot.Answer),
		MayDecide: a.engine.Require(r.Context(), engine.Approver) == nil,
	}, nil
}

func (a *api) hold(_ http.ResponseWriter, r *http.Request) (any, error) {
	id, err := a.planID(r)
	if err != nil {
		return nil, err
	}
	return a.engine.Hold(r.Context(), id, r.FormValue("step"))
}

// nextHold is what must be decided next for a step to start, which may be the whole plan. It is null if nothing can be.
func (a *api) nextHold(_ http.ResponseWriter, r *http.Request) (any, error) {
	id, err := a.planID(r)
	if err != nil {
		return nil, err
	}
	var hold *plan.Hold
	err = a.engine.View(r.Context(), id, func(p *plan.Plan, _ time.Time) error {
		hold = p.HoldBefore(r.FormValue("step"))
		return nil
	})
	return hold, err
}

// Decision is the body of a POST to api/plans/{id}/decision. It repeats the
// step id and the token of the plan.Hold that the person was shown.
type Decision struct {
	StepID  string `json:"step_id"`
	Token   string `json:"token"`
	Approve bool   `json:"approve"`
	Reason  string `json:"reason"`
}

// CommandAgent is the User-Agent by which the history tells `planstep approve --server` from the page.
const CommandAgent = "planstep"

// Decided is the reply to a Decision. Applied is false if the matter had already been approved.
type Decided struct {
	Applied bool `json:"applied"`
}

func (a *api) decide(w http.ResponseWriter, r *http.Request) (any, error) {
	var decision Decision
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBodyBytes))
	decoder.DisallowUnknownFields() // a misspelt "approve" must not deny
	if err := decoder.Decode(&decision); err != nil {
		return nil, plan.Refuse(plan.InvalidArguments, "", "Send a JSON object of at most 256 KiB with step_id, token, approve and reason.")
	}
	id, err := a.planID(r)
	if err != nil {
		return nil, err
	}
	via := "in the inspector"
	if r.UserAgent() == CommandAgent {
		via = "on the command line"
	}
	applied, err := a.engine.Decide(r.Context(), id, plan.Decision(decision), via)
	return Decided{applied}, err
}

func (a *api) planID(r *http.Request) (string, error) {
	return a.engine.Resolve(r.Context(), r.PathValue("id"))
}
