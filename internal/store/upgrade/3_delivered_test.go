package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMessageThatAnyAgentGotIsDelivered(t *testing.T) {
	t.Parallel()
	p := planWithHistory()
	noteDelivered(p)
	assert.NotContains(t, p.Header, "delivered")
	p.Records["kdelivered:"], p.Records["kdelivered:ann"] = []byte(`{"seq":2}`), []byte(`{"seq":7}`)
	noteDelivered(p)
	require.NoError(t, p.failure)
	assert.Equal(t, "7", string(p.Header["delivered"]))
}
