package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/planstep/planstep/internal/planfile/draft"
	"github.com/planstep/planstep/internal/planfile/foreign"
	"github.com/planstep/planstep/internal/planfile/jsonvalue"
	"github.com/planstep/planstep/internal/planfile/markdown"
	"github.com/planstep/planstep/internal/sys/text"
)

// jsonStart matches an object, a list of objects, or a comment above either.
var jsonStart = text.LazyRegexp(`^\s*(?:\{\s*(?:["'}/]|\w+\s*:|$)|\[\s*\{|\[\s*\]\s*$|//[^\n]*\s*(?:\[\s*)?\{)`)

// unfenceJSON opens a file that is one code block of JSON, as a chat's answer is. All else keeps its place.
func unfenceJSON(text []byte) []byte {
	const fence = "```"
	trimmed := bytes.TrimSpace(text)
	if !bytes.HasPrefix(trimmed, []byte(fence)) {
		return text
	}
	opener, rest, _ := bytes.Cut(trimmed, []byte("\n"))
	inner, closed := bytes.CutSuffix(rest, []byte(fence))
	if !closed || bytes.Contains(inner, []byte("\n"+fence)) || !startsAsJSON(inner) {
		return text
	}
	start := bytes.Index(text, opener)
	return slices.Concat(text[:start], bytes.Repeat([]byte(" "), len(opener)), []byte("\n"), inner)
}

func startsAsJSON(text []byte) bool { return jsonStart().Match(text[:min(len(text), 4096)]) }

func readDrafts(text []byte) (draft.Format, []*draft.Draft, error) {
	text = unfenceJSON(text)
	trimmed := bytes.TrimSpace(text)
	if len(trimmed) == 0 {
		return "", nil, draft.ErrorAt(1, "the file is empty")
	}
	if !startsAsJSON(text) {
		format, d, err := markdown.Read(string(text))
		if trimmed[0] != '{' || !errors.Is(err, markdown.ErrNoPlan) {
			return format, []*draft.Draft{d}, err
		}
	}
	if tooManyTokens(text) {
		err := fmt.Errorf("the file has more than %d names and values (too_large)", maxTokens)
		return "", nil, draft.TooLarge{Err: err}
	}
	if isJSONLines(trimmed) {
		d, err := foreign.ReadBeads(jsonvalue.Lines(text))
		return draft.FormatBeads, []*draft.Draft{d}, err
	}
	root, err := jsonvalue.Parse(text, 0, len(text))
	if err != nil {
		return "", nil, err
	}
	return readJSON(root)
}

func readJSON(root jsonvalue.Value) (draft.Format, []*draft.Draft, error) {
	fields := root.Record()
	stories, hasStories := foreign.FindStories(root)
	// bd wraps its answers in an envelope.
	isEnvelope := fields.Has("schemaversion") && fields.Has("data")
	if isEnvelope {
		root = fields.Get("data")
	}
	switch {
	case hasStories:
		d, err := stories.Read()
		return stories.Format, []*draft.Draft{d}, err
	case isOwn(root):
		format, d, err := readOwn(root)
		return format, []*draft.Draft{d}, err
	case foreign.IsTaskMaster(root):
		drafts, err := foreign.ReadTaskMasterTags(root)
		return draft.FormatTaskMaster, drafts, err
	case isEnvelope, foreign.IsBeads(root):
		d, err := foreign.ReadBeads(func(yield func(jsonvalue.Value, error) bool) {
			for issue := range root.Elements() {
				if !yield(issue, nil) {
					return
				}
			}
		})
		return draft.FormatBeads, []*draft.Draft{d}, err
	case root.IsList() && root.Holds(func(task jsonvalue.Value) bool { return task.Record().Has("title") }):
		d, err := foreign.ReadTaskList(root)
		return draft.FormatTaskMaster, []*draft.Draft{d}, err
	}
	return "", nil, root.Errorf(`found no plan: this JSON has no "steps" (planstep), no "tasks" (Task Master), ` +
		`no "userStories" (Ralph), no "passes" (a feature list) and no "id" with a "title" (beads)`)
}

// isOwn allows for Task Master tags that are named "steps" or "goal".
func isOwn(root jsonvalue.Value) bool {
	fields := root.Record()
	return (fields.Has("steps") || fields.Has("goal") && !fields.Has("tasks")) &&
		!foreign.HasTasks(fields.Get("steps")) && !fields.Get("goal").IsObject()
}

// isJSONLines goes by the second line too, so that a fault in the first is reported there.
func isJSONLines(text []byte) bool {
	first, rest, more := bytes.Cut(text, []byte("\n"))
	if !more || first[0] != '{' {
		return false
	}
	second, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
	if line, err := jsonvalue.Parse(text, 0, len(first)); err == nil {
		fields := line.Record()
		return !fields.Has("tasks") && !fields.Has("steps") && !fields.Has("userstories") && !fields.Has("features")
	}
	return bytes.Contains(first, []byte(`"id"`)) && json.Valid(second) && !json.Valid(text)
}
