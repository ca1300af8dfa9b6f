package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/planstep/planstep/internal/team/httpguard"
)

// TeamSettings are the settings of a server that a team shares.
type TeamSettings struct {
	// Tenant is empty unless the operator named one.
	Tenant          string
	Tokens          string
	OIDC            OIDC
	RateLimit       int
	PublicURL       string
	AllowedHosts    []string
	TLSCert, TLSKey string
	LogJSON         bool
	LogLevel        slog.Level
}

// OIDC says whose access tokens are accepted, and which of their claims mean what.
type OIDC struct {
	Issuer, Audience                  string
	NameClaim, TenantClaim, RoleClaim string
	// Scopes, if any, are what hosts are told to ask the provider for.
	Scopes []string
}

// SignIn reports whether callers over HTTP need a token.
func (t TeamSettings) SignIn() bool { return t.Tokens != "" || t.OIDC.Issuer != "" }

// complete derives what follows from other settings, and checks those that go together.
func (t *TeamSettings) complete() error {
	if t.OIDC.Issuer != "" && t.OIDC.Audience == "" && t.PublicURL != "" {
		t.OIDC.Audience = t.PublicURL + "/mcp"
	}
	switch {
	case t.OIDC.Issuer != "" && t.OIDC.Audience == "":
		return errors.New("--oidc-issuer needs --oidc-audience or --public-url, so that tokens meant for other services are refused")
	case t.OIDC.Issuer == "" && t.OIDC.Audience != "":
		return errors.New("--oidc-audience needs --oidc-issuer")
	case t.OIDC.Issuer == "" && t.OIDC.Scopes != nil:
		return errors.New("--oidc-scope needs --oidc-issuer")
	case (t.TLSCert == "") != (t.TLSKey == ""):
		return errors.New("give both --tls-cert and --tls-key, or neither")
	}
	return nil
}

var teamSettings = []Setting{
	{
		Key: "tenant", Usage: "the `name` of the tenant to act for, in a team's store (default: default)",
		set: func(s *Settings, v string) error { s.Tenant = v; return nil },
	},
	{
		Key: "tokens", Usage: "the `file` of hashed tokens with which callers over HTTP sign in", isPath: true,
		set: func(s *Settings, v string) error { s.Tokens = v; return nil },
	},
	{
		Key: "oidc_issuer", Usage: "accept access tokens from the OpenID provider at this `URL`",
		set: func(s *Settings, v string) error {
			s.OIDC.Issuer = v
			issuer, err := WebURL(v)
			if err == nil && issuer.Scheme != "https" && !httpguard.IsLoopback(issuer.Host) {
				err = errors.New("must start with https://, because the provider's keys come from there")
			}
			return err
		},
	},
	{
		Key: "oidc_audience", Usage: "the `audience` that access tokens must name (default: the public URL and /mcp)",
		set: func(s *Settings, v string) error { s.OIDC.Audience = v; return nil },
	},
	{
		Key: "oidc_name_claim", Default: "sub", Usage: "the `claim` that names the caller in the history",
		set: func(s *Settings, v string) error { s.OIDC.NameClaim = v; return nil },
	},
	{
		Key: "oidc_tenant_claim", Default: "tenant", Usage: "the `claim` that names the caller's tenant",
		set: func(s *Settings, v string) error { s.OIDC.TenantClaim = v; return nil },
	},
	{
		Key: "oidc_role_claim", Default: "scope", Usage: "the `claim` that holds planstep:viewer, planstep:executor or planstep:approver",
		set: func(s *Settings, v string) error { s.OIDC.RoleClaim = v; return nil },
	},
	{
		Key: "oidc_scope", List: true,
		Usage: "a `scope` for hosts to ask the provider for; may be repeated (default: planstep:executor)",
		set:   func(s *Settings, v string) (err error) { s.OIDC.Scopes, err = readScopes(v); return err },
	},
	{
		Key: "rate_limit", Default: "100", Usage: "the `number` of requests a second for each token, or 0 for no limit",
		set: func(s *Settings, v string) error { return whole(&s.RateLimit, v, 0, 1_000_000) },
	},
	{
		Key: "public_url", Usage: "the `URL` at which callers reach this server, such as https://plans.example.com",
		set: func(s *Settings, v string) error {
			public, err := WebURL(v)
			if err == nil {
				s.PublicURL = strings.TrimSuffix(strings.TrimRight(v, "/"), "/mcp")
				s.AllowedHosts = append(s.AllowedHosts, public.Hostname())
			}
			return err
		},
	},
	{
		Key: "allowed_host", List: true, Usage: "also answer requests for this host `name`; may be repeated",
		set: func(s *Settings, v string) error {
			for host := range strings.SplitSeq(v, ",") {
				if host = strings.TrimSpace(host); host == "" || strings.ContainsAny(host, "/*@ ") {
					return fmt.Errorf("must be host names such as plans.example.com or 10.0.0.5:8080, not %q", host)
				}
				s.AllowedHosts = append(s.AllowedHosts, host)
			}
			return nil
		},
	},
	{
		Key: "tls_cert", Usage: "serve HTTPS with the certificate chain in this PEM `file`", isPath: true,
		set: func(s *Settings, v string) error { s.TLSCert = v; return nil },
	},
	{
		Key: "tls_key", Usage: "the PEM `file` of that certificate's private key", isPath: true,
		set: func(s *Settings, v string) error { s.TLSKey = v; return nil },
	},
	{
		Key: "log_format", Default: "text", Usage: "the `format` of the server's log: text or json",
		set: func(s *Settings, v string) error {
			if s.LogJSON = v == "json"; !s.LogJSON && v != "text" {
				return fmt.Errorf("must be text or json, not %q", v)
			}
			return nil
		},
	},
	{
		Key: "log_level", Default: "info", Usage: "the least `level` that the server logs: debug, info, warn or error",
		set: func(s *Settings, v string) error {
			if s.LogLevel.UnmarshalText([]byte(v)) != nil {
				return fmt.Errorf("must be debug, info, warn or error, not %q", v)
			}
			return nil
		},
	},
}

// readScopes also takes them apart by spaces, as OAuth writes them.
func readScopes(list string) ([]string, error) {
	scopes := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, scope := range scopes {
		if strings.ContainsFunc(scope, func(r rune) bool { return r < '!' || r > '~' || r == '"' || r == '\\' }) {
			return nil, fmt.Errorf("must be scopes such as api://plans/planstep:executor, not %q", scope)
		}
		if strings.HasSuffix(scope, "planstep:approver") {
			return nil, fmt.Errorf("must not offer %s, because hosts would ask for it and hold it for an agent", scope)
		}
	}
	if len(scopes) == 0 {
		return nil, errors.New("must name a scope")
	}
	return scopes, nil
}

// WebURL reads the address of a server. Its error does not quote it, in case it holds a secret.
func WebURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(address, `@?#"`) {
		return nil, errors.New("must be a URL such as https://example.com, with no user, query or fragment")
	}
	return u, nil
}
