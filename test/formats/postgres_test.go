//go:build postgres

package formats

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/pgtest"
)

var cluster *pgtest.Cluster

var database = backend{
	name: "postgres", dumpName: "plans.sql.gz",
	create:  func(t *testing.T) string { return cluster.Database(t) },
	dump:    func(t *testing.T, url string) []byte { return cluster.Dump(t, url) },
	restore: func(t *testing.T, url string, dump []byte) { require.NoError(t, pgtest.Exec(url, string(dump))) },
}

func init() {
	runTests = func(m *testing.M) { pgtest.Main(m, &cluster) }
	fixtures = append(fixtures, fixture{1, "", database}, fixture{2, "", database})
}
