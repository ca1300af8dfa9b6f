package toolbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/planstep/planstep/internal/sys/schema"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/toolcall"
)

const maxResultBytes = toolcall.MaxBytes

// Result is what a tool answered, with secrets masked.
type Result struct {
	// Text is all of it, as a model reads it.
	Text    string
	IsError bool
	// Output is its structured content, or else its text if that is a JSON object or list.
	Output string
	// TooLarge says that its data, or with none its text, could not be kept whole.
	TooLarge bool
}

func resultOf(answer *mcp.CallToolResult) Result {
	parts := textsOf(answer)
	written := strings.Join(parts, "\n")
	output := compact([]byte(secret.Mask(string(answer.RawStructuredContent))))
	switch start := strings.TrimSpace(written); {
	case output != "" && !slices.ContainsFunc(parts, func(part string) bool { return saysTheSame(part, output) }):
		written = strings.Join(append(parts, output), "\n")
	case output == "" && (strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")):
		output = compact([]byte(start))
	}
	result := Result{Text: bounded(written), IsError: answer.IsError, Output: output}
	if len(output) > maxResultBytes || schema.TooComplex([]byte(output)) != "" || output == "" && result.Text != written {
		result.Output, result.TooLarge = "", true
	}
	return result
}

func textsOf(answer *mcp.CallToolResult) (parts []string) {
	for _, content := range answer.Content {
		part := "[content that is not text was left out]"
		switch content := content.(type) {
		case mcp.TextContent:
			part = content.Text
		case mcp.ResourceLink:
			part = content.URI
		case mcp.EmbeddedResource:
			if resource, ok := content.Resource.(mcp.TextResourceContents); ok {
				part = resource.Text
			}
		}
		parts = append(parts, secret.Mask(part))
	}
	return parts
}

// compact returns "" for null and for what is not JSON.
func compact(raw []byte) string {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil || out.String() == "null" {
		return ""
	}
	return strings.ToValidUTF8(out.String(), "\uFFFD")
}

// saysTheSame knows the two ways in which servers give one answer twice: the
// text is the structured content's JSON, or is its only member.
func saysTheSame(written, structured string) bool {
	value, _ := schema.Parse([]byte(structured))
	if object, ok := value.(map[string]any); ok && len(object) == 1 {
		for _, member := range object {
			if member == any(written) {
				return true
			}
		}
	}
	other, _ := schema.Parse([]byte(compact([]byte(written))))
	return reflect.DeepEqual(value, other)
}

func bounded(result string) string {
	if len(result) <= maxResultBytes {
		return result
	}
	kept := text.Prefix(result, maxResultBytes)
	return fmt.Sprintf("%s\n[%d more bytes were left out]", kept, len(result)-len(kept))
}
