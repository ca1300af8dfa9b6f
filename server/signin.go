package server

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/team/auth"
	"github.com/planstep/planstep/internal/view/desk"
	"github.com/planstep/planstep/internal/view/inspector"
	"github.com/planstep/planstep/plan"
)

const metadataPath = mcpserver.WellKnownProtectedResourcePath + "/mcp"

var errNoToken = errors.New("sign in by sending the header Authorization: Bearer and your token")

// signIn turns a bearer token into the principal of a request.
type signIn struct {
	settings      config.TeamSettings
	authenticator *auth.Authenticator
	limiter       *auth.Limiter
}

func newSignIn(settings config.TeamSettings) *signIn {
	return &signIn{settings: settings, authenticator: auth.New(settings), limiter: auth.NewLimiter(settings.RateLimit)}
}

func (s *signIn) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.authenticate(r)
		v := visitOf(r.Context())
		if err != nil {
			v.problem = err.Error()
			s.refuse(w, r, err)
			return
		}
		v.who = &caller.Principal
		if !s.limiter.Allow(caller, time.Now()) {
			w.Header().Set("Retry-After", "1")
			inspector.Fail(w, desk.RateLimited, fmt.Sprintf(
				"this token is past its rate limit of %d a second; try again in a second", s.settings.RateLimit))
			return
		}
		next.ServeHTTP(w, madeBy(r, caller.Principal))
	})
}

func (s *signIn) authenticate(r *http.Request) (auth.Caller, error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return auth.Caller{}, errNoToken
	}
	return s.authenticator.Authenticate(r.Context(), words[1])
}

// signedIn returns whom require let through.
func signedIn(r *http.Request) (engine.Principal, error) {
	if who := visitOf(r.Context()).who; who != nil {
		return *who, nil
	}
	return engine.Principal{}, errNoToken
}

func (s *signIn) refuse(w http.ResponseWriter, r *http.Request, err error) {
	code, challenge := desk.SignInRequired, `Bearer realm="planstep"`
	if _, invalid := errors.AsType[auth.Invalid](err); invalid {
		challenge += `, error="invalid_token"`
	} else if _, insufficient := errors.AsType[auth.Insufficient](err); insufficient {
		code, challenge = plan.Forbidden, challenge+`, error="insufficient_scope"`
	} else if !errors.Is(err, errNoToken) {
		// Not a 401, at which a client would throw away a good token.
		inspector.Fail(w, desk.SignInUnavailable, "tokens cannot be checked at the moment; the server's log says why")
		return
	}
	if s.settings.OIDC.Issuer != "" {
		challenge += fmt.Sprintf(`, resource_metadata=%q`, s.publicURL(r)+metadataPath)
		if needed, _ := s.scopes(); needed != nil {
			challenge += fmt.Sprintf(`, scope=%q`, strings.Join(needed, " "))
		}
	}
	w.Header().Set("WWW-Authenticate", challenge)
	inspector.Fail(w, code, err.Error())
}

// scopes returns those that an agent's host needs, and all that are on offer. The approver's is not
// among them, because hosts ask for all that is offered, and hold it for an agent.
func (s *signIn) scopes() (needed, offered []string) {
	oidc := s.settings.OIDC
	if oidc.Scopes != nil || oidc.RoleClaim != "scope" && oidc.RoleClaim != "scp" {
		return oidc.Scopes, oidc.Scopes
	}
	offered = []string{auth.Scope(engine.Executor), auth.Scope(engine.Viewer)}
	return offered[:1], offered
}

func (s *signIn) publicURL(r *http.Request) string {
	switch {
	case s.settings.PublicURL != "":
		return s.settings.PublicURL
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// serveMetadata tells a host where its user can sign in (RFC 9728).
func (s *signIn) serveMetadata(w http.ResponseWriter, r *http.Request) {
	_, offered := s.scopes()
	mcpserver.NewProtectedResourceMetadataHandler(mcpserver.ProtectedResourceMetadataConfig{
		Resource: s.publicURL(r) + "/mcp", ResourceName: "planstep", AuthorizationServers: []string{s.settings.OIDC.Issuer},
		ScopesSupported: offered, BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}
