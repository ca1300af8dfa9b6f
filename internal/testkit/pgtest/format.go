//go:build postgres && unix

package pgtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
)

// FirstFormatDatabase is Database with the empty tables of format 1, as the first release makes them.
func (c *Cluster) FirstFormatDatabase(t testing.TB) string {
	t.Helper()
	tables, err := os.ReadFile(filepath.Join(mcptest.Root(), "internal/store/postgres/migrations/0001_plans.sql"))
	require.NoError(t, err)
	url := c.Database(t)
	require.NoError(t, Exec(url, string(tables)+`;
		CREATE TABLE planstep_migrations (number integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now());
		INSERT INTO planstep_migrations (number) VALUES (1)`))
	return url
}
