package host

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/text"
)

// RelayCommand is what a host starts as its server. It only joins the host to the run, so checks get the
// environment of the user's shell, outlast the host, and no setting or password has to be handed over.
const RelayCommand = "relay"

const maxMessageBytes = 4 << 20

// ticket lets its holder onto a line. It is kept in a file that only the user can read.
type ticket struct{ Address, Secret string }

func readTicket(file string) (t ticket, err error) {
	content, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(content, &t)
	}
	return t, err
}

// line carries MCP between the relays of one start of a host and the run, on loopback.
type line struct {
	entry hostsetup.Entry
	used  atomic.Bool

	secret  string
	server  *server.MCPServer
	hangUp  context.CancelFunc
	serving sync.WaitGroup
}

// relayProgram is this program, unless that only embeds planstep.
func relayProgram() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "github.com/planstep/planstep" {
		return "planstep", nil
	}
	return hostsetup.Binary()
}

func listen(ctx context.Context, s *server.MCPServer, scratch string) (*line, error) {
	binary, err := relayProgram()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(scratch, "ticket")
	l := &line{entry: hostsetup.Entry{Command: binary, Args: []string{RelayCommand, file}}, secret: rand.Text(), server: s}
	ctx, l.hangUp = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	if err := os.WriteFile(file, text.JSON(ticket{listener.Addr().String(), l.secret}), 0o600); err != nil {
		l.hangUp()
		return nil, err
	}
	l.serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			l.serving.Go(func() { l.serve(ctx, conn) })
		}
	})
	return l, nil
}

// close returns when every call that was read has taken effect.
func (l *line) close() {
	l.hangUp()
	l.serving.Wait()
}

func (l *line) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var calls sync.WaitGroup
	defer calls.Wait()
	defer cancel()

	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxMessageBytes)
	if !lines.Scan() || subtle.ConstantTimeCompare(lines.Bytes(), []byte(l.secret)) != 1 {
		return
	}
	l.used.Store(true)
	for lines.Scan() {
		message := slices.Clone(lines.Bytes())
		calls.Go(func() {
			if reply := l.server.HandleMessage(ctx, message); reply != nil {
				_, _ = conn.Write(append(text.JSON(reply), '\n')) // the host has gone
			}
		})
	}
}

// Relay joins a host's streams to the run that wrote the ticket in file, until either side ends.
func Relay(ctx context.Context, file string, in io.Reader, out io.Writer) error {
	t, err := readTicket(file)
	var conn net.Conn
	if err == nil {
		conn, err = net.Dial("tcp", t.Address)
	}
	if err != nil {
		return fmt.Errorf("the run that started this host cannot be reached: %w", err)
	}
	defer conn.Close()
	ended := make(chan error, 2)
	go func() { _, err := io.Copy(out, conn); ended <- err }()
	go func() { _, err := io.Copy(conn, io.MultiReader(strings.NewReader(t.Secret+"\n"), in)); ended <- err }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}
