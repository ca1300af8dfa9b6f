package host

import (
	"net"
	"testing"

	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALineAnswersOnlyTheHolderOfItsTicket(t *testing.T) {
	scratch := t.TempDir()
	l, err := listen(t.Context(), server.NewMCPServer("test", "1"), scratch)
	require.NoError(t, err)
	defer l.close()
	issued, err := readTicket(l.entry.Args[1])
	require.NoError(t, err)
	for secret, answered := range map[string]bool{issued.Secret: true, "wrong": false} {
		conn, err := net.Dial("tcp", issued.Address)
		require.NoError(t, err)
		_, err = conn.Write([]byte(secret + "\n" + `{"jsonrpc": "2.0", "id": 1, "method": "ping"}` + "\n"))
		require.NoError(t, err)
		_, err = conn.Read(make([]byte, 1))
		assert.Equal(t, answered, err == nil, secret)
		require.NoError(t, conn.Close())
	}
}
