package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/sys/text"
)

// wordMisuse has every command say what is wrong with its command line in our words, and not in Cobra's.
// What was typed is quoted whole, since a password that is cut short would not be recognised and hidden.
func wordMisuse(root *cobra.Command) {
	root.SetFlagErrorFunc(flagFault)
	root.PersistentPreRunE = refuseClash // it runs before Cobra's own check
	root.Args = unknownCommand
	for _, cmd := range root.Commands() {
		if cmd.HasSubCommands() {
			cmd.Args, cmd.RunE = unknownCommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

// takes accepts a number of arguments, and otherwise shows what they are.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; use %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("the argument %q is one too many; use %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// unknownCommand refuses any argument of a command that only groups others.
func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	known := "`planstep help all` lists them."
	if cmd.HasParent() {
		known = fmt.Sprintf("`%s` has %s.", cmd.CommandPath(), strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown command %q.%s %s", args[0], text.Suggest(args[0], names), known)
}

func flagFault(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		given := "--" + unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			given, names = given[1:], nil
		}
		return fmt.Errorf("unknown flag: %s.%s `%s --help` lists the flags. A text that starts with a dash goes after --",
			given, text.Suggest(given, names), cmd.CommandPath())
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Errorf("--%s needs a value, as in %s", bare.GetFlag().Name, flagForm(bare.GetFlag()))
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	kinds := map[string]string{
		"int": "a whole number", "float64": "a number", "bool": "true or false",
		"duration": "a duration with a unit, such as 30s", "stringSlice": "a list with commas between",
	}
	flag, given := invalid.GetFlag(), strconv.Quote(invalid.GetValue())
	if kind := kinds[flag.Value.Type()]; kind != "" {
		return fmt.Errorf("--%s must be %s, not %s", flag.Name, kind, given)
	}
	return fmt.Errorf("--%s cannot be %s: %w", flag.Name, given, invalid.Unwrap())
}

// refuseClash refuses two flags that MarkFlagsMutuallyExclusive has set apart.
func refuseClash(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for _, group := range flag.Annotations["cobra_annotation_mutually_exclusive"] {
			for other := range strings.FieldsSeq(group) {
				if err == nil && other != flag.Name && cmd.Flags().Changed(other) {
					err = fmt.Errorf("--%s and --%s do not go together, so leave one out", flag.Name, other)
				}
			}
		}
	})
	return err
}
