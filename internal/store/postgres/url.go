package postgres

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const urlAdvice = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any @ / ? & % in a value percent-encoded, or give the password in PGPASSWORD"

// IsURL reports whether a store's location is meant for this package.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// parseURL quotes no part of the URL in its errors: in a malformed one, any part may be the password.
func parseURL(url string) (*pgxpool.Config, error) {
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?") {
		// The end of the password would be taken for the host, and be shown as such.
		return nil, errors.New("the database's URL is ambiguous; " + urlAdvice)
	}
	config, err := pgxpool.ParseConfig(url)
	if err == nil {
		return config, nil
	}
	if fault, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		fault.ConnString = ""
		if cause := strings.TrimPrefix(fault.Error(), "cannot parse ``: "); !strings.HasPrefix(cause, "failed to parse as URL") {
			return nil, fmt.Errorf("the database's URL cannot be used: %s; %s", cause, urlAdvice)
		}
	}
	return nil, errors.New("the database's URL is malformed; " + urlAdvice)
}
