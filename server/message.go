package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/plan"
	"github.com/planstep/planstep/validate"
)

const maxMessageBytes = 4 << 20

// message takes in one JSON-RPC message of any size in bounded memory. It picks
// out the id and method as they pass, so that a refusal can reach its caller.
type message struct {
	body           []byte
	size           int
	depth, deepest int
	inText, escape bool
	// member is the start of the top-level member now being read.
	member     []byte
	id, method json.RawMessage
}

func (m *message) Write(chunk []byte) (int, error) {
	if m.size += len(chunk); m.size <= maxMessageBytes {
		m.body = append(m.body, chunk...)
	} else {
		m.body = nil
	}
	for _, b := range chunk {
		m.scan(b)
	}
	return len(chunk), nil
}

func (m *message) scan(b byte) {
	const longestMember = 256
	switch {
	case m.escape:
		m.escape = false
	case m.inText:
		m.escape, m.inText = b == '\\', b != '"'
	case b == '"':
		m.inText = true
	case b == '{' || b == '[':
		m.depth++
		m.deepest = max(m.deepest, m.depth)
		return
	case m.depth == 1 && (b == ',' || b == '}'):
		m.endMember()
		if b == '}' {
			m.depth--
		}
		return
	case b == '}' || b == ']':
		m.depth--
		return
	}
	if m.depth == 1 && len(m.member) < longestMember {
		m.member = append(m.member, b)
	}
}

func (m *message) endMember() {
	name, value, _ := bytes.Cut(m.member, []byte(":"))
	if value = bytes.TrimSpace(value); json.Valid(value) {
		switch string(bytes.TrimSpace(name)) {
		case `"id"`:
			m.id = bytes.Clone(value)
		case `"method"`:
			m.method = bytes.Clone(value)
		}
	}
	m.member = m.member[:0]
}

func (m *message) is(method mcp.MCPMethod) bool {
	var name mcp.MCPMethod
	return json.Unmarshal(m.method, &name) == nil && name == method
}

type response struct {
	Version string                   `json:"jsonrpc"`
	ID      json.RawMessage          `json:"id"`
	Result  *mcp.CallToolResult      `json:"result,omitempty"`
	Error   *mcp.JSONRPCErrorDetails `json:"error,omitempty"`
}

// refusal returns the answer to a message that must go no further, or nil.
func (m *message) refusal() *response {
	refused := &response{Version: mcp.JSONRPC_VERSION, ID: m.id}
	var problem plan.Refusal
	switch {
	case m.size > maxMessageBytes:
		problem = plan.Refuse(plan.TooLarge, "", "The message has %d bytes, and the limit is 4 MiB. Send less; long material belongs in a file that the text names.", m.size)
	case m.deepest > validate.MaxNesting:
		problem = plan.Refuse(plan.TooLarge, "", "The message has a nesting of %d levels, and the limit is %d. Flatten it.", m.deepest, validate.MaxNesting)
	case json.Valid(m.body):
		return nil
	default:
		refused.Error = &mcp.JSONRPCErrorDetails{Code: mcp.PARSE_ERROR, Message: "Parse error: the message is not valid JSON"}
		if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(m.body, new(json.RawMessage))); ok {
			refused.Error.Message += fmt.Sprintf("; it breaks at byte %d", fault.Offset)
		}
		return refused
	}
	if m.id != nil && m.is(mcp.MethodToolsCall) {
		// Hosts show the model a tool's error, but often not a protocol error.
		refused.Result = mcp.NewToolResultError(problem.Error())
		refused.Result.ResultType = mcp.ResultTypeComplete
	} else {
		refused.Error = &mcp.JSONRPCErrorDetails{Code: mcp.INVALID_REQUEST, Message: problem.Error()}
	}
	return refused
}
