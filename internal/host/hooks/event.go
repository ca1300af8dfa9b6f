package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/shellline"
	"github.com/planstep/planstep/internal/sys/text"
)

// moment is a point in a conversation at which a host calls.
type moment int

const (
	starting moment = iota + 1
	compacting
	prompted
	beforeTool
	afterTool
	stopping
)

// moments has every host's names for them, in lower case.
var moments = map[string]moment{
	"sessionstart": starting, "precompact": compacting, "precompress": compacting,
	"userpromptsubmit": prompted, "beforeagent": prompted, "beforesubmitprompt": prompted,
	"pretooluse": beforeTool, "beforetool": beforeTool, "beforeshellexecution": beforeTool,
	"posttooluse": afterTool, "posttoolusefailure": afterTool, "aftertool": afterTool,
	"stop": stopping, "afteragent": stopping,
}

// event is what a host has sent, in no host's terms.
type event struct {
	moment
	// name is the host's own for the event.
	name    string
	dialect dialect
	// conversation is shared by an agent and its subagents, and subagent is empty for the agent itself.
	conversation, subagent string
	cwd                    string
	// folders are where the project may be, the likeliest first.
	folders []string
	tool    toolUse
	// continued is true if a hook has already blocked this turn's stop.
	continued bool
	// paused is true of a stop that is no end of work: the person broke in, or a task runs in the background.
	paused bool
}

// toolUse is a call of any tool.
type toolUse struct {
	id, name string
	input    fields
	// line is the command that any tool is given. isShell is true of the tools that are known to run it
	// as a shell does; for another it may be an answer typed at a prompt, and so a secret.
	line    shellline.Line
	isShell bool
	// edits are the files that a file tool changes.
	edits []string
	// sent is the whole input.
	sent json.RawMessage
	// dir is where a shell is told to start, if not in the conversation's folder.
	dir string
	// response is in the host's own shape, and failed says that the host called it a failure.
	response json.RawMessage
	failed   bool
}

// fields is a JSON object whose members are read one by one, so that a strange one spoils no other.
type fields map[string]json.RawMessage

// fieldsOf also takes an object that has been encoded once more, as a string.
func fieldsOf(raw json.RawMessage) (f fields) {
	var inner string
	if json.Unmarshal(raw, &inner) == nil {
		raw = json.RawMessage(inner)
	}
	_ = json.Unmarshal(raw, &f) // anything else has no members
	return f
}

// raw returns the first of these members that is there.
func (f fields) raw(names ...string) json.RawMessage {
	for _, name := range names {
		if value := f[name]; value != nil && string(value) != "null" {
			return value
		}
	}
	return nil
}

func member[T any](f fields, names ...string) (value T) {
	_ = json.Unmarshal(f.raw(names...), &value) // one of another type counts as absent
	return value
}

func (f fields) text(names ...string) string { return member[string](f, names...) }

func readEvent(host string, input []byte) event {
	f := fieldsOf(bytes.TrimPrefix(input, []byte("\uFEFF")))
	e := event{
		name: f.text("hook_event_name", "hookEventName"), dialect: dialectOf(host, f),
		conversation: f.text("conversation_id", "session_id", "sessionId"), subagent: f.text("agent_id"),
		continued: member[bool](f, "stop_hook_active") || member[int](f, "loop_count") > 0,
		paused: len(member[[]json.RawMessage](f, "background_tasks")) > 0 ||
			slices.Contains([]string{"aborted", "error"}, f.text("status")),
	}
	e.moment = moments[strings.ToLower(e.name)]
	if e.name == "PreCompress" && f.text("trigger") != "manual" {
		e.moment = 0 // Gemini CLI sends it before every request
	}
	cwd := nativePath(runtime.GOOS, f.text("cwd"))
	for _, root := range member[[]string](f, "workspace_roots") {
		e.folders = append(e.folders, nativePath(runtime.GOOS, root))
	}
	e.folders = append(e.folders, cwd)
	if host == "claude-code" { // its cwd follows the agent's cd
		e.folders = slices.Insert(e.folders, 0, os.Getenv("CLAUDE_PROJECT_DIR"))
	}
	here, _ := os.Getwd()
	e.cwd = cmp.Or(cwd, cmp.Or(e.folders...), here)
	e.folders = append(e.folders, e.cwd)
	e.tool = readToolUse(e.name, f)
	return e
}

var driveInURI = text.LazyRegexp(`^/[A-Za-z]:(/|$)`)

// nativePath mends a path that Cursor has taken from a URI on Windows, as in /c:/project.
func nativePath(system, path string) string {
	if system == "windows" && driveInURI().MatchString(path) {
		return path[1:]
	}
	return path
}

// The hosts' own tools, as text.Fold spells them.
var (
	shellTools = []string{
		"bash", "shell", "powershell", "monitor", "execcommand", "shellcommand", "runshellcommand", "runinterminal",
	}
	fileTools = []string{
		"write", "edit", "multiedit", "notebookedit", "delete", "create", "patch", "applypatch", "strreplace",
		"strreplaceeditor", "writefile", "replace", "createfile", "editfiles", "inserteditintofile",
		"replacestringinfile", "multireplacestringinfile", "editnotebookfile",
	}
	pathFields = []string{"file_path", "filePath", "path", "notebook_path"}
)

func readToolUse(eventName string, f fields) toolUse {
	input := f.raw("tool_input", "toolInput", "toolArgs")
	t := toolUse{
		id: f.text("tool_use_id"), name: f.text("tool_name", "toolName"), input: fieldsOf(input), sent: input,
		response: f.raw("tool_response", "tool_result", "tool_output", "toolResult", "error", "error_message"),
		failed:   strings.HasSuffix(eventName, "Failure"),
	}
	if eventName == "beforeShellExecution" {
		t.name, t.input, t.sent = "shell", f, f.raw("command")
	}
	switch name := text.Fold(t.name); {
	case !slices.Contains(fileTools, name):
		t.isShell, t.line = slices.Contains(shellTools, name), shellline.Read(commandLine(t.input))
		t.dir = nativePath(runtime.GOOS, t.input.text("workdir", "dir_path", "working_directory", "cwd"))
	case t.input.text("command") != "view":
		t.edits = editedFiles(t.input, input)
	}
	return t
}

// commandLine finds a command by the names that tools give it, whatever the tool is called.
func commandLine(input fields) string {
	if task := fieldsOf(input.raw("task")); task.raw("command") != nil { // as in VS Code's create_and_run_task
		input = task
	}
	line := input.text("command", "cmd", "chars")
	words := member[[]string](input, "command", "cmd")
	if line != "" {
		words = member[[]string](input, "args")
	}
	for _, word := range words {
		line += " " + text.ShellWord(word)
	}
	return line
}

func editedFiles(input fields, raw json.RawMessage) []string {
	patch := input.text("command", "input", "patch", "patchText")
	_ = json.Unmarshal(raw, &patch) // a patch may be the whole input
	files := slices.Concat(shellline.Patched(patch), member[[]string](input, "files"))
	for _, edit := range append(member[[]fields](input, "replacements"), input) {
		files = append(files, edit.text(pathFields...))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}
