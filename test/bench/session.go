package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

type args = map[string]any

// session is a bare MCP client, so that a time is the server's and not a client
// library's. It keeps its first error, after which its calls do nothing.
type session struct {
	in  io.Writer
	out *bufio.Reader
	id  int
	err error

	// took is the time from the last request's first byte to its reply's last.
	took time.Duration
	traffic
}

// traffic is what a model reads and writes.
type traffic struct {
	calls                        int
	toolList, arguments, replies int
}

func (t traffic) bytes() int { return t.toolList + t.arguments + t.replies }

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *session) encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	s.fail(err)
	return encoded
}

func (s *session) send(line []byte) {
	_, err := s.in.Write(append(line, '\n'))
	s.fail(err)
}

func (s *session) request(method string, params args) json.RawMessage {
	s.id++
	line := s.encode(args{"jsonrpc": "2.0", "id": s.id, "method": method, "params": params})
	began := time.Now()
	s.send(line)
	for s.err == nil {
		line, err := s.out.ReadBytes('\n')
		s.took = time.Since(began)
		s.fail(err)
		var response struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		// Peers also print log notifications, and plain text.
		if json.Unmarshal(line, &response) != nil || response.ID != s.id || response.Method != "" {
			continue
		}
		if response.Error != nil {
			s.fail(fmt.Errorf("%s: %s", method, response.Error))
		}
		return response.Result
	}
	return nil
}

// initialize uses the newest protocol revision that every contender speaks.
func (s *session) initialize() {
	s.request("initialize", args{"protocolVersion": "2025-11-25", "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "1"}})
	s.send(s.encode(args{"jsonrpc": "2.0", "method": "notifications/initialized"}))
}

func (s *session) listTools() { s.toolList = len(s.request("tools/list", args{})) }

// call returns the reply's text, which must hold want: a call that did nothing must not be timed.
func (s *session) call(tool string, arguments args, want string) string {
	encoded := s.encode(arguments)
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	s.fail(json.Unmarshal(s.request("tools/call", args{"name": tool, "arguments": encoded}), &result))
	var text string
	for _, content := range result.Content {
		text += content.Text
	}
	if result.IsError || !strings.Contains(text, want) {
		s.fail(fmt.Errorf("%s: expected %q in the reply: %.500s", tool, want, text))
	}
	s.calls, s.arguments, s.replies = s.calls+1, s.arguments+len(encoded), s.replies+len(text)
	return text
}

func (s *session) decode(text string, into any) { s.fail(json.Unmarshal([]byte(text), into)) }
