package httpguard

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func overBothProtocols(t *testing.T, test func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server)) {
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("HTTP", version), func(t *testing.T) {
			t.Parallel()
			test(t, func(limits deadlines, handler http.HandlerFunc) *httptest.Server {
				web := httptest.NewUnstartedServer(nil)
				web.Config = limits.server(handler)
				web.EnableHTTP2 = version == 2
				web.StartTLS()
				t.Cleanup(web.Close)
				return web
			})
		})
	}
}

// brief also bounds the TLS handshake, which a busy machine must have time for.
const brief = 2 * time.Second

func assertGivesUp(t *testing.T, ended <-chan error) (err error) {
	t.Helper()
	select {
	case err = <-ended:
		assert.Error(t, err)
	case <-time.After(time.Minute):
		assert.Fail(t, "the handler still waits, or was never reached")
	}
	return err
}

func TestABodyThatNeverComesIsGivenUpOn(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server) {
		silence, end := io.Pipe()
		defer end.Close()
		ended := make(chan error, 1)
		web := serve(deadlines{unwanted: time.Hour, transfer: brief}, func(_ http.ResponseWriter, r *http.Request) {
			_, err := io.ReadAll(r.Body)
			ended <- err
		})
		go func() {
			body := io.MultiReader(strings.NewReader("{"), silence)
			if response, err := web.Client().Post(web.URL, "", body); err == nil {
				_ = response.Body.Close()
			}
		}()
		assert.ErrorIs(t, assertGivesUp(t, ended), os.ErrDeadlineExceeded)
	})
}

func TestACallerThatReadsNothingIsGivenUpOn(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server) {
		ended := make(chan error, 1)
		web := serve(deadlines{transfer: brief}, func(w http.ResponseWriter, _ *http.Request) {
			_, err := w.Write(make([]byte, 64<<20))
			ended <- err
		})
		if response, err := web.Client().Get(web.URL); err == nil {
			defer response.Body.Close()
		}
		_ = assertGivesUp(t, ended)
	})
}

func TestARequestThatReachesNoHandlerIsGivenUpOn(t *testing.T) {
	web := httptest.NewUnstartedServer(nil)
	web.Config = deadlines{transfer: 20 * time.Millisecond}.server(http.NotFoundHandler())
	web.Start()
	defer web.Close()
	for _, start := range []string{"OPTIONS * HTTP/1.1", "POST / HTTP/1.1\r\nExpect: other"} {
		conn, err := net.Dial("tcp", web.Listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "%s\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n", start)
		require.NoError(t, err)
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err = io.ReadAll(conn)
		assert.NoError(t, err, start)
	}
}

// stalling is a connection that reads nothing from when it is stalled until its test ends.
type stalling struct {
	net.Conn
	stalled *atomic.Bool
	test    context.Context
}

func (c stalling) Read(into []byte) (int, error) {
	if c.stalled.Load() {
		<-c.test.Done()
	}
	return c.Conn.Read(into)
}

func TestAConnectionThatReadsNothingIsGivenUpOn(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server) {
		var stalled atomic.Bool
		ended := make(chan error, 1)
		web := serve(deadlines{transfer: brief}, func(w http.ResponseWriter, _ *http.Request) {
			stalled.Store(true)
			_, err := w.Write(make([]byte, 64<<20))
			ended <- err
		})
		transport := web.Client().Transport.(*http.Transport)
		transport.HTTP2 = &http.HTTP2Config{MaxReceiveBufferPerStream: 1 << 30} // so that the socket fills first
		transport.DialContext = func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := net.Dial(network, address)
			return stalling{conn, &stalled, t.Context()}, err
		}
		go func() { // since the stall may come before the reply's headers are read
			if response, err := web.Client().Get(web.URL); err == nil {
				<-t.Context().Done()
				_ = response.Body.Close()
			}
		}()
		_ = assertGivesUp(t, ended)
	})
}

func TestASlowHandlerIsNotHurried(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server) {
		limits := deadlines{unwanted: time.Millisecond, transfer: brief}
		web := serve(limits, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(20 * limits.unwanted) // as a slow sign-in does
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			w.(http.Flusher).Flush()
			time.Sleep(limits.transfer * 11 / 10)
			assert.NoError(t, r.Context().Err())
			_, _ = w.Write(body)
		})
		sent := bytes.Repeat([]byte("0123456789"), 110_000)
		response, err := web.Client().Post(web.URL, "", bytes.NewReader(sent))
		require.NoError(t, err)
		defer response.Body.Close()
		echoed, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(sent, echoed))
	})
}

func TestAHandlerMayBeSlowToBeginItsReply(t *testing.T) {
	overBothProtocols(t, func(t *testing.T, serve func(deadlines, http.HandlerFunc) *httptest.Server) {
		limits := deadlines{transfer: brief}
		web := serve(limits, func(_ http.ResponseWriter, r *http.Request) {
			time.Sleep(limits.transfer * 11 / 10)
			assert.NoError(t, r.Context().Err())
		})
		response, err := web.Client().Get(web.URL)
		require.NoError(t, err)
		assert.NoError(t, response.Body.Close())
	})
}
