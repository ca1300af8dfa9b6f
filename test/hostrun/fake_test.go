// Package hostrun_test runs `planstep run --host` on a fake host, which is this test's own binary.
package hostrun_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// folderVariable names the folder where the fake finds its script and leaves its records.
const folderVariable = "FAKE_HOST_FOLDER"

// act is one thing that the fake does. $PLAN in Args or Run is the id of the plan in its prompt.
type act struct {
	Tool, Args string
	// Run is a person's command, given to planstep meanwhile.
	Run   []string
	Write string
	Say   string
	Exit  int
	Hang  bool
}

// start is the record of one start of the fake.
type start struct {
	Args, Env, Replies []string
	Dir, Prompt        string
}

func TestMain(m *testing.M) {
	switch folder := os.Getenv(folderVariable); {
	case len(os.Args) == 2 && os.Args[1] == "slow-check":
		time.Sleep(300 * time.Millisecond)
		_ = must(os.Stat("done"))
	case folder != "":
		actAsHost(folder)
	default:
		m.Run()
	}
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

// actAsHost takes Claude Code's flags. Starts beyond the script do nothing.
func actAsHost(folder string) {
	var script [][]act
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "script"))), &script))
	number := len(must(filepath.Glob(filepath.Join(folder, "start-*"))))
	record := start{Args: os.Args[1:], Env: os.Environ(), Dir: must(os.Getwd()), Prompt: string(must(io.ReadAll(os.Stdin)))}
	save := func() {
		path := filepath.Join(folder, fmt.Sprintf("start-%03d", number))
		check(os.WriteFile(filepath.Join(folder, "next"), must(json.Marshal(record)), 0o644))
		check(os.Rename(filepath.Join(folder, "next"), path))
	}
	save()
	if number >= len(script) {
		return
	}

	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(json.Unmarshal(must(os.ReadFile(strings.TrimPrefix(os.Args[1], "--mcp-config="))), &config))
	entry, ctx := config.MCPServers["planstep"], context.Background()
	transport := &mcp.CommandTransport{Command: exec.Command(entry.Command, entry.Args...)}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "fake", Version: "1"}, nil).Connect(ctx, transport, nil))
	fill := strings.NewReplacer()
	if match := regexp.MustCompile(`"plan_id":"(\w+)"`).FindStringSubmatch(record.Prompt); match != nil {
		fill = strings.NewReplacer("$PLAN", match[1])
	}
	for _, a := range script[number] {
		fmt.Print(a.Say)
		switch {
		case a.Tool != "":
			call := &mcp.CallToolParams{Name: a.Tool, Arguments: json.RawMessage(fill.Replace(a.Args))}
			record.Replies = append(record.Replies, must(session.CallTool(ctx, call)).Content[0].(*mcp.TextContent).Text)
			save()
		case a.Run != nil:
			for i := range a.Run {
				a.Run[i] = fill.Replace(a.Run[i])
			}
			check(exec.Command(entry.Command, a.Run...).Run())
		case a.Write != "":
			check(os.WriteFile(a.Write, []byte("made"), 0o644))
		case a.Hang:
			time.Sleep(time.Hour)
		case a.Exit != 0:
			os.Exit(a.Exit)
		}
	}
}
