// Package standin is a scripted host for `planstep run`. It takes Claude Code's flags and prints its events, so a
// program that calls ActIfAsked can be put on PATH as claude.
package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// folderVariable names the folder where the stand-in finds its script and leaves its records.
const folderVariable = "STAND_IN_FOLDER"

// Answer is what the stand-in answers unless its script says otherwise.
const Answer = "Tea is served."

// Script says what each start does.
type Script struct {
	// InOrder, if set, has the acts of each start in turn. Starts beyond it do nothing.
	InOrder [][]Act
	// For has the acts of each start for a step's id, or for a role other than step. The last are repeated. A step that
	// is not listed writes STEP.txt and is completed, the answer is Answer, and other roles do nothing.
	// The review of a step is listed as review-STEP, and that of a plan as review. One that is not listed approves.
	For map[string][][]Act
	// StepTime is how long a step that is not listed takes.
	StepTime time.Duration
}

// Act is one thing that the stand-in does. $PLAN and $STEP in Args or Run are ids, and $FOLDER in Exec is its folder.
type Act struct {
	Tool, Args string
	// Run is a person's command, given to planstep meanwhile, and Exec any program.
	Run, Exec []string
	// Write names a file, which gets Text.
	Write, Text string
	// Await names a file in the stand-in's folder, and waits until it is there. Each start makes one, such as
	// "build.1" for the first of step build.
	Await string
	Sleep time.Duration
	// Say is said by the model, and Print by the program.
	Say, Print string
	// Limit ends the start with a usage limit that lasts so long, and Fail with a request that got this status.
	Limit time.Duration
	Fail  int
	Exit  int
}

// Report reports the step.
func Report(status string) Act {
	const form = `{"plan_id": "$PLAN", "step_id": "$STEP", "status": %q, "result": "result of $STEP"}`
	return Act{Tool: "execute_step", Args: fmt.Sprintf(form, status)}
}

// Verdict gives a reviewer's verdict.
func Verdict(approved bool, feedback string) Act {
	return Act{Tool: "give_verdict", Args: fmt.Sprintf(`{"approved": %t, "feedback": %q}`, approved, feedback)}
}

// Start is the record of one start.
type Start struct {
	// Of is the step's id, or the role.
	Of                 string
	At                 time.Time
	Args, Env, Replies []string
	Dir, Prompt        string
}

// Install puts the running program in a folder as claude, with a script. It returns the variable that hosts need.
func Install(folder string, script Script) (variable string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	program := filepath.Join(folder, "claude"+filepath.Ext(strings.TrimSuffix(self, ".test")))
	if _, err := os.Lstat(program); err != nil {
		if err := os.Symlink(self, program); err != nil {
			return "", err
		}
	}
	err = os.WriteFile(filepath.Join(folder, "script"), must(json.Marshal(script)), 0o644)
	return folderVariable + "=" + folder, err
}

// Starts returns the records in a folder, oldest first, but for those of reviews.
func Starts(folder string) []Start { return records(folder, "*.start") }

// Reviews returns the records that Starts leaves out.
func Reviews(folder string) []Start { return records(folder, "*.review") }

func records(folder, pattern string) (starts []Start) {
	for _, path := range must(filepath.Glob(filepath.Join(folder, pattern))) {
		var s Start
		check(json.Unmarshal(must(os.ReadFile(path)), &s))
		starts = append(starts, s)
	}
	slices.SortFunc(starts, func(a, b Start) int { return a.At.Compare(b.At) })
	return starts
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(99)
	}
}

// ActIfAsked never returns in a process that a run has started as its host.
func ActIfAsked() {
	folder, role := os.Getenv(folderVariable), os.Getenv("PLANSTEP_RUN_ROLE")
	if folder == "" || role == "" {
		return
	}
	planID, stepID := os.Getenv("PLANSTEP_RUN_PLAN"), os.Getenv("PLANSTEP_RUN_STEP")
	h := &host{folder: folder, fill: strings.NewReplacer("$PLAN", planID, "$STEP", stepID, "$FOLDER", folder)}
	h.record = Start{
		Of: cmp.Or(stepID, role), At: time.Now(), Args: os.Args[1:], Env: os.Environ(), Dir: must(os.Getwd()),
		Prompt: string(must(io.ReadAll(os.Stdin))),
	}
	if h.extension = ".start"; role == "review" {
		h.extension, h.record.Of = ".review", strings.TrimSuffix("review-"+stepID, "-")
	}
	var config struct{ MCPServers map[string]server }
	check(json.Unmarshal(must(os.ReadFile(strings.TrimPrefix(os.Args[1], "--mcp-config="))), &config))
	h.server = config.MCPServers["planstep"]

	said := "OK"
	for _, act := range h.acts(role) {
		said = cmp.Or(act.Say, said)
		h.do(act)
	}
	emit(`{"type":"result","result":%q,"total_cost_usd":0.25,"usage":{"input_tokens":100,"output_tokens":10}}`, said)
	os.Exit(0)
}

