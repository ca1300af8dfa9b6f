package pddl

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patient is a time-out that a loaded machine does not reach.
const patient = 5 * time.Minute

func read(t testing.TB, domain, problem string) *Problem {
	t.Helper()
	d, err := ReadDomain("domain", domain)
	require.NoError(t, err)
	p, err := d.ReadProblem("problem", problem)
	require.NoError(t, err)
	return p
}
