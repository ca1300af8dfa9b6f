// Night shows an unattended run from the evening to the morning, with no host and no key. Only the host is scripted:
// planstep, git and the project's tests are real, in a scratch repository with a scratch home.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/planstep/planstep/internal/cli"
	"github.com/planstep/planstep/internal/testkit/standin"
)

func main() {
	playPart()
	inspect := flag.Bool("inspect", false, "serve the inspector afterwards, until Ctrl-C")
	flag.Parse()
	log.SetFlags(0)
	// A terminal sends Ctrl-C to the command in hand too. This process stays, to clear up after it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := night(ctx, os.Stdout, *inspect)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// playPart never returns if this program was started as the host or as planstep. So there is only one to build.
func playPart() {
	switch {
	case len(os.Args) < 2:
	case strings.HasPrefix(os.Args[1], "--mcp-config"):
		standin.ActIfAsked()
	case !strings.HasPrefix(os.Args[1], "-"):
		os.Exit(cli.Main())
	}
}

func night(ctx context.Context, out io.Writer, inspect bool) error {
	s, err := newScratch(ctx, out)
	if err != nil {
		return err
	}
	defer s.remove()

	s.tell("Evening. A small Go project has its tests made a rule, and a list of tasks:\n\n%s", strings.TrimSpace(tasks))
	s.show("planstep", "init", "--yes")
	s.quietly("git", "add", ".planstep.toml")
	s.quietly("git", "commit", "-m", "Require the tests")

	s.tell("Night. A script stands in for Claude Code, so nothing is spent and the costs are made up.\n" +
		"Two steps will change the same line, and one will cheat.")
	s.show("planstep", "run", "tasks.md", "--host", "claude-code", "--branch", "checkout")

	s.tell("Morning.")
	s.show("git", "log", "--oneline", "main..checkout")
	s.show("planstep", "review")

	if inspect {
		s.tell("Open this address in a browser. Ctrl-C ends the demo, and removes its files.")
		s.show("planstep", "inspect", "--open-browser=false")
	} else {
		s.tell("The scratch files are now removed. To see this night in the inspector: make demo-inspect")
	}
	if s.err != nil {
		return fmt.Errorf("the demo stopped at %w", s.err)
	}
	return nil
}
