package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"

	mcpserver "github.com/mark3labs/mcp-go/server"
)

// ServeStdio serves one client until in ends or ctx does. It answers every call
// that it has read before it returns. A process can serve only one at a time.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer context.AfterFunc(ctx, s.app.Interrupt)()
	defer s.offerApprovalPage()()
	s.searchForProject()
	stdio := mcpserver.NewStdioServer(s.mcp)
	// The library ends a call's context in the same way for a cancellation and for the end
	// of the input. Ending it first, with a cause, lets heedCancellation tell them apart.
	connected, end := context.WithCancelCause(withCaller(context.WithoutCancel(ctx), s.app.Engine.Local))
	hangUp := func() { end(errHungUp) }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	stdio.SetErrorLogger(slog.NewLogLogger(s.log.Handler(), slog.LevelError))
	// The library's largest sizes, so that slow checks leave room for reads.
	mcpserver.WithWorkerPoolSize(100)(stdio)
	mcpserver.WithQueueSize(10_000)(stdio)
	shared := &sharedWriter{out: out}
	lines := &vettedLines{in: bufio.NewReaderSize(in, 64<<10), refusals: shared, atEnd: hangUp}
	err := stdio.Listen(connected, lines, shared)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// sharedWriter keeps whole the lines that the library and vettedLines both write.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.out.Write(withFailure(line))
	return len(line), err
}

// vettedLines passes on the lines that are within the limits, and answers the others itself.
type vettedLines struct {
	in       *bufio.Reader
	refusals io.Writer
	pending  []byte
	// atEnd is called when the input has ended, and every line before that has been dispatched.
	atEnd func()
}

func (v *vettedLines) Read(p []byte) (int, error) {
	for len(v.pending) == 0 {
		line, err := v.nextLine()
		if line.size <= maxMessageBytes && len(bytes.TrimSpace(line.body)) == 0 {
			if errors.Is(err, io.EOF) {
				v.atEnd()
			}
			if err != nil {
				return 0, err
			}
		} else if refusal := line.refusal(); refusal == nil {
			v.pending = append(line.body, '\n')
		} else if err := json.NewEncoder(v.refusals).Encode(refusal); err != nil {
			return 0, err
		}
	}
	n := copy(p, v.pending)
	v.pending = v.pending[n:]
	return n, nil
}

func (v *vettedLines) nextLine() (*message, error) {
	line := &message{}
	for {
		chunk, err := v.in.ReadSlice('\n')
		_, _ = line.Write(bytes.TrimSuffix(chunk, []byte("\n"))) // it takes any write
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}
