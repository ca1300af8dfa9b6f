package app

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/notify"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/store/bolt"
	"github.com/planstep/planstep/internal/store/postgres"
)

// OpenEngine is Open for a caller that runs no check and no model, and must not fail for want of one.
func OpenEngine(settings config.Settings) (*engine.Engine, error) {
	engineConfig, err := configureEngine(settings)
	if err != nil {
		return nil, err
	}
	plans, err := OpenStore(settings.Store)
	if err != nil {
		return nil, err
	}
	return engine.New(plans, engineConfig), nil
}

// OpenStore returns the store at an absolute path or a postgres:// URL.
func OpenStore(location string) (store.Store, error) {
	switch {
	case postgres.IsURL(location):
		return postgres.New(location)
	case meantForDatabase(location):
		// It is not quoted, and does not become a file's name, because it may hold a password.
		return nil, errors.New("the store must be a file, or a URL that starts with postgres://")
	}
	return bolt.New(location), nil
}

func meantForDatabase(location string) bool {
	// USER:PASSWORD@HOST with no scheme has been made a path by now.
	userAndPassword := func(name string) bool {
		colon := strings.Index(name, ":")
		return colon >= 0 && strings.Contains(name[colon:], "@")
	}
	return strings.Contains(location, "://") || strings.Contains(location, "postgres:") || strings.Contains(location, "password=") ||
		slices.ContainsFunc(strings.Split(filepath.ToSlash(location), "/"), userAndPassword)
}

// SecretVariables name what no check or tool server may inherit, since their output goes to a
// model. The password of a team's database opens every tenant's plans, and approves.
func SecretVariables(settings config.Settings) []string {
	names := settings.KeyVariables()
	if postgres.IsURL(settings.Store) {
		names = append(names, "PGPASSWORD", "PGSSLPASSWORD")
	}
	return names
}

func configureEngine(settings config.Settings) (c engine.Config, err error) {
	settings.Checks.KeyVariables = SecretVariables(settings)
	c = engine.Config{
		MaxSteps: settings.MaxSteps, MaxTotalSteps: settings.MaxTotalSteps,
		MaxAttempts: settings.MaxAttempts, Lease: settings.Lease,
		SnapshotDir: settings.SnapshotDir,
		OwnPaths:    []string{settings.Store, settings.Checks.TrustDir, config.ConversationsDir()},
		RunDir:      settings.RunDir,
		Checks:      settings.Checks, Patience: settings.CheckWait, MaxParallelChecks: settings.MaxParallelChecks,
		Notifier: notify.New(settings.Notify),
		Local:    engine.Principal{Tenant: engine.TenantNamed(settings.Tenant), Role: engine.Approver},
	}
	// Where an HTTP server happens to start says nothing about its callers.
	if settings.HTTP == "" || settings.Workspace != "" {
		c.Place, err = settings.Checks.Finder().Locate(settings.Workspace)
	}
	return c, err
}
