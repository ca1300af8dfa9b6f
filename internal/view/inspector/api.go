package inspector

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/view/advice"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/plan"
)

// CommandAgent is the User-Agent that tells `planstep approve --server` from the page.
const CommandAgent = "planstep"

// api carries the desk's operations over HTTP.
type api struct {
	engine       *engine.Engine
	authenticate func(*http.Request) (engine.Principal, error)
}

func (a api) register(mux *http.ServeMux) {
	for _, operation := range desk.Operations {
		mux.HandleFunc(route(operation), func(w http.ResponseWriter, r *http.Request) { a.serve(w, r, operation) })
	}
}

// route has its counterpart in page/transport.js.
func route(operation desk.Operation) string {
	switch {
	case operation.Name == desk.ListPlans:
		return "GET /api/plans"
	case operation.Name == desk.ReadPlan:
		return "GET /api/plans/{id}"
	case operation.Writes:
		return "POST /api/plans/{id}/" + operation.Name
	}
	return "GET /api/plans/{id}/" + operation.Name
}

func (a api) serve(w http.ResponseWriter, r *http.Request, operation desk.Operation) {
	who, err := a.authenticate(r)
	if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		Fail(w, desk.SignInRequired, err.Error())
		return
	}
	via, reader := "in the inspector", advice.Page
	if r.UserAgent() == CommandAgent {
		via, reader = "on the command line", advice.Terminal
	}
	call := desk.Call{Operation: operation.Name, PlanID: r.PathValue("id"), Request: request(r, operation)}
	reply, err := desk.Desk{Engine: a.engine.As(who), Via: via}.Do(r.Context(), call)
	if err != nil {
		writeFailure(w, desk.FailureOf(err, reader))
		return
	}
	if read, isPlan := reply.(*desk.PlanReply); isPlan && read == nil {
		w.WriteHeader(http.StatusNotModified)
		return
	} else if isPlan {
		w.Header().Set("ETag", `"`+read.Version+`"`)
	}
	writeJSON(w, http.StatusOK, reply)
}

// request is the body of a write, or the query of a read as a JSON object.
func request(r *http.Request, operation desk.Operation) []byte {
	if operation.Writes {
		// The desk refuses a body that is too long, or cut short.
		body, _ := io.ReadAll(io.LimitReader(r.Body, desk.MostRequestBytes+1))
		return body
	}
	members := map[string]string{}
	for name, values := range r.URL.Query() {
		if values[0] != "" {
			members[name] = values[0]
		}
	}
	if operation.Name == desk.ReadPlan {
		// A proxy that compresses the reply marks its tag as weak.
		members["seen"] = strings.Trim(strings.TrimPrefix(r.Header.Get("If-None-Match"), "W/"), `"`)
	}
	object, _ := json.Marshal(members) // strings always encode
	return object
}

// Fail turns a caller away before any operation, with a body like that of the API's other failures.
func Fail(w http.ResponseWriter, code plan.Code, message string) {
	writeFailure(w, desk.PlainFailure(code, message))
}

func writeFailure(w http.ResponseWriter, failure desk.Failure) {
	writeJSON(w, statusOf(failure.Code), failure)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the browser has gone
}

func statusOf(code plan.Code) int {
	switch code {
	case plan.InvalidArguments:
		return http.StatusBadRequest
	case desk.SignInRequired:
		return http.StatusUnauthorized
	case plan.Forbidden:
		return http.StatusForbidden
	case plan.UnknownPlan, plan.UnknownStep:
		return http.StatusNotFound
	case desk.RateLimited:
		return http.StatusTooManyRequests
	case plan.InternalError:
		return http.StatusInternalServerError
	case plan.StoreUnavailable, desk.SignInUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusConflict
	}
}
