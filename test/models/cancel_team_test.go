package models

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/planstep/planstep/internal/testkit/mcptest"
	mt "github.com/planstep/planstep/internal/testkit/modeltest"
	"github.com/planstep/planstep/internal/testkit/teamtest"
)

func TestOnATeamServerOnlyTheCallerCancelsACall(t *testing.T) {
	release := make(chan struct{})
	done := mt.Text(`{"status":"completed","result":"done"}`)
	r := newRig(t, script{Execute: mt.InTurn(mt.After(release, done), mt.Hang())})
	o := teamtest.Operator{Machine: r.Machine, Tokens: r.Store + ".tokens"}
	own, other := o.Token("agent", "acme", "executor"), o.Token("neighbour", "globex", "executor")
	url := o.Replica().URL
	planID := teamtest.Connect(t, url, own, mcptest.Host{}).Create(task, "S1", "S2")
	call := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"execute_step",`+
		`"arguments":{"plan_id":%q,"auto":true}}}`, planID)
	replies := make(chan string, 1)
	callAndCancel := func(canceller string) {
		before := r.calls()
		go func() { replies <- mcptest.Send(t, http.MethodPost, url, own, call).Body }()
		r.await(func() bool { return r.calls() > before })
		const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
		assert.Equal(t, http.StatusAccepted, mcptest.Send(t, http.MethodPost, url, canceller, cancel).Status)
	}

	callAndCancel(other)
	close(release)
	assert.Contains(t, <-replies, `"status":"completed"`)

	callAndCancel(own)
	reply := <-replies
	assert.Contains(t, reply, `"checking":true`)
	// Had the model's work gone on, this call would join it and ask nothing.
	callAndCancel(own)
	<-replies
	assert.Equal(t, 3, r.calls())
}
