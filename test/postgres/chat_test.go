//go:build postgres

package postgres

import (
	"testing"

	"github.com/planstep/planstep/internal/testkit/chattest"
	"github.com/planstep/planstep/internal/testkit/mcptest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestAChatViewsTokenWorksOnceAcrossTwoReplicas(t *testing.T) {
	t.Parallel()
	o := teamtest.NewOperator(t, cluster.Database(t))
	first, second := o.Replica(), o.Replica()
	for _, era := range []string{mcptest.Modern, mcptest.Legacy} {
		lead, host := o.Token("lead-"+era, "team-"+era, "approver"), chattest.Host(era)
		chattest.Permits(t, connect(t, lead, host, first, second), connect(t, lead, host, second))
	}
}
