//go:build postgres && unix

package pgtest

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Archive returns a file that pg_dump has written of a database, in the form that pg_restore reads.
func (c *Cluster) Archive(t testing.TB, database string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plans.dump")
	c.client(t, "pg_dump", "--format=custom", "--file", path, database)
	return path
}

// Restore runs pg_restore, which must meet no error.
func (c *Cluster) Restore(t testing.TB, database, archive string, flags ...string) {
	t.Helper()
	c.client(t, "pg_restore", append(flags, "--dbname", database, archive)...)
}

// MakeAnew drops a database, whoever is connected, and makes an empty one of the same name.
func (c *Cluster) MakeAnew(t testing.TB, database string) {
	t.Helper()
	parsed, err := url.Parse(database)
	require.NoError(t, err)
	require.NoError(t, Exec(c.url("postgres"), "DROP DATABASE "+parsed.Path[1:]+" WITH (FORCE)"))
	require.NoError(t, Exec(c.url("postgres"), "CREATE DATABASE "+parsed.Path[1:]))
}

func (c *Cluster) client(t testing.TB, program string, args ...string) {
	t.Helper()
	output, err := exec.Command(filepath.Join(c.programs, program), args...).CombinedOutput()
	require.NoError(t, err, "%s: %s", program, output)
}
