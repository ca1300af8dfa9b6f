//go:build postgres

package postgres

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/pgtest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

// cable forwards connections to the cluster. While cut is locked, bytes wait in it, and nothing is refused.
type cable struct {
	net.Listener
	cut sync.RWMutex
}

func newCable(t *testing.T) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cable{Listener: listener}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", cluster.Address)
			if err != nil {
				_ = near.Close()
				continue
			}
			go c.carry(far, near)
			go c.carry(near, far)
		}
	}()
	return c
}

func (c *cable) carry(to net.Conn, from io.Reader) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		c.cut.RLock()
		_, _ = to.Write(buffer[:n]) // if it is closed, the other direction ends this one
		c.cut.RUnlock()
		if err != nil {
			return
		}
	}
}

func TestASilentDatabaseIsGivenUpOnAndFoundAgain(t *testing.T) {
	t.Parallel()
	link := newCable(t)
	o := teamtest.NewOperator(t, strings.Replace(cluster.Database(t), cluster.Address, link.Addr().String(), 1))
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica())
	id := c.Create("Ship", "Build it")

	link.cut.Lock()
	var callers sync.WaitGroup
	for i := range 40 { // more than there are connections
		callers.Go(func() {
			reply, err := c.Try([]string{"get_plan", "execute_step"}[i%2], args{"plan_id": id})
			assert.NoError(t, err)
			assert.True(t, reply.HasCode("store_unavailable"), reply.Text)
		})
	}
	callers.Wait()
	link.cut.Unlock()

	require.Eventually(t, func() bool {
		reply, err := c.Try("execute_step", args{"plan_id": id})
		return err == nil && reply.Step != nil
	}, time.Minute, 100*time.Millisecond)
}

func TestAReplicaStartsBeforeItsDatabase(t *testing.T) {
	t.Parallel()
	own := pgtest.New(t)
	o := teamtest.NewOperator(t, own.Database(t))
	own.Crash()
	c := connect(t, o.Token("ci", "acme", "executor"), mcptest.Host{}, o.Replica())
	assert.Contains(t, c.Refused("store_unavailable", "get_plan", args{}), "connection refused")
	for _, command := range [][]string{{"list"}, {"doctor"}, {"backup", "copy.db"}, {"migrate", "--from", o.Store, "--to", "copy.db"}} {
		outcome := o.Try("", command...)
		assert.Equal(t, 1, outcome.Code, command)
		assert.Contains(t, outcome.Stdout+outcome.Stderr, "cannot be reached", command)
		assert.NotContains(t, outcome.Stdout+outcome.Stderr, pgtest.Password, command)
	}
	require.NoError(t, own.Start())
	assert.NotEmpty(t, c.Create("Ship", "Build it"))
}
