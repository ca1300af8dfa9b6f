package server

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
)

// protocolError is a JSON-RPC error with a code of our choosing.
type protocolError mcp.JSONRPCErrorDetails

func (e protocolError) Error() string { return e.Message }

func (e protocolError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{JSONRPC: mcp.JSONRPC_VERSION, Error: mcp.JSONRPCErrorDetails(e)}
}

// invalidParams is for a handler to return. The library makes -32603 of any other error.
func invalidParams(cause error) error {
	message := mcp.ErrInvalidParams.Error() + ": " + cause.Error()
	return mcpserver.NewHandlerError(protocolError{Code: mcp.INVALID_PARAMS, Message: message})
}

// failureKey marks a result that stands for an error, since the library gives a hook no way to fail.
// Each transport passes what it sends through withFailure.
const failureKey = "planstep/failure"

func fail(result *mcp.Result, code int, message string) {
	result.Meta = mcp.NewMetaFromMap(map[string]any{failureKey: mcp.JSONRPCErrorDetails{Code: code, Message: message}})
}

// withFailure returns a response as it is, or as the error that fail put in its result.
func withFailure(line []byte) []byte {
	if !bytes.Contains(line, []byte(failureKey)) {
		return line
	}
	var marked struct {
		ID     json.RawMessage `json:"id"`
		Result struct {
			Meta map[string]json.RawMessage `json:"_meta"`
		} `json:"result"`
	}
	failed := response{Version: mcp.JSONRPC_VERSION}
	if json.Unmarshal(line, &marked) != nil || json.Unmarshal(marked.Result.Meta[failureKey], &failed.Error) != nil {
		return line // the words are in someone's text
	}
	failed.ID = marked.ID
	encoded, _ := json.Marshal(failed) // it has just been read from JSON
	return append(encoded, '\n')
}

// failureWriter is withFailure over HTTP. It cannot be flushed, so the library writes a response whole.
type failureWriter struct{ http.ResponseWriter }

func (w failureWriter) Write(body []byte) (int, error) {
	_, err := w.ResponseWriter.Write(withFailure(body))
	return len(body), err
}