type server struct {
	Command string
	Args    []string
}

type host struct {
	folder, recordFile, extension string
	fill                          *strings.Replacer
	record                        Start
	server                        server
	session                       *mcp.ClientSession
}

// acts records the start, and returns what it is to do.
func (h *host) acts(role string) []Act {
	var script Script
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(h.folder, "script"))), &script))
	before, nth := len(must(filepath.Glob(filepath.Join(h.folder, "*.start")))), 1
	for ; ; nth++ {
		h.recordFile = filepath.Join(h.folder, fmt.Sprintf("%s.%d", h.record.Of, nth))
		if os.Mkdir(h.recordFile, 0o755) == nil {
			break
		}
	}
	h.save()
	switch listed := script.For[h.record.Of]; {
	case role == "review" && listed == nil:
		return []Act{Verdict(true, "It is done.")}
	case script.InOrder != nil && before < len(script.InOrder):
		h.connect()
		return script.InOrder[before]
	case script.InOrder != nil:
	case listed != nil:
		return listed[min(nth, len(listed))-1]
	case role == "step":
		return []Act{{Sleep: script.StepTime}, {Write: h.record.Of + ".txt"}, Report("completed")}
	case role == "answer":
		return []Act{{Tool: "aggregate", Args: `{"plan_id": "$PLAN", "answer": "` + Answer + `"}`}}
	}
	return nil
}

func (h *host) save() {
	draft := filepath.Join(h.recordFile, "draft")
	check(os.WriteFile(draft, must(json.Marshal(h.record)), 0o644))
	check(os.Rename(draft, h.recordFile+h.extension))
}

func (h *host) connect() *mcp.ClientSession {
	if h.session == nil {
		transport := &mcp.CommandTransport{Command: exec.Command(h.server.Command, h.server.Args...)}
		client := mcp.NewClient(&mcp.Implementation{Name: "stand-in", Version: "1"}, nil)
		h.session = must(client.Connect(context.Background(), transport, nil))
	}
	return h.session
}

func emit(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func (h *host) do(a Act) {
	if a.Say != "" {
		emit(`{"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}`, a.Say)
	}
	fmt.Fprint(os.Stderr, a.Print)
	time.Sleep(a.Sleep)
	const failed = `{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":%d,"result":%q}`
	switch {
	case a.Tool != "":
		call := &mcp.CallToolParams{Name: a.Tool, Arguments: json.RawMessage(h.fill.Replace(a.Args))}
		if reply, err := h.connect().CallTool(context.Background(), call); err != nil { // it has no such tool
			h.record.Replies = append(h.record.Replies, err.Error())
		} else {
			h.record.Replies = append(h.record.Replies, reply.Content[0].(*mcp.TextContent).Text)
		}
		h.save()
	case a.Run != nil:
		h.exec(append([]string{h.server.Command}, a.Run...))
	case a.Exec != nil:
		h.exec(a.Exec)
	case a.Write != "":
		check(os.MkdirAll(filepath.Dir(a.Write), 0o755))
		check(os.WriteFile(a.Write, []byte(cmp.Or(a.Text, "made\n")), 0o644))
	case a.Await != "":
		for len(must(filepath.Glob(filepath.Join(h.folder, a.Await)))) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
	case a.Limit > 0:
		resets := time.Now().Add(a.Limit + time.Second).Unix()
		emit(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}`, resets)
		emit(failed, 429, "The limit is reached.")
		os.Exit(1)
	case a.Fail != 0:
		emit(failed, a.Fail, "The request failed.")
		os.Exit(0)
	case a.Exit != 0:
		os.Exit(a.Exit)
	}
}

func (h *host) exec(line []string) {
	for i := range line {
		line[i] = h.fill.Replace(line[i])
	}
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stderr = os.Stderr
	check(cmd.Run())
}
