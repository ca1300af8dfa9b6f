package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// isTerminal reports whether a command's input or output is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolP("yes", "y", false, "do not ask")
}

// confirm returns nil on a yes, or if the flag of addYesFlag is set. Silence is a no.
func confirm(cmd *cobra.Command, question string) error {
	if yes, _ := cmd.Flags().GetBool("yes"); yes {
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no line is no yes
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	if cmd.Flags().Lookup("yes") == nil {
		return errors.New("not confirmed, so nothing was changed")
	}
	return errors.New("not confirmed, so nothing was changed; answer y, or pass --yes")
}

// quitOnKey keeps what is typed off the screen until restore is called. The context ends at q or Ctrl-C.
func quitOnKey(cmd *cobra.Command) (_ context.Context, restore func()) {
	ctx, quit := context.WithCancel(cmd.Context())
	keyboard, ok := cmd.InOrStdin().(*os.File)
	if !ok {
		return ctx, quit
	}
	before, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return ctx, quit // it is no terminal
	}
	go func() {
		defer quit()
		const ctrlC = 3
		for keys := bufio.NewReader(keyboard); ; {
			if key, err := keys.ReadByte(); err != nil || key == 'q' || key == ctrlC {
				return
			}
		}
	}()
	return ctx, func() {
		quit()
		_ = term.Restore(int(keyboard.Fd()), before) // the terminal has gone
	}
}
