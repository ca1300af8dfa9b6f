package reviewer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/planstep/planstep/internal/llm"
	"github.com/planstep/planstep/internal/sys/secret"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	mostTurns     = 40
	mostReadBytes = 20_000
)

var modelsTools = []llm.Tool{
	{Name: Tool, Description: ToolDescription, Parameters: json.RawMessage(ToolSchema)},
	{Name: "read", Description: "Read a file, or list a folder, by its path from your working folder.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
			`"from_line":{"type":"integer"}},"required":["path"]}`)},
}

// AskModel has the review model answer a request. It can read the request's folder, and do nothing else.
func AskModel(ctx context.Context, team *llm.Team, r Request) (answer Answer, _ error) {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return answer, err
	}
	defer root.Close()
	meter, limited := llm.NewMeter(llm.Budget{}), ctx
	defer func() {
		if used := meter.Total(); used.Tokens() > 0 {
			input, output := int64(used.InputTokens), int64(used.OutputTokens)
			answer.Usage = plan.Usage{InputTokens: &input, OutputTokens: &output}
		}
	}()
	if r.Timeout > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, r.Timeout)
		defer cancel()
	}
	request := llm.Request{Messages: []llm.Message{llm.User(r.Prompt)}, Tools: modelsTools}
	for turn, reminded := 0, false; turn < mostTurns; turn++ {
		reply, err := team.Metered(meter).Ask(limited, llm.Review, request)
		switch request.Add(reply); {
		case ctx.Err() == nil && limited.Err() != nil:
			return Answer{Silence: fmt.Sprintf("The model was ended after %s.", r.Timeout), TimedOut: true}, nil
		case err != nil:
			return answer, err
		case len(reply.Calls) == 0 && reminded:
			return Answer{Silence: "The model only said: " + text.Clip(text.Line(reply.Text), 600)}, nil
		case len(reply.Calls) == 0:
			request.Messages, reminded = append(request.Messages, llm.User("Only a call of "+Tool+" counts.")), true
		}
		for _, call := range reply.Calls {
			var result string
			if call.Tool != Tool {
				result, err = read(root.FS(), call)
			} else if answer.Verdict, err = ParseVerdict([]byte(call.Arguments)); err == nil {
				return answer, nil
			}
			if err != nil {
				result = "Error: " + err.Error()
			}
			request.Messages = append(request.Messages, call.Answer(result))
		}
	}
	return Answer{Silence: fmt.Sprintf("The model was ended after %d turns.", mostTurns), TimedOut: true}, nil
}

func read(folder fs.FS, call llm.Call) (string, error) {
	var args struct {
		Path     string
		FromLine int `json:"from_line"`
	}
	if call.Tool != "read" || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return "", fmt.Errorf("your tools are read {path, from_line} and %s {approved, feedback}", Tool)
	}
	name := path.Clean(args.Path)
	content, err := fs.ReadFile(folder, name)
	if entries, notFolder := fs.ReadDir(folder, name); notFolder == nil {
		content, err = nil, nil
		for _, entry := range entries {
			content = append(content, fs.FormatDirEntry(entry)+"\n"...)
		}
	}
	if err != nil {
		return "", err
	}
	var page strings.Builder
	number := 0
	for line := range strings.Lines(secret.MaskKnown(strings.ToValidUTF8(string(content), "\uFFFD"))) {
		if number++; page.Len() > mostReadBytes {
			fmt.Fprintf(&page, "[There is more: read on with from_line %d.]", number)
			break
		} else if number >= args.FromLine {
			page.WriteString(text.Clip(line, mostReadBytes))
		}
	}
	return cmp.Or(page.String(), "[There is nothing here.]"), nil
}
