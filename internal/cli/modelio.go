package cli

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/spf13/cobra"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/sys/textfile"
	"github.com/planstep/planstep/validate"
)

// This file is the input and output that run, solve and eval share.

// atLeast checks those of the number flags that were given.
func atLeast(cmd *cobra.Command, least int, names ...string) error {
	for _, name := range names {
		if value, _ := cmd.Flags().GetInt(name); cmd.Flags().Changed(name) && value < least {
			return fmt.Errorf("--%s must be at least %d, not %d", name, least, value)
		}
	}
	return nil
}

// progress writes lines to standard error, from any goroutine.
func progress(cmd *cobra.Command) func(string) {
	logger := log.New(cmd.ErrOrStderr(), "", 0)
	return func(line string) { logger.Print(text.Printable(line)) }
}

// printAnswer keeps a model's words exact for a pipe, and harmless for a terminal.
func printAnswer(cmd *cobra.Command, answer string) error {
	if isTerminal(cmd.OutOrStdout()) {
		answer = text.Printable(answer)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), answer)
	return err
}

// argumentOrInput reads standard input in place of the argument "-".
func argumentOrInput(cmd *cobra.Command, argument string) (string, error) {
	if argument == "-" {
		input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), validate.MaxTextBytes+1))
		if err != nil {
			return "", err
		}
		// Input that was cut at the limit is refused below, for its length.
		if len(input) <= validate.MaxTextBytes {
			if input, err = textfile.Decode(input); err != nil {
				return "", fmt.Errorf("standard input: %w", err)
			}
		}
		argument = string(input)
	}
	if text.Blank(argument) || len(argument) > validate.MaxTextBytes {
		return "", fmt.Errorf("%s needs some text to work on, of at most %d KiB", cmd.Name(), validate.MaxTextBytes>>10)
	}
	return strings.TrimSpace(argument), nil
}
