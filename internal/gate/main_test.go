package gate

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/sys/workspace"
	"github.com/planstep/planstep/plan"
)

const actFlag = "-act"

// TestMain lets the test binary stand in for the programs that checks run.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == actFlag {
		os.Exit(act(os.Args[2], os.Args[3:]))
	}
	os.Exit(m.Run())
}

func acting(role string, args ...string) Command {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return Command{Run: append([]string{self, actFlag, role}, args...)}
}

func (c Command) start() *exec.Cmd {
	cmd := exec.Command(c.Run[0], c.Run[1:]...)
	cmd.Stdout = os.Stdout
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	return cmd
}

func act(role string, args []string) int {
	switch role {
	case "echo":
		fmt.Println(strings.Join(args, "|"))
	case "fail":
		fmt.Println("to stdout")
		fmt.Fprintln(os.Stderr, "to stderr")
		return 3
	case "flake": // Fails the first time that it runs in a folder.
		if os.Mkdir("tried", 0o755) == nil {
			return 1
		}
	case "getenv":
		for _, name := range args {
			fmt.Printf("[%s]", os.Getenv(name))
		}
	case "cat":
		text, err := os.ReadFile(args[0])
		fmt.Print(string(text))
		if err != nil {
			return 1
		}
	case "stdin":
		n, err := io.Copy(io.Discard, os.Stdin)
		fmt.Print(n, err)
	case "flood":
		fmt.Print(strings.Repeat("é", 4<<20), "\xff the end")
	case "sleep":
		time.Sleep(time.Minute)
	case "linger": // Lives until it is killed or the test hangs up.
		conn, err := net.Dial("tcp", args[0])
		if err != nil {
			return 1
		}
		_, _ = io.Copy(io.Discard, conn)
	case "parent": // Starts a lingering child, and exits once there is a file named "exit".
		fmt.Println("started")
		acting("linger", args[0]).start()
		for range 6000 {
			if _, err := os.Stat("exit"); err == nil {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
	case "server":
		runCommand(context.Background(), workspace.Place{Workspace: args[1], Dir: args[1]}, acting("parent", args[0]))
	}
	return 0
}

func runCommand(ctx context.Context, place workspace.Place, command Command) plan.CheckRun {
	return Catalog{Commands: map[string]Command{"unit": command}}.Run(ctx, place, place.Dir, "unit")
}

func newPlace(t testing.TB) workspace.Place {
	place, err := workspace.Locate(t.TempDir())
	require.NoError(t, err)
	return place
}

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}
