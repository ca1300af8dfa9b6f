//go:build postgres

// Package postgres tests replicas of the built binary over a real PostgreSQL.
package postgres

import (
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/pgtest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

type args = mcptest.Args

var cluster *pgtest.Cluster

func TestMain(m *testing.M) { pgtest.Main(m, &cluster) }

// balancer sends each request to the next replica, with no regard for who makes it.
type balancer struct {
	hosts []string
	turn  atomic.Int64
}

func (b *balancer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = b.hosts[int(b.turn.Add(1))%len(b.hosts)]
	return http.DefaultTransport.RoundTrip(r)
}

// connect connects a host whose requests go to the replicas in turn.
func connect(t *testing.T, token string, host mcptest.Host, replicas ...*mcptest.Server) *mcptest.Client {
	b := &balancer{}
	for _, replica := range replicas {
		address, err := url.Parse(replica.URL)
		require.NoError(t, err)
		b.hosts = append(b.hosts, address.Host)
	}
	host.HTTPClient = &http.Client{Transport: teamtest.Bearer{Token: token, Next: b}}
	return mcptest.Connect(t, replicas[0].URL, host)
}

// layers makes steps "1" to count in layers of a width. Each needs two of the layer before.
func layers(count, width int) []any {
	steps := make([]any, count)
	for i := range steps {
		needs := []string{}
		if i >= width {
			needs = []string{fmt.Sprint(i - width + 1), fmt.Sprint(i - i%width - width + (i+1)%width + 1)}
		}
		steps[i] = args{"title": fmt.Sprint("Convert table ", i+1), "depends_on": needs}
	}
	return steps
}
