// Package auth finds out who holds a bearer token: one from the operator's
// file, or an access token from an OpenID provider. No error holds a token.
package auth

import (
	"context"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
)

// Caller is who signed in.
type Caller struct {
	engine.Principal
	// Key is what the rate limit counts by: a token from the file, or a provider's subject.
	Key string
}

// Invalid says why a token is not accepted.
type Invalid string

func (e Invalid) Error() string { return string(e) }

// Insufficient says why a valid access token grants nothing here.
type Insufficient string

func (e Insufficient) Error() string { return string(e) }

const (
	errUnknown = Invalid("the token is not known, or has been revoked")
	errExpired = Invalid("the token has expired")
)

// Authenticator is safe for concurrent use.
type Authenticator struct {
	file     *fileWatcher
	provider *provider
}

// New reads no file and asks no provider until it has a token to check.
func New(settings config.TeamSettings) *Authenticator {
	a := &Authenticator{}
	if settings.Tokens != "" {
		a.file = &fileWatcher{file: File(settings.Tokens)}
	}
	if settings.OIDC.Issuer != "" {
		a.provider = newProvider(settings.OIDC, settings.Tenant)
	}
	return a
}

// Authenticate returns who holds a token. An error that is neither Invalid nor
// Insufficient means that the token could not be checked.
func (a *Authenticator) Authenticate(ctx context.Context, token string) (Caller, error) {
	switch own := strings.HasPrefix(token, tokenPrefix); {
	case own && a.file != nil:
		return a.file.authenticate(token)
	case !own && a.provider != nil && strings.Count(token, ".") == 2:
		return a.provider.authenticate(ctx, token)
	}
	return Caller{}, errUnknown
}
