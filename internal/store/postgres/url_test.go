package postgres

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for url, cause := range map[string]string{
		"postgres://me:sec@ret@127.0.0.1/db":                   "ambiguous",
		"postgres://me:12/secret@127.0.0.1/db":                 "ambiguous",
		"postgres://127.0.0.1?password=sec@ret":                "ambiguous",
		"postgres://me:secret%zz@127.0.0.1/db":                 "malformed",
		"postgres://127.0.0.1/db?password=sec&ret":             "malformed",
		"postgres://me:secret/db":                              "invalid port",
		"postgres://me:secret@127.0.0.1/db?sslmode=maybe":      "sslmode",
		"postgres://me:secret@127.0.0.1/db?pool_max_conns=0":   "pool_max_conns",
		"postgresql://127.0.0.1/db?password=secret&port=99999": "invalid port",
	} {
		_, err := New(url)
		require.ErrorContains(t, err, cause, url)
		assert.NotRegexp(t, `sec|ret\b`, err.Error())
	}
}

func TestTheNameLeavesOutUserAndPassword(t *testing.T) {
	s, err := New("postgres://me:se%40cret@127.0.0.1:6000/plans?sslpassword=other")
	require.NoError(t, err)
	defer s.Close()
	assert.Equal(t, "postgres://127.0.0.1:6000/plans", s.String())
}
